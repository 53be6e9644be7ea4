"""Joint limits: the URDF's, narrowed by the settings, and cautious where neither gives one."""

import math
from xml.etree.ElementTree import Element

import numpy as np

from ..errors import InputError, suggest
from ..samples import Floats
from ..settings.robot import JointLimits, RobotSettings

CAUTIOUS_VELOCITY = 1.0
CAUTIOUS_RANGE = math.pi / 2
# One turn in all, so that no cable winds up and a driver that wraps its angles never does so.
CONTINUOUS_RANGE = math.pi
# A joint slower than this, in rad/s, is not taken to bear the whole of the acceleration cap.
_FAST_JOINT = 5.0


def read_limits(
    joints: list[Element], settings: RobotSettings
) -> tuple[tuple[Floats, Floats, Floats, Floats, Floats], tuple[str, ...]]:
    """Return lower, upper, velocity, acceleration and jerk limits, and notes on assumed ones."""
    names = [joint.get("name", "") for joint in joints]
    for name in settings.limits:
        if name not in names:
            raise InputError(f"limits: unknown joint '{name}'. {suggest(name, names)}")
    rows = []
    assumed: dict[str, list[str]] = {}
    for name, joint in zip(names, joints, strict=True):
        limits, assumptions = _joint_limits(joint, settings)
        rows.append(limits)
        for assumption in assumptions:
            assumed.setdefault(assumption, []).append(name)
    notes = tuple(
        f"The URDF gives {'the joints' if affected == names else ', '.join(affected)} no {what}. "
        "Set robot.limits to change that."
        for what, affected in assumed.items()
    )
    lower, upper, velocity, acceleration, jerk = np.array(rows).T.copy()
    return (lower, upper, velocity, acceleration, jerk), notes


def _joint_limits(joint: Element, settings: RobotSettings) -> tuple[tuple[float, ...], list[str]]:
    name = joint.get("name", "")
    stated, own = _stated(joint), settings.limits.get(name, JointLimits())
    assumptions = []

    ranges = _stated_ranges(joint, stated) + ([own.range] if own.range else [])
    if not ranges:
        half = CONTINUOUS_RANGE if joint.get("type") == "continuous" else CAUTIOUS_RANGE
        ranges = [(-half, half)]
        assumptions.append(f"position limits: keeping within {half:.2f} rad of 0")
    lower, upper = max(ends[0] for ends in ranges), min(ends[1] for ends in ranges)
    if lower >= upper:
        raise InputError(f"joint '{name}' has no room between {lower:g} and {upper:g} rad.")

    velocity = _smallest(stated.get("velocity", 0), own.velocity)
    if velocity == math.inf:
        velocity = min(CAUTIOUS_VELOCITY, settings.max_velocity)
        assumptions.append(f"velocity limit: keeping to {velocity:g} rad/s")

    acceleration = _smallest(stated.get("acceleration", 0), own.acceleration)
    if acceleration == math.inf and velocity < _FAST_JOINT:
        acceleration = settings.max_acceleration * velocity / _FAST_JOINT
        assumptions.append("acceleration limit: scaling the cap down to each joint's top speed")

    return (
        lower,
        upper,
        min(velocity, settings.max_velocity),
        min(acceleration, settings.max_acceleration),
        _smallest(stated.get("jerk", 0), own.jerk, settings.max_jerk),
    ), assumptions


def _smallest(*limits: float) -> float:
    return min((limit for limit in limits if limit > 0), default=math.inf)


def _stated(joint: Element) -> dict[str, float]:
    """Return a joint's limits by name, extensions such as ``drake:acceleration`` included."""
    wanted = ("lower", "upper", "velocity", "acceleration", "jerk")
    stated = {}
    for element in (*joint.findall("limit"), *joint.findall("safety_controller")):
        for key, text in element.attrib.items():
            name = key.rpartition("}")[2]
            if name in wanted or name.startswith("soft_"):
                try:
                    stated[name] = float(text)
                except ValueError:
                    stated[name] = math.nan
                if math.isnan(stated[name]):
                    raise InputError(f"joint '{joint.get('name')}' has '{text}' as its {name}.")
    return stated


def _stated_ranges(joint: Element, stated: dict[str, float]) -> list[tuple[float, ...]]:
    """Return the hard and the soft range, leaving out one that is all zero or endless."""
    hard = (stated.get("lower", 0.0), stated.get("upper", 0.0))
    soft = (stated.get("soft_lower_limit", 0.0), stated.get("soft_upper_limit", 0.0))
    ranges = [soft] if joint.get("type") == "continuous" else [hard, soft]
    return [ends for ends in ranges if any(ends) and math.isfinite(ends[1] - ends[0])]

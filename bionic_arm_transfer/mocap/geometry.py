"""Signed angles of the chain in ``arm.py`` from its segments in the trunk's frame."""

import math

import numpy as np

from ..arm import AXES
from ..kernel import bare_kernel
from ..names import JOINTS
from ..samples import Floats
from ..vectors import IDENTITY, Axes, Vector, to_local, turned, wrap
from .singular import MEMORY, steer

FLEXION, ABDUCTION, ROTATION, ELBOW_FLEXION, PRONATION, WRIST_FLEXION, DEVIATION = range(
    len(JOINTS)
)
JOINT_AXES = tuple(map(tuple, AXES.tolist()))
_SHOULDER, _ELBOW, _WRIST = range(3)
_WELL_BELOW_LEVEL = math.sin(math.radians(35.0))
_LOWEST = tuple(np.radians([-150, -120, -270, -25, -270, -120, -180]).tolist())
_HIGHEST = tuple(np.radians([270, 200, 270, 180, 270, 120, 180]).tolist())


def new_approach() -> Floats:
    """Return the memory in which ``solve`` keeps how each singular pose is being approached."""
    return np.full((3, MEMORY), np.nan)


@bare_kernel
def after_joint(axes: Axes, angles: Floats, joint: int) -> Axes:
    """Return the frame beyond ``joint``, given the frame before it."""
    return turned(axes, JOINT_AXES[joint], angles[joint])


@bare_kernel
def _nearest(angle: float, previous: float) -> float:
    return angle if math.isnan(previous) else previous + wrap(angle - previous, 2 * math.pi)


@bare_kernel
def solve(
    upper_arm: Vector, forearm: Vector, hand: Axes, dt: float, approach: Floats, angles: Floats
) -> None:
    """Move ``angles`` on to a new pose, by the shortest way. Angles that lack an input are NaN.

    Args:
        upper_arm: Unit vector from shoulder to elbow.
        forearm: Unit vector from elbow to wrist.
        hand: The hand's X (thumb), Y and Z (back towards the wrist) axes.
        dt: Seconds since the previous pose.
        approach: From ``new_approach``; updated.
        angles: The previous angles, NaN where there are none, and the result.
    """
    angles[FLEXION] = steer(angles[FLEXION], -upper_arm[2], upper_arm[0], dt, approach[_SHOULDER])
    axes = after_joint(IDENTITY, angles, FLEXION)
    _, left, up = to_local(axes, upper_arm)
    angles[ABDUCTION] = _nearest(math.atan2(-left, -up), angles[ABDUCTION])
    axes = after_joint(axes, angles, ABDUCTION)

    forward, left, _ = to_local(axes, forearm)
    angles[ROTATION] = steer(angles[ROTATION], forward, left, dt, approach[_ELBOW])
    axes = after_joint(axes, angles, ROTATION)
    forward, _, up = to_local(axes, forearm)
    angles[ELBOW_FLEXION] = math.atan2(forward, -up)
    axes = after_joint(axes, angles, ELBOW_FLEXION)

    forward, left, _ = to_local(axes, hand[1])
    angles[PRONATION] = steer(angles[PRONATION], left, -forward, dt, approach[_WRIST])
    axes = after_joint(axes, angles, PRONATION)
    _, left, up = to_local(axes, hand[1])
    angles[WRIST_FLEXION] = math.atan2(up, left)
    forward, _, up = to_local(after_joint(axes, angles, WRIST_FLEXION), hand[2])
    angles[DEVIATION] = math.atan2(-forward, up)


@bare_kernel
def stranded(angles: Floats) -> bool:
    """Whether following by the shortest way has wound an angle out of any person's range."""
    for joint in range(len(JOINTS)):
        if angles[joint] < _LOWEST[joint] or angles[joint] > _HIGHEST[joint]:
            return True
    # Raised sideways past the shoulder and lowered in front, a hanging arm reads as upside down.
    return math.cos(angles[ABDUCTION]) < 0 and (
        math.cos(angles[ABDUCTION]) * math.cos(angles[FLEXION]) > _WELL_BELOW_LEVEL
    )


@bare_kernel
def solve_afresh(
    upper_arm: Vector, forearm: Vector, hand: Axes, approach: Floats, angles: Floats
) -> None:
    """Do as ``solve``, but take the most natural of the angles that give this pose."""
    for joint in range(len(JOINTS)):
        angles[joint] = math.nan
    solve(upper_arm, forearm, hand, 0.0, approach, angles)
    # An arm raised sideways above the shoulder also reads as raised backwards and twisted round.
    twisted = abs(angles[FLEXION]) > math.pi / 2 and abs(angles[ROTATION]) > 0.75 * math.pi
    if twisted and angles[ABDUCTION] > 0:
        angles[FLEXION] = wrap(angles[FLEXION] + math.pi, 2 * math.pi)
        angles[ABDUCTION] = math.pi - angles[ABDUCTION]
        angles[ROTATION] = wrap(angles[ROTATION] + math.pi, 2 * math.pi)
    if angles[FLEXION] < -0.75 * math.pi:
        angles[FLEXION] += 2 * math.pi

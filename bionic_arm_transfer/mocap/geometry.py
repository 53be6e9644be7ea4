"""Signed angles of the chain in ``arm.py`` from its segments in the trunk's frame."""

import math

import numpy as np

from ..arm import AXES
from ..kernel import kernel
from ..names import JOINTS
from ..samples import Floats
from .singular import MEMORY, steer
from .vectors import IDENTITY, Axes, Vector, to_local, turned, wrap

FLEXION, ABDUCTION, ROTATION, ELBOW_FLEXION, PRONATION, WRIST_FLEXION, DEVIATION = range(
    len(JOINTS)
)
JOINT_AXES = tuple(map(tuple, AXES.tolist()))
_SHOULDER, _ELBOW, _WRIST = range(3)


def new_approach() -> Floats:
    """Return the memory in which ``solve`` keeps how each singular pose is being approached."""
    return np.full((3, MEMORY), np.nan)


@kernel
def after_joint(axes: Axes, angles: Floats, joint: int) -> Axes:
    """Return the frame beyond ``joint``, given the frame before it."""
    return turned(axes, JOINT_AXES[joint], angles[joint])


@kernel
def _nearest(angle: float, previous: float) -> float:
    return angle if math.isnan(previous) else previous + wrap(angle - previous, 2 * math.pi)


@kernel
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
    forward, left, up = to_local(after_joint(axes, angles, PRONATION), hand[2])
    angles[WRIST_FLEXION] = math.atan2(-left, up)
    angles[DEVIATION] = math.atan2(-forward, math.hypot(left, up))

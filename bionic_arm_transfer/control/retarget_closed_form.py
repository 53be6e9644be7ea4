"""Joint angles in closed form, exact where a robot's axes meet as a person's do.

As in SEW-Mimic (arXiv 2602.01632), directions are matched and lengths ignored, which splits the
problem into turns about single axes.
"""

import math

from ..kernel import kernel
from ..samples import Floats
from .kinematics import turned
from .retarget_mapping import FIRST_JOINT_OF_BALL, Mapping
from .vectors import Vector, angle_about, cross, dot, length, rotated, row

# Near a singular pose a ball's first and third joints would have to spin against each other. The
# first may turn at this rate, in 1/s, times the sine of the distance from that pose...
_SWIVEL_GAIN = 25.0
# ...and never faster than this, in rad/s.
_FASTEST_SWIVEL = 10.0
# Nearer than this to a singular pose, in rad, a first solve leaves the first joint where it is.
_UNDETERMINED = 0.03
# In choosing a branch, one radian beyond a limit is as bad as this many radians of travel.
_COST_OF_EXCESS = 1000.0


@kernel
def _nearest_turn(angle: float, reference: float) -> float:
    return angle - 2 * math.pi * math.floor((angle - reference) / (2 * math.pi) + 0.5)


@kernel
def _within_reach(mapping: Mapping, joint: int, angle: float, last: float, fresh: bool) -> float:
    """Add whole turns: to follow on from the last angle or, at first, to fit the limits."""
    lower, upper = mapping.lower[joint], mapping.upper[joint]
    near = _nearest_turn(angle, last)
    if fresh and not lower <= near <= upper:
        return _nearest_turn(angle, (lower + upper) / 2)
    return near


@kernel
def _twist(axes: tuple[Vector, Vector, Vector], first: float, second: float, side: Vector) -> float:
    """Return the third angle that brings the second axis, as a mark on the segment, to ``side``."""
    local = rotated(rotated(side, axes[0], -first), axes[1], -second)
    return angle_about(axes[2], axes[1], local)


@kernel
def aim_ball(
    mapping: Mapping,
    ball: int,
    poses: Floats,
    person: Floats,
    dt: float,
    q: Floats,
    lower: Floats,
    upper: Floats,
) -> None:
    """Set three joints so that their segment lies like the person's.

    Args:
        mapping: The robot and the person.
        ball: ``SHOULDER_BALL`` or ``WRIST_BALL``.
        poses: The robot's link poses, which must be up to date as far as the ball.
        person: The person's link poses.
        dt: Seconds since the last solution, infinite for the first.
        q: The last solution, which is updated.
        lower: Lowest angles allowed; the first joint's is raised to what it may reach in ``dt``.
        upper: Highest angles allowed, lowered likewise.
    """
    joint, fresh = FIRST_JOINT_OF_BALL[ball], dt == math.inf
    axes = (
        turned(poses, joint, row(mapping.robot.axes, joint)),
        turned(poses, joint, row(mapping.robot.axes, joint + 1)),
        turned(poses, joint, row(mapping.robot.axes, joint + 2)),
    )
    aim = turned(person, joint + 3, row(mapping.guides[ball], 0))
    side = turned(person, joint + 3, row(mapping.guides[ball], 1))

    # The second joint alone sets the angle between the first and third axes, in one of two ways.
    folded = angle_about(axes[1], axes[2], axes[0])
    cosine = (dot(axes[0], aim) - dot(axes[0], axes[1]) * dot(axes[1], axes[2])) / (
        length(cross(axes[0], axes[1])) * length(cross(axes[1], axes[2]))
    )
    opening = math.acos(min(max(cosine, -1.0), 1.0))
    wanted, lowest_cost = q[joint], math.inf
    for second in (folded + opening, folded - opening):
        first = angle_about(axes[0], rotated(axes[2], axes[1], second), aim)
        branch = (first, second, _twist(axes, first, second, side))
        cost = 0.0
        for index in range(3 if fresh else 1):
            own = joint + index
            angle = _within_reach(mapping, own, branch[index], q[own], fresh)
            excess = max(lower[own] - angle, angle - upper[own], 0.0) if fresh else 0.0
            cost += abs(angle - q[own]) + _COST_OF_EXCESS * excess
        if cost < lowest_cost:
            wanted, lowest_cost = _within_reach(mapping, joint, first, q[joint], fresh), cost

    distance = length(cross(axes[0], aim))
    if not fresh or distance < _UNDETERMINED:
        step = 0.0 if fresh else dt * min(_SWIVEL_GAIN * distance, _FASTEST_SWIVEL)
        lower[joint] = max(lower[joint], q[joint] - step)
        upper[joint] = min(upper[joint], q[joint] + step)

    # Each joint does its best given those before it, so the second passes through a singular pose.
    q[joint] = min(max(wanted, lower[joint]), upper[joint])
    for own in (joint + 1, joint + 2):
        if own == joint + 1:
            angle = angle_about(axes[1], axes[2], rotated(aim, axes[0], -q[joint]))
        else:
            angle = _twist(axes, q[joint], q[joint + 1], side)
        q[own] = min(max(_within_reach(mapping, own, angle, q[own], fresh), lower[own]), upper[own])

"""Joint angles in closed form, exact where a robot's axes meet as a person's do.

As in SEW-Mimic (arXiv 2602.01632), directions are matched and lengths ignored, which splits the
problem into turns about single axes. Shoulder and wrist are each a *ball*: three joints whose
first two aim the third's axis, and whose third twists the segment about it. A ball has two
branches, which meet in the singular pose where its first and third axes are in line.
"""

import math
from typing import NamedTuple

from ..kernel import bare_kernel, kernel
from ..samples import Floats
from ..vectors import (
    Vector,
    cross,
    dot,
    norm,
    row,
)
from .kinematics import carried
from .retarget_mapping import FIRST_JOINT_OF_BALL, Mapping
from .turns import angle_about, rotated

# Near the singular pose the first and third joints would have to spin against each other. The
# first may turn at this rate, in rad/s, times the squared sine of the distance from that pose.
# More is exact nearer to it, but follows noise and outruns real joints, which ends up worse.
_SWIVEL_GAIN = 250.0
# No joint of a ball turns faster than this, in rad/s, so a solution never jumps.
FASTEST_TURN = 12.0
# Within this distance of the singular pose, in rad, a ball tends to leave it on the branch that is
# further from its limits. Otherwise a wrist that circles would wind up against them.
_UNWINDING_ZONE = 0.2
# Within this distance, a first solve leaves the first joint where it is.
_UNDETERMINED = 0.05
# In a first solve, one radian beyond a limit is as bad as this many radians of travel.
_COST_OF_EXCESS = 1000.0


class _Ball(NamedTuple):
    """A ball with its joints at 0, and where its third and second axes should end up."""

    joint: int
    axes: tuple[Vector, Vector, Vector]
    aim: Vector
    side: Vector


@kernel
def _nearest_turn(angle: float, reference: float) -> float:
    return angle - 2 * math.pi * math.floor((angle - reference) / (2 * math.pi) + 0.5)


@bare_kernel
def _unwrap(mapping: Mapping, joint: int, angle: float, last: float, fresh: bool) -> float:
    """Add whole turns: to follow on from the last angle or, at first, to fit the limits."""
    lower, upper = mapping.lower[joint], mapping.upper[joint]
    near = _nearest_turn(angle, last)
    if fresh and not lower <= near <= upper:
        return _nearest_turn(angle, (lower + upper) / 2)
    return near


@kernel
def _twist(ball: _Ball, first: float, second: float) -> float:
    local = rotated(rotated(ball.side, ball.axes[0], -first), ball.axes[1], -second)
    return angle_about(ball.axes[2], ball.axes[1], local)


@kernel
def _branch(ball: _Ball, sense: float) -> Vector:
    """Return a ball's three angles on the branch ``sense``, 1 or -1."""
    outer, middle, inner = ball.axes
    # The second joint alone sets the angle between the first and third axes.
    cosine = (dot(outer, ball.aim) - dot(outer, middle) * dot(middle, inner)) / (
        norm(cross(outer, middle)) * norm(cross(middle, inner))
    )
    second = angle_about(middle, inner, outer) + sense * math.acos(min(max(cosine, -1.0), 1.0))
    first = angle_about(outer, rotated(inner, middle, second), ball.aim)
    return first, second, _twist(ball, first, second)


@bare_kernel
def _first_choice(mapping: Mapping, ball: _Ball, q: Floats) -> float:
    """Return the first angle of the branch that is within the limits and nearest to ``q``."""
    choice, lowest_cost = 0.0, math.inf
    for sense in (1.0, -1.0):
        angles, cost = _branch(ball, sense), 0.0
        for joint in range(ball.joint, ball.joint + 3):
            angle = _unwrap(mapping, joint, angles[joint - ball.joint], q[joint], True)
            excess = max(mapping.lower[joint] - angle, angle - mapping.upper[joint], 0.0)
            cost += abs(angle - q[joint]) + _COST_OF_EXCESS * excess
        if cost < lowest_cost:
            choice, lowest_cost = angles[0], cost
    return _unwrap(mapping, ball.joint, choice, q[ball.joint], True)


@bare_kernel
def _next_choice(mapping: Mapping, ball: _Ball, last: float, distance: float) -> float:
    """Return the first angle of the branch that continues from the ``last`` one."""
    first_middle = (mapping.lower[ball.joint] + mapping.upper[ball.joint]) / 2
    third_middle = (mapping.lower[ball.joint + 2] + mapping.upper[ball.joint + 2]) / 2
    # The other branch is half a turn away in either sense: take the one towards the middle.
    inwards = last + min(max(first_middle - last, -1.0), 1.0)
    unwinding = 2 * max(1 - distance / _UNWINDING_ZONE, 0.0)
    choice, lowest_cost = last, math.inf
    for sense in (1.0, -1.0):
        first, _, third = _branch(ball, sense)
        first, third = _nearest_turn(first, inwards), _nearest_turn(third, third_middle)
        # The shoulder's third joint is off its middle in everyday poses, which is no winding.
        wound = max(abs(first - first_middle), abs(third - third_middle) if ball.joint else 0.0)
        cost = abs(first - last) + unwinding * wound**2
        if cost < lowest_cost:
            choice, lowest_cost = first, cost
    return choice


@bare_kernel
def aim_ball(
    mapping: Mapping,
    which: int,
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
        which: ``SHOULDER_BALL`` or ``WRIST_BALL``.
        poses: The robot's link poses, which must be up to date as far as the ball.
        person: The person's link poses.
        dt: Seconds since the last solution, infinite for the first.
        q: The last solution, which is updated.
        lower: Lowest angles allowed, which are raised to what the ball may reach in ``dt``.
        upper: Highest angles allowed, which are lowered likewise.
    """
    first, fresh = FIRST_JOINT_OF_BALL[which], dt == math.inf
    second, third = first + 1, first + 2
    axes = (
        carried(poses, first, row(mapping.robot.axes, first)),
        carried(poses, first, row(mapping.robot.axes, second)),
        carried(poses, first, row(mapping.robot.axes, third)),
    )
    guides = mapping.guides[which]
    aim, side = (
        carried(person, third + 1, row(guides, 0)),
        carried(person, third + 1, row(guides, 1)),
    )
    ball = _Ball(first, axes, aim, side)

    distance = norm(cross(axes[0], aim))
    if fresh:
        angle = _first_choice(mapping, ball, q) if distance > _UNDETERMINED else q[first]
    else:
        angle = _next_choice(mapping, ball, q[first], distance)
        for joint in range(first, third + 1):
            rate = min(_SWIVEL_GAIN * distance**2, FASTEST_TURN) if joint == first else FASTEST_TURN
            lower[joint] = max(lower[joint], q[joint] - rate * dt)
            upper[joint] = min(upper[joint], q[joint] + rate * dt)
        if abs(angle - q[first]) > math.pi / 2:
            # Unwinding goes uphill at first, which the refinement must not undo.
            lower[first] = upper[first] = min(max(angle, lower[first]), upper[first])

    # Each joint does its best given those before it: the second may change its sign on the way.
    q[first] = min(max(angle, lower[first]), upper[first])
    angle = angle_about(axes[1], axes[2], rotated(aim, axes[0], -q[first]))
    angle = _unwrap(mapping, second, angle, q[second], fresh)
    q[second] = min(max(angle, lower[second]), upper[second])
    angle = _unwrap(mapping, third, _twist(ball, q[first], q[second]), q[third], fresh)
    q[third] = min(max(angle, lower[third]), upper[third])

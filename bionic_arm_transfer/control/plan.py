"""The shape of every motion that the bridge sends: a short lead, then a tail to rest.

The lead lasts ``LEAD`` seconds and takes each joint from its present position, velocity and
acceleration to a chosen ``goal`` velocity with no acceleration. With ``s`` from 0 to 1,

    acceleration(s) = a0 (1 - s)^3 + 3 push s (1 - s).

The tail then brakes all joints along a straight line, ``velocity(s) = goal (1 - 3 s^2 + 2 s^3)``.
Both are polynomials of degree five at most, so two trajectory points describe a plan exactly.
A new plan normally replaces it early in the lead; if none comes, the arm stops by itself.
"""

from typing import Any

import numpy as np

from ..kernel import kernel
from ..samples import Floats
from .kinematics import JOINT_COUNT

# Shorter follows noise and amplifies uneven delivery; longer starts to brake later.
LEAD = 0.06
# Over the lead, a joint travels this long at its goal velocity, beyond where it is committed.
GOAL_TIME = LEAD / 2
_SHORTEST_TAIL = 0.02

# A NumPy record, of the type that the parameter's documentation names.
Record = Any

_JOINTS = (np.float64, JOINT_COUNT)

# Times are in seconds; position, velocity and acceleration are those at ``start``.
PLAN = np.dtype(
    [
        ("start", np.float64),
        ("tail", np.float64),
        ("position", *_JOINTS),
        ("velocity", *_JOINTS),
        ("acceleration", *_JOINTS),
        ("goal", *_JOINTS),
        ("lead_end", *_JOINTS),
        ("rest", *_JOINTS),
    ]
)

LIMITS = np.dtype(
    [(name, *_JOINTS) for name in ("lower", "upper", "velocity", "acceleration", "jerk")]
)


@kernel
def coasting_velocity(plan: Record, joint: int) -> float:
    """Return the velocity at the end of the lead if a joint gets no push."""
    return plan.velocity[joint] + plan.acceleration[joint] * LEAD / 4


@kernel
def committed_position(plan: Record, joint: int) -> float:
    """Return the position at the end of the lead if a joint's goal velocity is zero."""
    return plan.position[joint] + LEAD * (
        plan.velocity[joint] / 2 + 0.075 * LEAD * plan.acceleration[joint]
    )


@kernel
def push_of(plan: Record, joint: int) -> float:
    """Return the push, in rad/s2, that brings a joint to its goal velocity."""
    return (plan.goal[joint] - coasting_velocity(plan, joint)) * 2 / LEAD


@kernel
def tail_duration(limits: Record, goal: Floats) -> float:
    """Return the shortest tail that brakes from ``goal`` within the ``LIMITS``."""
    duration = _SHORTEST_TAIL
    for joint in range(JOINT_COUNT):
        speed = abs(goal[joint])
        duration = max(duration, 1.5 * speed / limits.acceleration[joint])
        duration = max(duration, np.sqrt(6 * speed / limits.jerk[joint]))
    return duration


@kernel
def complete(plan: Record, limits: Record) -> None:
    """Work out a plan's tail and end points from its goal velocities."""
    plan.tail = tail_duration(limits, plan.goal)
    for joint in range(JOINT_COUNT):
        plan.lead_end[joint] = committed_position(plan, joint) + plan.goal[joint] * GOAL_TIME
        plan.rest[joint] = plan.lead_end[joint] + plan.goal[joint] * plan.tail / 2


@kernel
def lead_state(plan: Record, joint: int, s: float) -> tuple[float, float, float]:
    """Return a joint's position, velocity and acceleration at the fraction ``s`` of the lead."""
    v0, a0, push = plan.velocity[joint], plan.acceleration[joint], push_of(plan, joint)
    bend = a0 * (0.5 + s * (-0.5 + s * (0.25 - 0.05 * s))) + push * s * (0.5 - 0.25 * s)
    gain = a0 * (1 + s * (-1.5 + s * (1 - 0.25 * s))) + push * s * (1.5 - s)
    elapsed = s * LEAD
    return (
        plan.position[joint] + elapsed * (v0 + elapsed * bend),
        v0 + elapsed * gain,
        (1 - s) * (a0 * (1 - s) ** 2 + 3 * push * s),
    )


@kernel
def joint_state(plan: Record, joint: int, elapsed: float) -> tuple[float, float, float]:
    """Return a joint's position, velocity and acceleration ``elapsed`` seconds into a plan."""
    if elapsed < LEAD:
        return lead_state(plan, joint, max(elapsed, 0.0) / LEAD)
    s = (elapsed - LEAD) / plan.tail
    if s >= 1:
        return plan.rest[joint], 0.0, 0.0
    goal = plan.goal[joint]
    return (
        plan.lead_end[joint] + goal * plan.tail * s * (1 + s * s * (s / 2 - 1)),
        goal * (1 - s) ** 2 * (1 + 2 * s),
        goal / plan.tail * 6 * s * (s - 1),
    )


@kernel
def peak_speed(plan: Record, joint: int) -> float:
    """Return a joint's highest speed anywhere in a plan."""
    peak = max(abs(plan.velocity[joint]), abs(plan.goal[joint]))
    a0, push = plan.acceleration[joint], push_of(plan, joint)
    if a0 * push < 0:
        # The acceleration is zero at the smaller root of s^2 - 2 middle s + 1.
        middle = 1 - 1.5 * push / a0
        turning = 1 / (middle + np.sqrt(middle * middle - 1))
        peak = max(peak, abs(lead_state(plan, joint, turning)[1]))
    return peak


@kernel
def travel_bounds(plan: Record, joint: int) -> tuple[float, float]:
    """Return positions that a joint stays between: the extremes of its Bezier control points."""
    start, rest = plan.position[joint], plan.rest[joint]
    second = start + plan.velocity[joint] * LEAD / 5
    third = second + coasting_velocity(plan, joint) * LEAD / 5
    fourth = plan.lead_end[joint] - 2 * plan.goal[joint] * LEAD / 5
    return min(start, second, third, fourth, rest), max(start, second, third, fourth, rest)

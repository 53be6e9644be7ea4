"""Choosing the next plan: propose a motion towards the target, then prove it safe.

Only the proof carries the guarantees. If no proposal passes, the former plan stays in force; it
passed in its turn, and it ends at rest.
"""

import numpy as np

from ..kernel import kernel
from ..samples import Floats
from ..settings.bridge import REDUCED_SPEED
from .avoidance import NO_PAIR, first_contact, steer
from .collision_gaps import Scene
from .kinematics import JOINT_COUNT, Chain, point_speed
from .plan import (
    GOAL_TIME,
    LEAD,
    LIMITS,
    Record,
    coasting_velocity,
    committed_position,
    complete,
    joint_state,
    peak_speed,
    tail_duration,
    travel_bounds,
)

# What the speed setting is a fraction of: rad/s at the joints, and m/s at elbow and hand.
JOINT_SPEED = 5.0
POINT_SPEED = 2.5

# The ways in which a joint can be held back, as the rows of ``MOTION``'s ``hits``.
HIT_KINDS = ("position", "velocity", "acceleration")
_POSITION, _VELOCITY, _ACCELERATION = range(len(HIT_KINDS))

HISTORY = 256

# All that the planner knows and remembers.
MOTION = np.dtype(
    [
        ("limits", LIMITS),
        ("speed", np.float64),  # The operator's fraction of full speed.
        ("target", np.float64, JOINT_COUNT),  # The person's pose, as the robot's positions.
        ("rate", np.float64, JOINT_COUNT),  # The target's velocities.
        ("ramping", np.bool_),
        ("newest", np.int64),  # Index of the plan in force, in a ring of HISTORY plans.
        ("obstacle", np.int64),  # The pair that held the last frame back, or NO_PAIR.
        ("obstructed", np.int64),  # Frames held back by an obstacle.
        ("hits", np.int64, (len(HIT_KINDS), JOINT_COUNT)),  # Frames held back by a limit.
    ],
    align=True,
)

# Seconds by which the arm is let trail its target: a little lag avoids amplifying noise.
_LAG = 0.004
# Proposals keep inside the limits, so that the proof seldom has to refuse one.
_VELOCITY_SHARE = 0.995
_JOINT_SPEED_SHARE = 0.97
_POINT_SPEED_SHARE = 0.94
_BRAKING_SHARE = 0.38
_LIMIT_GAP = 1e-3
# Elbow and hand speeds are sampled; this share leaves room for a peak between two samples.
_SAMPLED_SHARE = 0.98
# Where, as fractions of the lead, and from 1 on of the tail.
_SPEED_SAMPLES = (0.0, 0.15, 0.3, 0.5, 0.75, 1.0, 1.1, 1.3)
# The ramp-in ends within this many radians of a still target, and more of a moving one.
_CAUGHT_UP, _CAUGHT_UP_TIME, _CAUGHT_UP_MOST = 0.003, 0.1, 0.1


@kernel
def follow(
    motion: Record,
    plans: np.ndarray,
    scene: Scene,
    age: float,
    now: float,
) -> bool:
    """Plan from ``now`` towards the motion's target, which is ``age`` seconds old.

    Returns:
        Whether there is a new plan.
    """
    plan = _draft(motion, plans, now)
    limits, target, rate = motion.limits, motion.target, motion.rate
    if motion.ramping and _caught_up(plan, limits, target, rate):
        motion.ramping = False
    joint_cap, point_cap = _speed_caps(motion)
    _aim(plan, motion, target, rate, age, joint_cap)
    _keep_point_speed(plan, scene.chain, point_cap)
    stopping_time = tail_duration(limits, plan.goal) / 2
    motion.obstacle = steer(plan, scene, stopping_time)
    if motion.obstacle != NO_PAIR:
        motion.obstructed += 1
        _keep_joint_speed(plan, limits, joint_cap)
        _keep_point_speed(plan, scene.chain, point_cap)
    _keep_range(plan, limits, stopping_time)
    wanted = plan.goal.copy()
    for share in (1.0, 0.5, 0.0):
        for joint in range(JOINT_COUNT):
            plan.goal[joint] = _reachable(plan, limits, joint, share * wanted[joint])
            if share == 1 and plan.goal[joint] != wanted[joint]:
                motion.hits[_ACCELERATION, joint] += 1
        if _adopt(motion, plans, scene):
            return True
    return False


@kernel
def brake(motion: Record, plans: np.ndarray, scene: Scene, now: float) -> bool:
    """Start braking at once, unless the tail already runs. Return whether there is a new plan."""
    if now >= plans[motion.newest].start + LEAD:
        return False
    plan = _draft(motion, plans, now)
    for joint in range(JOINT_COUNT):
        plan.goal[joint] = _reachable(plan, motion.limits, joint, 0.0)
    return _adopt(motion, plans, scene)


@kernel
def _draft(motion: Record, plans: np.ndarray, now: float) -> Record:
    """Return the ring's next plan, started from where the one in force is at ``now``."""
    former, plan = plans[motion.newest], plans[(motion.newest + 1) % HISTORY]
    plan.start = max(now, former.start)
    for joint in range(JOINT_COUNT):
        state = joint_state(former, joint, now - former.start)
        plan.position[joint], plan.velocity[joint], plan.acceleration[joint] = state
    return plan


@kernel
def _speed_caps(motion: Record) -> tuple[float, float]:
    speed = min(motion.speed, REDUCED_SPEED) if motion.ramping else motion.speed
    return (np.inf, np.inf) if speed >= 1 else (speed * JOINT_SPEED, speed * POINT_SPEED)


@kernel
def _cruising_speed(limits: Record, joint: int, joint_cap: float) -> float:
    return min(_VELOCITY_SHARE * limits.velocity[joint], _JOINT_SPEED_SHARE * joint_cap)


@kernel
def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@kernel
def _in_range(limits: Record, joint: int, position: float) -> float:
    return _clip(position, limits.lower[joint] + _LIMIT_GAP, limits.upper[joint] - _LIMIT_GAP)


@kernel
def _caught_up(plan: Record, limits: Record, target: Floats, rate: Floats) -> bool:
    error = fastest = 0.0
    for joint in range(JOINT_COUNT):
        error = max(error, abs(_in_range(limits, joint, target[joint]) - plan.position[joint]))
        fastest = max(fastest, abs(rate[joint]))
    return error <= min(_CAUGHT_UP + _CAUGHT_UP_TIME * fastest, _CAUGHT_UP_MOST)


@kernel
def _approach(limits: Record, joint: int, distance: float) -> float:
    """Return the goal velocity that covers a signed distance in time to brake."""
    braking = _BRAKING_SHARE * limits.acceleration[joint]
    if abs(distance) <= braking * GOAL_TIME**2:
        return distance / GOAL_TIME
    return np.copysign(np.sqrt(braking * (2 * abs(distance) - braking * GOAL_TIME**2)), distance)


@kernel
def _aim(
    plan: Record, motion: Record, target: Floats, rate: Floats, age: float, joint_cap: float
) -> None:
    """Set the goal velocities that meet the target at the end of the lead, or approach it."""
    limits = motion.limits
    for joint in range(JOINT_COUNT):
        top = _cruising_speed(limits, joint, joint_cap)
        moving = _clip(rate[joint], -2 * top, 2 * top)
        ahead = target[joint] + moving * (age + LEAD - _LAG)
        aim = _in_range(limits, joint, ahead)
        if aim != ahead:
            moving = 0.0
            motion.hits[_POSITION, joint] += 1
        distance = aim - committed_position(plan, joint) - moving * GOAL_TIME
        goal = moving + _approach(limits, joint, distance)
        if abs(goal) > top:
            motion.hits[_VELOCITY, joint] += 1
        plan.goal[joint] = _clip(goal, -top, top)


@kernel
def _scale_goal(plan: Record, excess: float) -> None:
    if excess > 1:
        for joint in range(JOINT_COUNT):
            plan.goal[joint] /= excess


@kernel
def _keep_joint_speed(plan: Record, limits: Record, joint_cap: float) -> None:
    for joint in range(JOINT_COUNT):
        top = _cruising_speed(limits, joint, joint_cap)
        _scale_goal(plan, abs(plan.goal[joint]) / top)


@kernel
def _keep_point_speed(plan: Record, chain: Chain, point_cap: float) -> None:
    if point_cap < np.inf:
        speed = point_speed(chain, plan.position, plan.goal)
        _scale_goal(plan, speed / (_POINT_SPEED_SHARE * point_cap))


@kernel
def _keep_range(plan: Record, limits: Record, stopping_time: float) -> None:
    """Slow each joint so that its tail ends inside its range."""
    for joint in range(JOINT_COUNT):
        direction = np.copysign(1.0, plan.goal[joint])
        end = _in_range(limits, joint, direction * np.inf)
        room = max(direction * (end - committed_position(plan, joint)), 0.0)
        top = min(_approach(limits, joint, room), room / (GOAL_TIME + stopping_time))
        plan.goal[joint] = _clip(plan.goal[joint], -top, top)


@kernel
def _reachable(plan: Record, limits: Record, joint: int, goal: float) -> float:
    """Return the goal velocity nearest to ``goal`` that keeps acceleration and jerk limits.

    Over the lead, both stay between their Bezier control points, which the push decides.
    """
    push, change = limits.acceleration[joint], limits.jerk[joint] * LEAD / 3
    lowest = max(-push, plan.acceleration[joint] - change)
    highest = min(push, plan.acceleration[joint] + change)
    coasting = coasting_velocity(plan, joint)
    return _clip(goal, coasting + lowest * LEAD / 2, coasting + highest * LEAD / 2)


@kernel
def _adopt(motion: Record, plans: np.ndarray, scene: Scene) -> bool:
    """Put the draft in force if it keeps positions, speeds and clearances. A NaN keeps none."""
    following = (motion.newest + 1) % HISTORY
    plan, limits = plans[following], motion.limits
    complete(plan, limits)
    joint_cap, point_cap = _speed_caps(motion)
    for joint in range(JOINT_COUNT):
        # An arm that was found outside its range may only move inwards.
        lower = min(limits.lower[joint], plan.position[joint])
        upper = max(limits.upper[joint], plan.position[joint])
        lowest, highest = travel_bounds(plan, joint)
        top = min(limits.velocity[joint], joint_cap)
        within = lower <= lowest and highest <= upper and peak_speed(plan, joint) <= top
        if not (within and np.isfinite(plan.rest[joint])):
            return False
    if point_cap < np.inf and _peak_point_speed(plan, scene.chain) > _SAMPLED_SHARE * point_cap:
        return False
    contact = first_contact(plan, plans[motion.newest], scene)
    if contact != NO_PAIR:
        motion.obstacle = contact
        return False
    motion.newest = following
    return True


@kernel
def _peak_point_speed(plan: Record, chain: Chain) -> float:
    q, v = np.empty(JOINT_COUNT), np.empty(JOINT_COUNT)
    peak = 0.0
    for fraction in _SPEED_SAMPLES:
        elapsed = min(fraction, 1) * LEAD + max(fraction - 1, 0) * plan.tail
        for joint in range(JOINT_COUNT):
            q[joint], v[joint], _ = joint_state(plan, joint, elapsed)
        peak = max(peak, point_speed(chain, q, v))
    return peak

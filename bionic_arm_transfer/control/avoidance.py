"""Keeping plans clear of collisions: steering a goal velocity, and proving a plan free.

A pair's gap is its distance less the margin, so the pair touches at a gap of minus the margin.
"""

import numpy as np

from ..kernel import kernel
from ..samples import Floats
from .collision_gaps import Scene, measure_gaps
from .kinematics import JOINT_COUNT
from .plan import GOAL_TIME, LEAD, Record, committed_position, joint_state, peak_speed

NO_PAIR = -1

# Steering aims at this gap in metres, so that sliding along a curved surface keeps the margin.
_STANDOFF = 0.004
# Seconds added to the stopping time, which makes an approach gentler than the hardest braking.
_CAUTION = 0.05
# m/rad: joints that change a gap by less than this are hardly used to open it.
_DAMPING = 0.05
# Metres by which a pair that already overlaps may sink on its way out.
_SLACK = 0.002
_NUDGE = 1e-4
_STEERING_PASSES = 3
_SWEEP_STEPS = 64


@kernel
def steer(plan: Record, scene: Scene, stopping_time: float) -> int:
    """Take from a plan's goal velocity what closes in on an obstacle too fast; the rest slides.

    Returns:
        The pair that was in the way, or ``NO_PAIR``.
    """
    pairs = len(scene.levers)
    q, nudged = np.empty(JOINT_COUNT), np.empty(JOINT_COUNT)
    here, there = np.empty(pairs), np.empty(pairs)
    for joint in range(JOINT_COUNT):
        q[joint] = committed_position(plan, joint)
    measure_gaps(scene, q, here)
    in_the_way = NO_PAIR
    for _ in range(_STEERING_PASSES):
        for joint in range(JOINT_COUNT):
            nudged[joint] = q[joint] + plan.goal[joint] * _NUDGE
        measure_gaps(scene, nudged, there)
        worst, excess = NO_PAIR, 1e-4
        for pair in range(pairs):
            # An arm that was found inside the margin stays until the person leads it out.
            room = here[pair] - _STANDOFF if here[pair] >= 0 else 0.0
            allowed = room / (GOAL_TIME + stopping_time + _CAUTION)
            closing = (here[pair] - there[pair]) / _NUDGE
            if closing - allowed > excess:
                worst, excess = pair, closing - allowed
        if worst == NO_PAIR:
            break
        in_the_way = worst
        _open_up(plan.goal, scene, q, worst, here[worst], excess)
    return in_the_way


@kernel
def _open_up(goal: Floats, scene: Scene, q: Floats, pair: int, gap: float, speed: float) -> None:
    """Add to ``goal`` the smallest joint velocity that parts a pair at ``speed``."""
    gradient, there = np.zeros(JOINT_COUNT), np.empty(len(scene.levers))
    squared = _DAMPING**2
    for joint in range(JOINT_COUNT):
        if scene.levers[pair, joint] > 0:
            angle = q[joint]
            q[joint] = angle + _NUDGE
            measure_gaps(scene, q, there)
            q[joint] = angle
            gradient[joint] = (there[pair] - gap) / _NUDGE
            squared += gradient[joint] ** 2
    for joint in range(JOINT_COUNT):
        goal[joint] += gradient[joint] * speed / squared


@kernel
def first_contact(plan: Record, former: Record, scene: Scene) -> int:
    """Return a pair that a plan cannot be proven to keep apart, or ``NO_PAIR``.

    A plan must come to rest a margin away from everything, or no nearer than the ``former`` plan
    would have, and touch nothing on the way.
    """
    pairs = len(scene.levers)
    at_rest, before = np.empty(pairs), np.empty(pairs)
    measure_gaps(scene, plan.rest, at_rest)
    for pair in range(pairs):
        if not at_rest[pair] >= 0:
            measure_gaps(scene, former.rest, before)
            if not at_rest[pair] >= before[pair]:
                return pair
    return _sweep(plan, scene)


@kernel
def _sweep(plan: Record, scene: Scene) -> int:
    """Advance along a plan in steps so short that no pair can close its gap between them."""
    pairs = len(scene.levers)
    q, gaps = np.empty(JOINT_COUNT), np.empty(pairs)
    floors, fastest_closing = np.empty(pairs), np.zeros(pairs)
    for joint in range(JOINT_COUNT):
        speed = peak_speed(plan, joint)
        for pair in range(pairs):
            fastest_closing[pair] += scene.levers[pair, joint] * speed
    # The tail is a straight line, here walked at the goal velocity in half of its time.
    elapsed, nearest = 0.0, NO_PAIR
    for count in range(_SWEEP_STEPS):
        for joint in range(JOINT_COUNT):
            if elapsed < LEAD:
                q[joint] = joint_state(plan, joint, elapsed)[0]
            else:
                q[joint] = plan.lead_end[joint] + plan.goal[joint] * (elapsed - LEAD)
        measure_gaps(scene, q, gaps)
        step = np.inf
        for pair in range(pairs):
            if count == 0:
                floors[pair] = -scene.margin if gaps[pair] > -scene.margin else gaps[pair] - _SLACK
            safe = 0.99 * (gaps[pair] - floors[pair]) / fastest_closing[pair]
            if not safe > 0:
                return pair
            if safe < step:
                step, nearest = safe, pair
        elapsed += step
        if elapsed >= LEAD + plan.tail / 2:
            return NO_PAIR
    return nearest

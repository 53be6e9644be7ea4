"""Bounded Gauss-Newton steps that remove what offsets and limits leave of the direction error.

The arm and the hand are refined apart. Each has two directions to match, and the kernels hold their
errors, (2, 3), and the rates at which each joint changes them, (2, 7, 3).
"""

import numpy as np

from ..kernel import bare_kernel, kernel
from ..samples import Floats
from ..vectors import Vector, cross, dot, norm, row, scale, set_row, subtract
from .kinematics import (
    ELBOW,
    JOINT_COUNT,
    LINK_OF_POINT,
    SHOULDER,
    Chain,
    carried,
    joint_line,
    link_poses,
    point_at,
)
from .retarget_mapping import ELBOW_JOINT, FINGERS, FIRST_JOINT_OF_BALL, THUMB, WRIST_BALL, Mapping
from .turns import along

_MOST_STEPS = 10
_MOST_SWEEPS = 16
# In rad: an error this small ends the search, and so does a step this short.
_CLOSE_ENOUGH = 2e-6
_SETTLED = 2e-4
_LONGEST_STEP = 0.3
_DAMPING = 1e-3
# Where the hand points matters more than how it is turned about that direction.
_THUMB_WEIGHT = 0.1
# Within this angle of a straight elbow, in rad, the forearm says little about the upper arm's turn.
_NEARLY_STRAIGHT = 0.3
_UPPER_ARM_TURN = 2


@bare_kernel
def _linearise_arm(
    chain: Chain, poses: Floats, wanted: tuple[Vector, Vector], errors: Floats, rates: Floats
) -> None:
    for segment in (SHOULDER, ELBOW):
        start, end = point_at(chain, poses, segment), point_at(chain, poses, segment + 1)
        shrink = 1 / norm(subtract(end, start))
        direction = scale(subtract(end, start), shrink)
        set_row(errors, segment, subtract(wanted[segment], direction))
        for joint in range(ELBOW_JOINT + 1):
            axis, pivot = joint_line(chain, poses, joint)
            motion = cross(axis, subtract(end, start if joint < LINK_OF_POINT[segment] else pivot))
            sideways = along(motion, direction, -dot(motion, direction))
            set_row(rates[segment], joint, scale(sideways, shrink))


@bare_kernel
def _linearise_hand(
    chain: Chain,
    hand: Floats,
    poses: Floats,
    wanted: tuple[Vector, Vector],
    errors: Floats,
    rates: Floats,
) -> None:
    for mark, weight in ((FINGERS, 1.0), (THUMB, _THUMB_WEIGHT)):
        actual = carried(poses, JOINT_COUNT, row(hand, mark))
        set_row(errors, mark, scale(subtract(wanted[mark], actual), weight))
        for joint in range(FIRST_JOINT_OF_BALL[WRIST_BALL], JOINT_COUNT):
            axis = carried(poses, joint, row(chain.axes, joint))
            set_row(rates[mark], joint, scale(cross(axis, actual), weight))


@kernel
def _step(
    joints: range,
    errors: Floats,
    rates: Floats,
    turn_damping: float,
    q: Floats,
    lower: Floats,
    upper: Floats,
) -> float:
    """Solve the damped linear problem within bounds, by projected Gauss-Seidel sweeps.

    Returns:
        How far the joints moved in all, rad.
    """
    steps = np.zeros(JOINT_COUNT)
    inner_error, outer_error = row(errors, 0), row(errors, 1)
    inner_rates, outer_rates = rates[0], rates[1]
    travel = 0.0
    for _ in range(_MOST_SWEEPS):
        change = travel = 0.0
        for joint in joints:
            inner, outer = row(inner_rates, joint), row(outer_rates, joint)
            damping = _DAMPING + (turn_damping if joint == _UPPER_ARM_TURN else 0.0)
            pull = dot(inner, inner_error) + dot(outer, outer_error) - damping * steps[joint]
            step = steps[joint] + pull / (dot(inner, inner) + dot(outer, outer) + damping)
            step = min(step, upper[joint] - q[joint], _LONGEST_STEP)
            step = max(step, lower[joint] - q[joint], -_LONGEST_STEP)
            inner_error = along(inner_error, inner, steps[joint] - step)
            outer_error = along(outer_error, outer, steps[joint] - step)
            change, travel = change + abs(step - steps[joint]), travel + abs(step)
            steps[joint] = step
        if change <= 0.002 * travel:
            break
    for joint in joints:
        q[joint] = min(max(q[joint] + steps[joint], lower[joint]), upper[joint])
    return travel


@kernel
def refine(
    mapping: Mapping, hand: bool, person: Floats, q: Floats, lower: Floats, upper: Floats
) -> Floats:
    """Bring the hand's three joints, or else the arm's four, as near as the bounds allow.

    Returns:
        The robot's link poses at the new ``q``.
    """
    fingers, thumb = row(mapping.person_hand, FINGERS), row(mapping.person_hand, THUMB)
    if hand:
        joints = range(FIRST_JOINT_OF_BALL[WRIST_BALL], JOINT_COUNT)
        wanted = carried(person, JOINT_COUNT, fingers), carried(person, JOINT_COUNT, thumb)
    else:
        # At rest, each of the person's segments points as the fingers do.
        joints = range(ELBOW_JOINT + 1)
        wanted = carried(person, ELBOW_JOINT, fingers), carried(person, ELBOW_JOINT + 1, fingers)
    turn_damping = 10 * max(_NEARLY_STRAIGHT - abs(q[ELBOW_JOINT] - mapping.straight), 0.0) ** 2
    errors, rates = np.empty((2, 3)), np.empty((2, JOINT_COUNT, 3))
    chain = mapping.robot
    poses = link_poses(chain, q)
    for _ in range(_MOST_STEPS):
        if hand:
            _linearise_hand(chain, mapping.robot_hand, poses, wanted, errors, rates)
        else:
            _linearise_arm(chain, poses, wanted, errors, rates)
        if norm(row(errors, 0)) + norm(row(errors, 1)) < _CLOSE_ENOUGH:
            break
        travel = _step(joints, errors, rates, turn_damping, q, lower, upper)
        poses = link_poses(chain, q)
        if travel < _SETTLED:
            break
    return poses

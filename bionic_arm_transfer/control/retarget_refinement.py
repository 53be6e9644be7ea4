"""Bounded Gauss-Newton steps that remove what offsets and limits leave of the direction error."""

import math

import numpy as np

from ..kernel import kernel
from ..samples import Floats
from .kinematics import ELBOW, JOINT_COUNT, SHOULDER, link_poses, point_at, point_rate, turned
from .retarget_mapping import (
    ELBOW_JOINT,
    FINGERS,
    FIRST_JOINT_OF_BALL,
    THUMB,
    WRIST_BALL,
    Mapping,
)
from .vectors import Vector, along, cross, dot, length, minus, put, row

_MOST_STEPS = 12
_SWEEPS = 12
_CLOSE_ENOUGH = 1e-7
_LONGEST_STEP = 0.3
_DAMPING = 1e-3
# Where the hand points matters more than how it is turned about that direction.
_THUMB_WEIGHT = 0.15
# Within this angle of a straight elbow, in rad, the forearm says little about the upper arm's turn.
_NEARLY_STRAIGHT = 0.3
_UPPER_ARM_TURN = 2


@kernel
def _arm_errors(
    mapping: Mapping, poses: Floats, person: Floats, errors: Floats, rates: Floats
) -> None:
    """Fill in the errors of upper arm and forearm, (2, 3), and their rates by joint, (2, 7, 3)."""
    chain = mapping.robot
    for start in (SHOULDER, ELBOW):
        span = minus(point_at(chain, poses, start + 1), point_at(chain, poses, start))
        size = length(span)
        direction: Vector = along((0.0, 0.0, 0.0), span, 1 / size)
        wanted = minus(
            point_at(mapping.person, person, start + 1), point_at(mapping.person, person, start)
        )
        put(errors, start, minus(wanted, direction))
        for joint in range(ELBOW_JOINT + 1):
            motion = minus(
                point_rate(chain, poses, start + 1, joint), point_rate(chain, poses, start, joint)
            )
            sideways = along(motion, direction, -dot(motion, direction))
            put(rates[start], joint, along((0.0, 0.0, 0.0), sideways, 1 / size))


@kernel
def _hand_errors(
    mapping: Mapping, poses: Floats, person: Floats, errors: Floats, rates: Floats
) -> None:
    """Fill in the errors of fingers and thumb, (2, 3), and their rates by joint, (2, 7, 3)."""
    for mark in (FINGERS, THUMB):
        weight = _THUMB_WEIGHT if mark == THUMB else 1.0
        actual = turned(poses, JOINT_COUNT, row(mapping.robot_hand, mark))
        wanted = turned(person, JOINT_COUNT, row(mapping.person_hand, mark))
        put(errors, mark, along((0.0, 0.0, 0.0), minus(wanted, actual), weight))
        for joint in range(FIRST_JOINT_OF_BALL[WRIST_BALL], JOINT_COUNT):
            motion = cross(turned(poses, joint, row(mapping.robot.axes, joint)), actual)
            put(rates[mark], joint, along((0.0, 0.0, 0.0), motion, weight))


@kernel
def refine(
    mapping: Mapping, hand: bool, person: Floats, q: Floats, lower: Floats, upper: Floats
) -> Floats:
    """Bring the arm's four joints or the hand's three as near as the bounds allow.

    Returns:
        The robot's link poses at the new ``q``.
    """
    first = FIRST_JOINT_OF_BALL[WRIST_BALL] if hand else 0
    joints = range(first, JOINT_COUNT if hand else ELBOW_JOINT + 1)
    errors, rates = np.empty((2, 3)), np.empty((2, JOINT_COUNT, 3))
    before = np.empty(JOINT_COUNT)
    straightness = max(_NEARLY_STRAIGHT - abs(q[ELBOW_JOINT] - mapping.straight), 0.0)
    poses = link_poses(mapping.robot, q)
    for _ in range(_MOST_STEPS):
        if hand:
            _hand_errors(mapping, poses, person, errors, rates)
        else:
            _arm_errors(mapping, poses, person, errors, rates)
        if length(row(errors, 0)) + length(row(errors, 1)) < _CLOSE_ENOUGH:
            break
        for joint in joints:
            before[joint] = q[joint]
        # The bounded linear problem, by projected Gauss-Seidel sweeps.
        for _ in range(_SWEEPS):
            for joint in joints:
                damping = _DAMPING + (10 * straightness**2 if joint == _UPPER_ARM_TURN else 0.0)
                pull, stiffness = damping * (before[joint] - q[joint]), damping
                for mark in range(2):
                    rate = rates[mark, joint, 0], rates[mark, joint, 1], rates[mark, joint, 2]
                    pull += dot(rate, row(errors, mark))
                    stiffness += dot(rate, rate)
                angle = min(
                    q[joint] + pull / stiffness, upper[joint], before[joint] + _LONGEST_STEP
                )
                angle = max(angle, lower[joint], before[joint] - _LONGEST_STEP)
                for mark in range(2):
                    rate = rates[mark, joint, 0], rates[mark, joint, 1], rates[mark, joint, 2]
                    put(errors, mark, along(row(errors, mark), rate, q[joint] - angle))
                q[joint] = angle
        poses = link_poses(mapping.robot, q)
        travel = 0.0
        for joint in joints:
            travel += math.fabs(q[joint] - before[joint])
        if travel < _CLOSE_ENOUGH:
            break
    return poses

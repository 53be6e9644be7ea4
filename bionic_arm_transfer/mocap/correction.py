"""What was learnt about gaps: the error that the constraints leave, and the risk that remains.

A forest predicts that error for any set of hidden markers. With two or more palm markers hidden,
little constrains the hand, and a committee of networks has most of the say on its three angles.
A second forest gives each joint's risk of being more than ``TOLERANCE`` off after all.
"""

import math
from typing import NamedTuple

import numpy as np

from ..kernel import kernel
from ..learning.forest import Forest, predict_into
from ..names import ELBOW, PALM1, PALM3, SHOULDER, WRIST
from ..samples import Floats
from ..vectors import IDENTITY, Axes, Vector, relative, scale, subtract
from .gaps import AGE, POSE, SEEN, SEEN_VELOCITY, SOFTNESS, TRAVEL, USUAL, VELOCITY, Belief, Habits
from .geometry import ELBOW_FLEXION, PRONATION, ROTATION, after_joint
from .network import Committee, vote
from .pose import ANGLES, LENGTHS, PLACE, SHAPE

TOLERANCE = math.radians(10.0)
COMMITTEE_SAY = 0.8
HAND_ANGLES = ANGLES - PRONATION

# The features of a frame in a gap, in order, with their sizes. The first few also tell the risk.
FEATURES = {
    "hidden": PALM3 + 1 - SHOULDER,
    "age, travel, softness, speed now and when last seen": 5,
    "uncertainty": ANGLES,
    "angles": ANGLES,
    "change since last seen": SHAPE,
    "velocity": SHAPE,
    "angles when last seen": ANGLES,
    "velocity when last seen": ANGLES,
    "usual angles less these": ANGLES,
    "turn of forearm and hand": 6,
    "up from forearm, hand, and hand when last seen": 9,
    "directions of upper arm and forearm, and the wrist's way": 9,
}
FEATURE_COUNT = sum(FEATURES.values())
HIDDEN_AT, TOTALS_AT, UNCERTAINTY_AT, ANGLES_AT, CHANGE_AT = np.cumsum([0, *FEATURES.values()])[
    :5
].tolist()
RISK_SHARED = CHANGE_AT + ANGLES
RISK_FEATURE_COUNT = RISK_SHARED + 2 * ANGLES

_LEAST_UNCERTAINTY = math.radians(1.0)
_LONGEST_AGE, _LONGEST_TRAVEL = 5.0, 20.0


class GapModel(NamedTuple):
    """All that ``fused`` has learnt.

    Attributes:
        habits: The prior of the constraints.
        error: From the features to each joint's error, in units of its uncertainty.
        committee: The same for the hand's angles alone.
        risk: From the risk features to each joint's risk.
        trusted_risk: The risk at which a joint's quality is just ``TRUSTED``.
    """

    habits: Habits
    error: Forest
    committee: Committee
    risk: Forest
    trusted_risk: float


@kernel
def is_measured(hidden: int, joint: int) -> bool:
    """Whether a joint's angle follows from visible markers; ``hidden`` has a bit for each role."""
    last = ELBOW if joint < ROTATION else WRIST if joint < PRONATION else PALM3
    return not hidden & ((2 << last) - 1)


@kernel
def hand_is_open(hidden: int) -> bool:
    """Whether two or more palm markers are hidden."""
    palm = hidden >> PALM1
    return palm & (palm - 1) != 0


@kernel
def _segments(pose: Floats) -> tuple[Vector, Axes, Axes]:
    """Return the upper arm's Z axis and the frames of forearm and hand."""
    axes = forearm = IDENTITY
    upper_arm = axes[2]
    for joint in range(ANGLES):
        axes = after_joint(axes, pose, joint)
        if joint < ELBOW_FLEXION:
            upper_arm = axes[2]
        if joint == PRONATION:
            forearm = axes
    return upper_arm, forearm, axes


@kernel
def _turn(before: Axes, after: Axes) -> Vector:
    """Return the axis of the turn between two frames, times the sine of its angle."""
    x, y, z = relative(before, after)
    return scale((y[2] - z[1], z[0] - x[2], x[1] - y[0]), 0.5)


@kernel
def _up(axes: Axes) -> Vector:
    return axes[0][2], axes[1][2], axes[2][2]


@kernel
def describe(belief: Belief, hidden: int, features: Floats) -> None:
    """Fill in ``FEATURES``."""
    poses, totals = belief.poses, belief.totals
    for marker in range(SHOULDER, PALM3 + 1):
        features[HIDDEN_AT + marker - SHOULDER] = hidden >> marker & 1
    speed = seen_speed = 0.0
    at = CHANGE_AT + 2 * SHAPE
    for joint in range(ANGLES):
        speed += abs(poses[VELOCITY, joint])
        seen_speed += abs(poses[SEEN_VELOCITY, joint])
        deviation = math.sqrt(max(belief.covariance[joint, joint], 0.0))
        features[UNCERTAINTY_AT + joint] = deviation + _LEAST_UNCERTAINTY
        features[ANGLES_AT + joint] = poses[POSE, joint]
        features[at + joint] = poses[SEEN, joint]
        features[at + ANGLES + joint] = poses[SEEN_VELOCITY, joint]
        features[at + 2 * ANGLES + joint] = poses[USUAL, joint] - poses[POSE, joint]
    age, travel = min(totals[AGE], _LONGEST_AGE), min(totals[TRAVEL], _LONGEST_TRAVEL)
    for index, value in enumerate((age, travel, totals[SOFTNESS], speed, seen_speed)):
        features[TOTALS_AT + index] = value
    for i in range(SHAPE):
        # Where a shoulder that was never seen has moved from would only tell where the room is.
        unknown = PLACE <= i < LENGTHS and totals[AGE] == math.inf
        features[CHANGE_AT + i] = 0.0 if unknown else poses[POSE, i] - poses[SEEN, i]
        features[CHANGE_AT + SHAPE + i] = poses[VELOCITY, i]

    upper_arm, forearm, hand = _segments(poses[POSE])
    seen_upper_arm, seen_forearm, seen_hand = _segments(poses[SEEN])
    way = subtract(subtract(upper_arm, seen_upper_arm), subtract(seen_forearm[2], forearm[2]))
    turns = _turn(seen_forearm, forearm), _turn(seen_hand, hand)
    ups = _up(forearm), _up(hand), _up(seen_hand)
    at += 3 * ANGLES
    for vector in (*turns, *ups, upper_arm, forearm[2], way):
        features[at], features[at + 1], features[at + 2] = vector
        at += 3


@kernel
def describe_risk(features: Floats, correction: Floats, out: Floats) -> None:
    """Fill in the risk features: sizes only, since an error is as bad either way."""
    for i in range(RISK_SHARED):
        out[i] = abs(features[i]) if i >= CHANGE_AT else features[i]
    for joint in range(ANGLES):
        out[RISK_SHARED + joint] = abs(correction[joint])
        out[RISK_SHARED + ANGLES + joint] = abs(features[CHANGE_AT + 2 * SHAPE + ANGLES + joint])


@kernel
def predict_error(
    model: GapModel, hidden: int, features: Floats, error: Floats, risk: Floats
) -> None:
    """Write what to add to each joint's angle (rad) to ``error``, and the joint's ``risk``."""
    predict_into(model.error, features, error)
    if hand_is_open(hidden):
        vote(model.committee, features, risk[PRONATION:])
        for joint in range(PRONATION, ANGLES):
            error[joint] += COMMITTEE_SAY * (risk[joint] - error[joint])
    for joint in range(ANGLES):
        error[joint] *= 0.0 if is_measured(hidden, joint) else features[UNCERTAINTY_AT + joint]
    risk_features = np.empty(RISK_FEATURE_COUNT)
    describe_risk(features, error, risk_features)
    predict_into(model.risk, risk_features, risk)

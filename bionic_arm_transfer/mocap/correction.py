"""What was learnt about gaps: the error that the constraints leave, and the risk that remains.

A forest predicts that error for any set of hidden markers. With two or more palm markers hidden,
little constrains the hand, and a committee of networks decides its three angles for the first
second or so. Another forest gives each joint's risk: the expected square of the error that is left,
in units of ``TOLERANCE``.
"""

import math
from typing import NamedTuple

import numpy as np

from ..kernel import bare_kernel, kernel
from ..learning.forest import Forest, predict_into
from ..names import ELBOW, PALM1, PALM3, SHOULDER, WRIST
from ..samples import Floats
from ..vectors import IDENTITY, Axes, Vector, relative, scale, subtract
from .gaps import AGE, POSE, SEEN, SEEN_VELOCITY, SOFTNESS, TRAVEL, USUAL, VELOCITY, Belief, Habits
from .geometry import ELBOW_FLEXION, PRONATION, ROTATION, after_joint
from .network import Committee, vote
from .pose import ANGLES, LENGTHS, PLACE, SHAPE, SIZE

TOLERANCE = math.radians(10.0)
COMMITTEE_AGES = (0.8, 1.4)  # s; over this time in a gap, the committee hands over to the forest
CASES = 2 << PALM3  # Sets of hidden markers, as bits.
HAND_ANGLES = ANGLES - PRONATION

# The features of a frame in a gap, in order, with their sizes.
FEATURES = {
    "hidden": PALM3 + 1 - SHOULDER,
    "age, travel, softness, speed now and when last seen": 5,
    "uncertainty": ANGLES,
    "angles": ANGLES,
    "change since last seen": SIZE,
    "velocity": SHAPE,
    "angles when last seen": ANGLES,
    "velocity when last seen": ANGLES,
    "usual angles less these": ANGLES,
    "turn of forearm and hand": 6,
    "up from forearm, hand, and hand when last seen": 9,
    "directions of upper arm and forearm, and the wrist's way": 9,
}
FEATURE_COUNT = sum(FEATURES.values())
_STARTS = np.cumsum([0, *FEATURES.values()]).tolist()
_HIDDEN_AT, AGE_AT, UNCERTAINTY_AT, _ANGLES_AT, _CHANGE_AT, _VELOCITY_AT, _SEEN_AT = _STARTS[:7]
_SEEN_VELOCITY_AT, _USUAL_AT, _VECTORS_AT = _STARTS[7:10]
# The risk follows from the sizes of these features and of the correction, but not from the pose.
_RISK_FEATURES = np.r_[:_ANGLES_AT, _CHANGE_AT : _VELOCITY_AT + ANGLES, _SEEN_VELOCITY_AT:_USUAL_AT]
RISK_FEATURE_COUNT = len(_RISK_FEATURES) + ANGLES

_LEAST_UNCERTAINTY = math.radians(1.0)
_LONGEST_AGE, _LONGEST_TRAVEL = 5.0, 20.0


class GapModel(NamedTuple):
    """All that ``fused`` has learnt.

    Attributes:
        habits: The prior of the constraints.
        error: From the features to each joint's error, in units of its uncertainty.
        committee: The same for the hand's angles alone.
        risk: From the risk features to each joint's risk.
        trusted_risks: The risk at which a joint is just trusted, by the hidden markers' bits.
    """

    habits: Habits
    error: Forest
    committee: Committee
    risk: Forest
    trusted_risks: Floats


@bare_kernel
def is_measured(hidden: int, joint: int) -> bool:
    """Whether a joint's angle follows from visible markers; ``hidden`` has a bit for each role."""
    last = ELBOW if joint < ROTATION else WRIST if joint < PRONATION else PALM3
    return not hidden & ((2 << last) - 1)


@bare_kernel
def hand_is_open(hidden: int) -> bool:
    """Whether two or more palm markers are hidden."""
    palm = hidden >> PALM1
    return palm & (palm - 1) != 0


@bare_kernel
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


@bare_kernel
def _turn(before: Axes, after: Axes) -> Vector:
    """Return the axis of the turn between two frames, times the sine of its angle."""
    x, y, z = relative(before, after)
    return scale((y[2] - z[1], z[0] - x[2], x[1] - y[0]), 0.5)


@bare_kernel
def _up(axes: Axes) -> Vector:
    return axes[0][2], axes[1][2], axes[2][2]


@bare_kernel
def describe(belief: Belief, hidden: int, features: Floats) -> None:
    """Fill in ``FEATURES``."""
    poses, totals = belief.poses, belief.totals
    for marker in range(SHOULDER, PALM3 + 1):
        features[_HIDDEN_AT + marker - SHOULDER] = hidden >> marker & 1
    speed = seen_speed = 0.0
    for joint in range(ANGLES):
        speed += abs(poses[VELOCITY, joint])
        seen_speed += abs(poses[SEEN_VELOCITY, joint])
        deviation = math.sqrt(max(belief.covariance[joint, joint], 0.0))
        features[UNCERTAINTY_AT + joint] = deviation + _LEAST_UNCERTAINTY * max(
            totals[SOFTNESS], 0.25
        )
        features[_ANGLES_AT + joint] = poses[POSE, joint]
        features[_SEEN_AT + joint] = poses[SEEN, joint]
        features[_SEEN_VELOCITY_AT + joint] = poses[SEEN_VELOCITY, joint]
        features[_USUAL_AT + joint] = poses[USUAL, joint] - poses[POSE, joint]
    age, travel = min(totals[AGE], _LONGEST_AGE), min(totals[TRAVEL], _LONGEST_TRAVEL)
    for index, value in enumerate((age, travel, totals[SOFTNESS], speed, seen_speed)):
        features[AGE_AT + index] = value
    for i in range(SHAPE):
        features[_VELOCITY_AT + i] = poses[VELOCITY, i]
    for i in range(SIZE):
        # Where a shoulder that was never seen has moved from would only tell where the room is.
        unknown = PLACE <= i < LENGTHS and totals[AGE] == math.inf
        features[_CHANGE_AT + i] = 0.0 if unknown else poses[POSE, i] - poses[SEEN, i]

    upper_arm, forearm, hand = _segments(poses[POSE])
    seen_upper_arm, seen_forearm, seen_hand = _segments(poses[SEEN])
    way = subtract(subtract(upper_arm, seen_upper_arm), subtract(seen_forearm[2], forearm[2]))
    turns = _turn(seen_forearm, forearm), _turn(seen_hand, hand)
    ups = _up(forearm), _up(hand), _up(seen_hand)
    at = _VECTORS_AT
    for vector in (*turns, *ups, upper_arm, forearm[2], way):
        features[at], features[at + 1], features[at + 2] = vector
        at += 3


@bare_kernel
def committee_say(hidden: int, age: float) -> float:
    """Return the committee's share in the hand's correction, ``age`` seconds into a gap."""
    start, end = COMMITTEE_AGES
    return min(max((end - age) / (end - start), 0.0), 1.0) if hand_is_open(hidden) else 0.0


@bare_kernel
def combine(
    hidden: int, features: Floats, votes: Floats, error: Floats, risk_features: Floats
) -> None:
    """Turn the forest's ``error`` and the committee's votes into radians, and describe the risk."""
    say = committee_say(hidden, features[AGE_AT])
    for joint in range(ANGLES):
        if say and joint >= PRONATION:
            error[joint] += say * (votes[joint - PRONATION] - error[joint])
        error[joint] *= 0.0 if is_measured(hidden, joint) else features[UNCERTAINTY_AT + joint]
        risk_features[len(_RISK_FEATURES) + joint] = abs(error[joint])
    for index, feature in enumerate(_RISK_FEATURES):
        risk_features[index] = abs(features[feature])


@bare_kernel
def caution(hidden: int, age: float, softness: float) -> float:
    """Return a factor on the risk, for what differs between people more than training can show.

    How the palm's skin deforms, which misplaces a hidden wrist, and where an elbow drifts in a long
    gap are personal. The numbers keep 99 % of trusted frames within tolerance on new people.
    """
    late = min(max(age - 0.3, 0.0), 1.0)
    if hidden >> WRIST & 1:
        return 1.0 + softness * ((1.0 if hand_is_open(hidden) else 0.5) + 3.0 * late)
    return 1.0 + 0.5 * late if hidden >> ELBOW & 1 else 1.0


@kernel
def predict_error(
    model: GapModel, hidden: int, features: Floats, error: Floats, risk: Floats
) -> None:
    """Write what to add to each joint's angle (rad) to ``error``, and the joint's ``risk``."""
    votes = np.empty(HAND_ANGLES)
    predict_into(model.error, features, error)
    if committee_say(hidden, features[AGE_AT]):
        vote(model.committee, features, votes)
    risk_features = np.empty(RISK_FEATURE_COUNT)
    combine(hidden, features, votes, error, risk_features)
    predict_into(model.risk, risk_features, risk)

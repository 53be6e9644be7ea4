"""Where hidden markers are, given the visible ones and how arms move.

While the whole arm is seen, its pose is measured. In a gap, an extended Kalman filter carries the
pose on: the visible markers are constraints, and a learnt covariance of the pose's changes decides
how to meet them. So a rigid hand carries its wrist, two lengths put the elbow on a circle, and any
other set of markers is used for what it is worth. The filter's variance says what is left open.
"""

import math
from typing import NamedTuple

import numpy as np

from ..kernel import bare_kernel
from ..names import PALM3, ROLES, SHOULDER
from ..samples import Floats
from ..vectors import axes_of, row, set_row, subtract
from .body import Body
from .pose import ANGLES, LENGTHS, PLACE, SIZE, measure_pose, place_markers

# The entries of `Belief.totals`: seconds since the whole arm was seen, the radians that its joints
# have travelled since, and how soft the markers are, from 0 (they have stayed rigid) to 1 (skin).
AGE, TRAVEL, SOFTNESS = range(3)
CHANGE_TIME = 0.25  # s, over which a joint keeps its velocity, and `change_spread` is measured

# Time constants in seconds, chosen on real trials: of velocities, of coasting, of the latest way
# of moving, and of the usual pose.
_SMOOTHING, _COASTING, _RECENT, _USUAL = 0.02, 0.12, 0.1, 5.0
_RECENT_WEIGHT = 0.3
_SKIN_STRAIN, _LEAST_SOFTNESS = 0.005, 0.1  # m; skin markers stray further from their calibration
_MARKER_VARIANCE = 0.0003**2
# A larger turn (rad) is beyond the linear model, and is made in several passes.
_LINEAR_TURN, _LONGEST_TURN, _MOST_PASSES = 0.1, 0.4, 12


class Habits(NamedTuple):
    """How arms move, as learnt from many people.

    Attributes:
        pose: The mean pose, (SIZE,).
        pose_spread: The covariance of a pose of which nothing is known, (SIZE, SIZE).
        change_spread: The covariance of the pose's rate of change, (SIZE, SIZE).
    """

    pose: Floats
    pose_spread: Floats
    change_spread: Floats


class Belief(NamedTuple):
    """What is known of the pose."""

    poses: Floats  # (ROWS, SIZE), with the rows named below
    covariance: Floats  # (SIZE, SIZE)
    recent_spread: Floats  # (SIZE, SIZE), of the velocity as this person has just been moving
    totals: Floats
    points: Floats  # (roles, 3), the pose's markers
    slopes: Floats  # (roles, SIZE, 3), their derivatives
    spare: Floats  # (SIZE, SIZE)


# The pose (NaN at first) and its velocity, both as they were when last seen whole, the running
# mean of those, and the calibration. The rest is working space.
POSE, VELOCITY, SEEN, SEEN_VELOCITY, USUAL, _CALIBRATED, _BEFORE, _FIRST, _SECOND = range(9)


def new_belief(body: Body) -> Belief:
    """Return a belief that has seen no frame."""
    poses = np.zeros((_SECOND + 1, SIZE))
    measure_pose(body.places, np.zeros(ANGLES), poses[_CALIBRATED])
    poses[POSE] = np.nan
    covariance, recent_spread, spare = np.zeros((3, SIZE, SIZE))
    points, slopes = np.zeros((len(ROLES), 3)), np.zeros((len(ROLES), SIZE, 3))
    return Belief(poses, covariance, recent_spread, np.ones(3), points, slopes, spare)


@bare_kernel
def _copy(source: Floats, target: Floats) -> None:
    for i in range(SIZE):
        for j in range(SIZE):
            target[i, j] = source[i, j]


@bare_kernel
def _follow_velocity(poses: Floats, dt: float) -> None:
    for i in range(SIZE):
        unforeseen = poses[POSE, i] - poses[_BEFORE, i] - poses[VELOCITY, i] * dt
        poses[VELOCITY, i] += unforeseen / (dt + _SMOOTHING)


@bare_kernel
def observe(belief: Belief, points: Floats, angles: Floats, dt: float, smooth: bool) -> None:
    """Take a frame that shows the whole arm; ``smooth`` says that no marker has just returned."""
    poses, totals, recent = belief.poses, belief.totals, belief.recent_spread
    fresh = math.isnan(poses[POSE, 0])
    for i in range(SIZE):
        poses[_BEFORE, i] = poses[POSE, i]
        if fresh:
            poses[VELOCITY, i] = 0.0
    measure_pose(points, angles, poses[POSE])
    if smooth and not fresh:
        _follow_velocity(poses, dt)

    pull, share = (1.0, 1.0) if fresh else (dt / (dt + _USUAL), dt / (dt + _RECENT))
    strain = 0.0
    for i in range(SIZE):
        poses[SEEN, i], poses[SEEN_VELOCITY, i] = poses[POSE, i], poses[VELOCITY, i]
        poses[USUAL, i] += pull * (poses[POSE, i] - poses[USUAL, i])
        if i >= LENGTHS:
            strain += (poses[POSE, i] - poses[_CALIBRATED, i]) ** 2
        for j in range(SIZE):
            recent[i, j] += share * (poses[VELOCITY, i] * poses[VELOCITY, j] - recent[i, j])
    totals[SOFTNESS] += pull * (min(1.0, math.sqrt(strain) / _SKIN_STRAIN) - totals[SOFTNESS])
    totals[AGE] = totals[TRAVEL] = 0.0


@bare_kernel
def _start(belief: Belief, habits: Habits) -> None:
    """Begin in a gap, as if the mean pose had been seen long ago."""
    poses, totals = belief.poses, belief.totals
    for i in range(SIZE):
        start = habits.pose[i] if i < LENGTHS else poses[_CALIBRATED, i]
        poses[POSE, i] = poses[SEEN, i] = poses[USUAL, i] = start
        poses[VELOCITY, i] = poses[SEEN_VELOCITY, i] = 0.0
        for j in range(SIZE):
            belief.recent_spread[i, j] = 0.0
    _copy(habits.pose_spread, belief.covariance)
    totals[AGE], totals[TRAVEL], totals[SOFTNESS] = math.inf, 0.0, 1.0


@bare_kernel
def _drift(belief: Belief, habits: Habits, dt: float) -> None:
    """Let time pass: the pose coasts, sinks towards the usual one, and grows less certain."""
    poses, covariance, totals = belief.poses, belief.covariance, belief.totals
    give, keep, recent, usual = (
        poses[_FIRST],
        poses[_SECOND],
        belief.recent_spread,
        habits.change_spread,
    )
    carried = 1.0 if totals[AGE] else 0.0
    totals[AGE] += dt
    coasting, relax = math.exp(-totals[AGE] / _COASTING), math.exp(-dt / _USUAL)
    for i in range(SIZE):
        give[i] = 1.0 if i < ANGLES else max(totals[SOFTNESS], _LEAST_SOFTNESS)
        keep[i] = 1.0 if PLACE <= i < LENGTHS else relax
        poses[_BEFORE, i] = poses[POSE, i]
        sinking = (1.0 - keep[i]) * (poses[USUAL, i] - poses[POSE, i])
        # What rigid markers seem to be doing among themselves is noise.
        real = give[i] if i >= LENGTHS else 1.0
        poses[POSE, i] += real * coasting * poses[SEEN_VELOCITY, i] * dt + sinking
    for i in range(SIZE):
        for j in range(SIZE):
            spread = give[i] * give[j] * (usual[i, j] + _RECENT_WEIGHT * recent[i, j])
            kept = carried * (keep[i] * keep[j]) * covariance[i, j]
            covariance[i, j] = kept + CHANGE_TIME * dt * spread


@bare_kernel
def _meet(belief: Belief, marker: int, axis: int, miss: float) -> None:
    """Update the covariance, and the pose's pending change, by one measured coordinate."""
    covariance, slopes = belief.covariance, belief.slopes
    change, gain = belief.poses[_FIRST], belief.poses[_SECOND]
    for i in range(SIZE):
        gain[i] = 0.0
    for j in range(SIZE):
        slope = slopes[marker, j, axis]
        if slope:
            miss -= slope * change[j]
            for i in range(SIZE):
                gain[i] += slope * covariance[j, i]
    variance = _MARKER_VARIANCE
    for i in range(SIZE):
        variance += slopes[marker, i, axis] * gain[i]
    weight = 1.0 / math.sqrt(variance)
    for i in range(SIZE):
        gain[i] *= weight
        change[i] += gain[i] * weight * miss
    for i in range(SIZE):
        own = gain[i]
        for j in range(SIZE):
            covariance[i, j] -= own * gain[j]


@bare_kernel
def _constrain(belief: Belief, body: Body, points: Floats) -> float:
    """Move the pose towards the visible markers, and return the largest turn that they ask for."""
    pose, change = belief.poses[POSE], belief.poses[_FIRST]
    place_markers(pose, axes_of(body.hand), belief.points, belief.slopes)
    for i in range(SIZE):
        change[i] = 0.0
    for marker in range(SHOULDER, PALM3 + 1):
        if not math.isnan(points[marker, 0]):
            miss = subtract(row(points, marker), row(belief.points, marker))
            for axis in range(3):
                _meet(belief, marker, axis, miss[axis])
    largest = 0.0
    for joint in range(ANGLES):
        largest = max(largest, abs(change[joint]))
    for i in range(SIZE):
        pose[i] += change[i] * min(1.0, _LONGEST_TURN / largest)
    return largest


@bare_kernel
def fill(
    belief: Belief, habits: Habits, body: Body, points: Floats, dt: float, smooth: bool
) -> None:
    """Put in the arm's markers that are NaN in ``points``; the rest is as for ``observe``."""
    poses = belief.poses
    if math.isnan(poses[POSE, 0]):
        _start(belief, habits)
        smooth = False
    _drift(belief, habits, dt)
    _copy(belief.covariance, belief.spare)
    for _ in range(_MOST_PASSES):
        if not _constrain(belief, body, points) > _LINEAR_TURN:
            break
        _copy(belief.spare, belief.covariance)
    if smooth:
        _follow_velocity(poses, dt)
        for joint in range(ANGLES):
            belief.totals[TRAVEL] += abs(poses[VELOCITY, joint]) * dt
    place_markers(poses[POSE], axes_of(body.hand), belief.points, belief.slopes)
    for marker in range(SHOULDER, PALM3 + 1):
        if math.isnan(points[marker, 0]):
            set_row(points, marker, row(belief.points, marker))

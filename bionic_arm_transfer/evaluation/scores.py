"""The figures of a report, from the signals of one run of a recording through the chain."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..names import JOINTS, ROLES
from ..samples import TRUSTED, AngleTrack, Floats
from . import metrics
from .gaps import Mask, stretches

POINTS = ("elbow", "wrist")
AXES = ("x", "y", "z")
# A step of more than this many periods is missing frames, and not an uneven clock.
_DROPOUT = 1.9

Scores = dict[str, Any]


class RobotRun(NamedTuple):
    """What the robot did at each frame, in radians and metres; NaN while it was not following.

    Attributes:
        recorded: Whether ``commands`` and ``arm`` come from a bag, and not from a simulation.
        joints: The robot's joint names.
        target: The reference angles as this robot's, (n, 7).
        commands: What the bridge sent, (n, 7).
        arm: Where the joints were, (n, 7).
        paths: Elbow and wrist from the shoulder, at the person's size, (n, 2, 3).
        limits: What held the simulated commands back.
    """

    recorded: bool
    joints: tuple[str, ...]
    target: Floats
    commands: Floats
    arm: Floats
    paths: Floats
    limits: Scores


class Run(NamedTuple):
    """One recording's way from markers to the robot.

    Attributes:
        name: The recording's.
        reference: The person's angles, as well as they can be known, (n, 7); NaN elsewhere.
        estimate: The angles as they would be live.
        hidden: Which markers the estimate had to do without, (n, roles).
        paths: The person's elbow and wrist from the shoulder, in the trunk's frame, (n, 2, 3).
        robot: What the robot did.
    """

    name: str
    reference: Floats
    estimate: AngleTrack
    hidden: Mask
    paths: Floats
    robot: RobotRun

    @property
    def period(self) -> float:
        """The usual time between frames, in seconds."""
        return float(np.median(np.diff(self.estimate.times)))

    @property
    def trusted_angles(self) -> Floats:
        """The estimate, with NaN for each angle that may not drive an arm."""
        return np.where(self.estimate.quality >= TRUSTED, self.estimate.angles, np.nan)


def score(run: Run) -> Scores:
    """Return a run's figures; each key ends in its unit, and NaN is a figure that has no value."""
    robot, period = run.robot, run.period
    return {
        "name": run.name,
        "frames": len(run.reference),
        "duration_s": float(np.ptp(run.estimate.times)) + period,
        "rate_hz": 1 / period,
        "robot": "recorded" if robot.recorded else "simulated",
        "trusted_percent": 100 * float(run.estimate.trusted.mean()),
        "stages": {
            "angles": _joint_scores(JOINTS, run.reference, run.trusted_angles, period),
            "commands": _joint_scores(robot.joints, robot.target, robot.commands, period),
            "arm": _joint_scores(robot.joints, robot.target, robot.arm, period),
        },
        "paths": {
            name: _path_scores(run, run.paths[:, point], robot.paths[:, point])
            for point, name in enumerate(POINTS)
        },
        "gaps": _gap_scores(run),
        "limits": robot.limits,
    }


def mean_scores(scores: Sequence[Any]) -> Any:
    """Return the mean of each figure over like trees of figures, leaving out NaN."""
    if isinstance(scores[0], dict):
        return {key: mean_scores([each[key] for each in scores]) for key in scores[0]}
    known = [value for value in scores if math.isfinite(value)]
    return sum(known) / len(known) if known else math.nan


def _joint_scores(joints: Sequence[str], leader: Floats, follower: Floats, period: float) -> Scores:
    errors = np.degrees(follower - leader)
    return {
        "rmse_deg": metrics.rms(errors),
        "lag_ms": 1e3 * metrics.correlation_lag(leader, follower, period),
        "joints": {
            name: {
                "r2": metrics.r_squared(leader[:, joint], follower[:, joint]),
                "rmse_deg": metrics.rms(errors[:, joint]),
            }
            for joint, name in enumerate(joints)
        },
    }


def _path_scores(run: Run, person: Floats, robot: Floats) -> Scores:
    scores, period = {}, run.period
    for axis, leader, follower in zip(AXES, person.T, robot.T, strict=True):
        distance, per_frame = metrics.centred_dtw(leader, follower, period)
        latency = metrics.peak_latency(run.estimate.times, leader, follower)
        scores[axis] = {
            "rmse_mm": 1e3 * metrics.rms(follower - leader),
            "dtw_mm": 1e3 * distance,
            "dtw_per_frame_mm": 1e3 * per_frame,
            "peak_latency_ms": 1e3 * latency.seconds,
            "peaks": latency.pairs,
            "lag_ms": 1e3 * metrics.correlation_lag(leader, follower, period),
        }
    return scores


def _gap_scores(run: Run) -> Scores:
    during = np.asarray(run.hidden.any(axis=1))
    trusted, period = run.estimate.trusted, run.period
    errors = np.degrees(run.estimate.angles - run.reference)
    # In a natural gap the reference holds just the joints that the gap does not touch.
    scored = during & np.isfinite(run.reference).all(axis=1)
    worst = np.abs(errors[scored & trusted]).max(axis=1)
    p99, most = np.percentile(worst, [99, 100]).tolist() if len(worst) else (math.nan, math.nan)
    steps = np.diff(run.estimate.times)
    return {
        "markers": {
            role: _stretch_scores(hidden, period)
            for role, hidden in zip(ROLES, run.hidden.T, strict=True)
            if hidden.any()
        },
        "any_marker": _stretch_scores(during, period),
        "no_frames": _length_scores(steps[steps > _DROPOUT * period] - period),
        "untrusted": _stretch_scores(~trusted, period),
        "trusted_percent": 100 * float(trusted[during].mean()) if during.any() else math.nan,
        "rmse_deg": metrics.rms(errors[scored]),
        "trusted_worst_joint_p99_deg": p99,
        "trusted_worst_joint_max_deg": most,
    }


def _stretch_scores(mask: Mask, period: float) -> Scores:
    return _length_scores(np.diff(stretches(mask)) * period)


def _length_scores(lengths: Floats) -> Scores:
    return {
        "count": len(lengths),
        "total_s": float(lengths.sum()),
        "longest_s": float(lengths.max(initial=0)),
    }

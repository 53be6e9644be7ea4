"""The elbow against the database authors' angles, and the shipped model in natural gaps."""

import csv
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from bionic_arm_transfer.evaluation.gaps import hidden_markers, stretches
from bionic_arm_transfer.mocap.calibration import calibrate_from_motion
from bionic_arm_transfer.mocap.training import Trial
from bionic_arm_transfer.names import JOINTS, ROLES
from bionic_arm_transfer.recordings.markers import read_markers
from bionic_arm_transfer.settings.recording import RecordingSettings

from .arm_motion import angles_of, real_trials
from .harness import Figure, data

ELBOW = "elbow_flexion"


def measure() -> Iterator[Figure]:
    """Yield each person's R2, and what happens in each natural gap."""
    yield from _elbows()
    yield from _natural_gaps()


def _elbows() -> Iterator[Figure]:
    elbows: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for trial in real_trials():
        angles = angles_of(trial, "geometric").angles
        elbows[trial.person][trial.name] = np.degrees(angles[:, JOINTS.index(ELBOW)])
    for person, trials in elbows.items():
        with (data("arm_motion") / person / "reference_angles_deg.csv").open() as file:
            rows = [
                (row["trial"], int(row["frame"]) - 1, row[ELBOW]) for row in csv.DictReader(file)
            ]
        ours, theirs = np.transpose(
            [
                (trials[name][frame], float(angle))
                for name, frame, angle in rows
                if 0 <= frame < len(trials[name])
            ]
        )
        r2 = 1 - np.var(ours - theirs) / np.var(theirs)
        yield Figure(f"{person}: elbow R2, offset removed", r2, at_least=0.96)


def _natural_gaps() -> Iterator[Figure]:
    """A natural gap has no truth, so its last estimate is held against the next measurement."""
    track = read_markers(data("exports") / "vicon_box_lift.c3d", RecordingSettings(), "right")
    trial = Trial(track, calibrate_from_motion(track, "right"), "", "")
    fused, geometric, hidden = (
        angles_of(trial),
        angles_of(trial, "geometric"),
        hidden_markers(track),
    )
    gap = hidden.any(axis=1)
    yield Figure("box lift: frames in gaps", gap.sum())
    yield Figure("box lift: of those trusted, fused", 100 * fused.trusted[gap].mean(), "%")
    yield Figure("box lift: of those trusted, geometric", 100 * geometric.trusted[gap].mean(), "%")
    for start, stop in stretches(gap[:-1]):
        roles = " and ".join(np.compress(hidden[start:stop].any(axis=0), ROLES))
        expected = fused.angles[stop - 1] + 0.01 * fused.velocities[stop - 1]
        miss = np.degrees(np.abs(geometric.angles[stop] - expected).max())
        yield Figure(
            f"box lift: {roles} hidden {stop - start} frames, worst joint at the end", miss, "deg"
        )
    steps = np.degrees(np.abs(np.diff(fused.angles, axis=0))).max(axis=1)
    yield Figure("box lift: largest step on return", steps[gap[:-1] & ~gap[1:]].max(), "deg")
    yield Figure("box lift: largest step elsewhere", steps[~gap[:-1]].max(), "deg")

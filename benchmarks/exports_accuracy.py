"""The elbow angle of real exports against the three-point angle of their markers."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bionic_arm_transfer.names import ELBOW, JOINTS, SHOULDER, WRIST
from bionic_arm_transfer.settings.config import Config
from bionic_arm_transfer.settings.recording import RecordingSettings
from bionic_arm_transfer.workflows.angles import MocapJob

from .harness import Figure, data

WHOLE_ARMS = [
    ("vicon_box_lift.c3d", ""),
    ("comma_separated.trc", ""),
    ("qualisys_running.c3d", ""),
    ("motive_tennis_gaps.c3d", ""),
    ("motive_two_people.c3d", "Derrick"),
    ("motive_two_people.c3d", "Viktor"),
]


def elbow_errors(path: Path, subject: str) -> np.ndarray:
    """Return degrees for each frame that shows the three markers; NaN if it has no estimate."""
    job = MocapJob(Config(recording=RecordingSettings(subject=subject)))
    points = job.markers(path).points
    upper, lower = points[:, ELBOW] - points[:, SHOULDER], points[:, WRIST] - points[:, ELBOW]
    expected = np.arctan2(np.linalg.norm(np.cross(upper, lower), axis=1), (upper * lower).sum(1))
    elbow = job.angles(path).angles[:, JOINTS.index("elbow_flexion")]
    return np.degrees(abs(elbow - expected))[np.isfinite(expected)]


def measure() -> Iterator[Figure]:
    """Yield the figures."""
    for name, subject in WHOLE_ARMS:
        errors, what = elbow_errors(data("exports") / name, subject), f"{name} {subject}".strip()
        yield Figure(f"{what}: RMS", float(np.sqrt(np.nanmean(errors**2))), "deg", at_most=2)
        yield Figure(f"{what}: largest", float(np.nanmax(errors)), "deg")

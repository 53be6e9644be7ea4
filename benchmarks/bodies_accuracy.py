"""How well the arm is found in rigid bodies, on real people's motion.

The bodies are made from the recorded markers and given random origins and axes. They are fitted on
one trial of each everyday action, and scored on another against the markers themselves.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from bionic_arm_transfer.bodies import BodyTracker
from bionic_arm_transfer.names import ELBOW, PALM1, PALM3, SHOULDER, WRIST
from bionic_arm_transfer.recordings.markers import read_markers
from bionic_arm_transfer.samples import Floats
from bionic_arm_transfer.settings.mocap_source import BodySettings
from bionic_arm_transfer.settings.recording import RecordingSettings

from .harness import Figure, data

_ACTIONS = ("drink", "reach_forward", "reach_across", "comb")


def measure() -> Iterator[Figure]:
    """Fit each person, and compare the directions of upper arm and forearm."""
    people = sorted(data("arm_motion").glob("s[0-9]*"))
    errors = [found for seed, folder in enumerate(people) if (found := _errors(folder, seed))]
    yield Figure(f"people fitted, of {len(people)}", len(errors))
    for segment, degrees in zip(("upper arm", "forearm"), np.transpose(errors), strict=True):
        yield Figure(f"{segment}: RMS direction error, median person", np.median(degrees), "deg")
        yield Figure(f"{segment}: RMS direction error, worst person", degrees.max(), "deg")


def _errors(folder: Path, seed: int) -> list[float]:
    def read(path: Path) -> Floats:
        return read_markers(path, RecordingSettings(), "right").points.astype(float)

    fitting, scoring = (
        np.vstack([read(sorted(folder.glob(f"{action}*"))[trial]) for action in _ACTIONS])
        for trial in (0, 1)
    )
    pose = read(folder / "static.trc")
    # People stood elsewhere for the pose than for the trials.
    pose += fitting[:, SHOULDER].mean(axis=0) - pose[:, SHOULDER].mean(axis=0)
    markers = np.vstack([fitting, np.resize(pose, (150, *pose.shape[1:])), scoring])
    tracker = BodyTracker(BodySettings("upper_arm", "forearm", "hand"))
    poses = _bodies(markers, np.random.default_rng(seed))
    placed = np.array([tracker.step(0.01 * number, frame) for number, frame in enumerate(poses)])
    if not tracker.fit:
        return []
    true, found = (
        _unit(np.diff(points[-len(scoring) :, SHOULDER : WRIST + 1], axis=1))
        for points in (markers, placed)
    )
    angles = np.degrees(np.arccos(np.clip((true * found).sum(axis=-1), -1, 1)))
    return np.sqrt(np.nanmean(angles**2, axis=0)).tolist()


def _bodies(markers: Floats, random: np.random.Generator) -> Floats:
    shoulder, elbow, wrist = (markers[:, role] for role in (SHOULDER, ELBOW, WRIST))
    palm = markers[:, PALM1 : PALM3 + 1].mean(axis=1)
    across = markers[:, PALM1] - markers[:, PALM3]
    segments = (shoulder, elbow, wrist - elbow), (elbow, wrist, across), (wrist, palm, across)
    poses = []
    for start, end, side in segments:
        along = _unit(end - start)
        normal = _unit(np.cross(along, side))
        frame = Rotation.from_matrix(np.stack([along, normal, np.cross(along, normal)], axis=-1))
        origin = (start + end) / 2 + frame.apply(random.uniform(-0.05, 0.05, 3))
        turn = frame * Rotation.from_quat(random.normal(size=4))
        poses.append(np.hstack([origin, turn.as_quat()]))
    return np.stack(poses, axis=1)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)

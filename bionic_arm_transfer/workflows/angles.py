"""From a recording to joint angles."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np

from ..errors import InputError, naming
from ..mocap.calibration import Calibration, calibrate, calibrate_from_motion
from ..mocap.estimator import load_model
from ..mocap.pipeline import estimate_angles
from ..names import JOINTS
from ..recordings.markers import read_markers, stored_calibration
from ..recordings.table import write_table
from ..samples import AngleTrack, MarkerTrack, Progress, ignore_progress, stage
from ..settings.config import Config

_READING = 0.5  # Its share of the progress.


class MocapJob:
    """Turns recordings into angles, all with the same settings.

    Args:
        config: The settings; the defaults if left out.
        calibration: A recording of the calibration pose, or a saved calibration (``.json``).
            Without one, the settings' calibration file is used, or else a bag's own, or else
            the calibration is worked out from each recording's motion.
        notify: Takes a sentence for each thing that had to be assumed.
    """

    def __init__(
        self,
        config: Config | None = None,
        calibration: Path | str | None = None,
        notify: Callable[[str], None] = lambda sentence: None,
    ) -> None:
        self.config = config or Config()
        self.model = load_model(self.config.angles)
        self._calibration_path = calibration or self.config.angles.calibration
        self._notify = notify

    def markers(self, path: Path | str, progress: Progress = ignore_progress) -> MarkerTrack:
        """Read the markers of a capture file or a bag."""
        return read_markers(Path(path), self.config.recording, self.config.angles.side, progress)

    def calibration(self, path: Path | str, track: MarkerTrack) -> Calibration:
        """Return the calibration for the recording at ``path``, whose markers are ``track``."""
        if self._calibration_path:
            return self._given_calibration
        if stored := stored_calibration(Path(path), self.config.recording.topic):
            return self._told(path, lambda: Calibration.from_json(stored))
        side = self.config.angles.side
        self._notify(f"{path}: no calibration was given, so it is worked out from the motion.")
        return self._told(path, lambda: calibrate_from_motion(track, side))

    def estimate(
        self,
        track: MarkerTrack,
        calibration: Calibration,
        smooth: bool = False,
        progress: Progress = ignore_progress,
    ) -> AngleTrack:
        """Return the angles of markers that are already read."""
        config = self.config
        return estimate_angles(
            track, calibration, config.marker_filter, config.angles, self.model, smooth, progress
        )

    def angles(
        self, path: Path | str, smooth: bool = False, progress: Progress = ignore_progress
    ) -> AngleTrack:
        """Return a recording's angles: causal, as live, unless ``smooth``."""
        track = self.markers(path, stage(progress, 0, _READING))
        calibration = self.calibration(path, track)
        return self.estimate(track, calibration, smooth, stage(progress, _READING, 1))

    @cached_property
    def _given_calibration(self) -> Calibration:
        path, side = Path(self._calibration_path), self.config.angles.side
        if path.suffix.lower() != ".json":
            track = self.markers(path)
            return self._told(path, lambda: calibrate(track, side))
        calibration = Calibration.load(path)
        if calibration.side != side:
            raise InputError(
                f"{path} is for a {calibration.side} arm: add --side {calibration.side}."
            )
        return calibration

    def _told(self, path: Path | str, make: Callable[[], Calibration]) -> Calibration:
        with naming(path):
            calibration = make()
        for sentence in calibration.assumptions:
            self._notify(f"{path}: {sentence}")
        return calibration


def write_angles(path: Path, track: AngleTrack) -> None:
    """Write a CSV of time, the seven angles and the worst joint's quality."""
    rows = np.column_stack([track.times, track.angles, track.quality.min(axis=1)])
    write_table(path, ("time", *JOINTS, "quality"), rows)

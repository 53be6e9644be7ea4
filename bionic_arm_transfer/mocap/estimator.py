"""Filtered markers to joint angles, a frame at a time."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..files import shipped
from ..kernel import entry_point
from ..names import JOINTS, ROLES, SHOULDER, STERNUM, WRIST
from ..samples import (
    FILTERED_FIELDS,
    TRUSTED,
    AngleSample,
    AngleTrack,
    Floats,
    MarkerFrame,
    MarkerTrack,
)
from ..settings.angles import AnglesSettings
from . import tracker
from .blending import new_blend
from .body import new_body
from .calibration import Calibration, check_lengths
from .correction import FEATURE_COUNT
from .gaps import new_belief
from .geometry import new_approach
from .kalman import kernel_points
from .model import MocapModel
from .pose import SIZE
from .sight import new_sight
from .trunk import new_trunk

_METHODS = {"fused": tracker.FUSED, "geometric": tracker.GEOMETRIC, "forest": tracker.FOREST}
_LOG_WIDTHS = (1, len(JOINTS), SIZE, tracker.FOREST_INPUTS, FEATURE_COUNT)
_NO_LOG = np.empty((0, sum(_LOG_WIDTHS)))


class Log(NamedTuple):
    """What the estimator worked with, a row for each frame, for training."""

    hidden: np.ndarray  # A bit for each role.
    solved: Floats  # The angles before any correction.
    poses: Floats
    forest_inputs: Floats
    features: Floats


def load_model(settings: AnglesSettings) -> MocapModel | None:
    """Return the model that the settings name, or None if their method needs none."""
    if settings.method == "geometric":
        return None
    return MocapModel.load(
        Path(settings.model) if settings.model else shipped("models", "mocap.npz")
    )


class AngleEstimator:
    """Turns filtered markers into angles, velocities and qualities, by the chosen method."""

    def __init__(
        self, calibration: Calibration, settings: AnglesSettings, model: MocapModel | None
    ) -> None:
        if model is None and settings.method != "geometric":
            raise InputError(f"The method '{settings.method}' needs a model.")
        model, body = model or MocapModel.blank(), new_body(calibration)
        options = tracker.Options(
            _METHODS[settings.method],
            settings.convention == "paper",
            calibration.elbow_bend if settings.elbow_zero == "calibration" else 0.0,
            settings.velocity_smoothing,
        )
        self._memory = tracker.Memory(
            sight=new_sight(),
            trunk=new_trunk(calibration),
            belief=new_belief(body),
            approach=new_approach(),
            blend=new_blend(),
            joints=np.zeros((tracker.JOINT_ROWS, len(JOINTS))),
            markers=np.zeros(2, np.int64),
            clock=np.array([np.nan, 0.0]),
            features=np.zeros(FEATURE_COUNT),
            forest_inputs=np.zeros(tracker.FOREST_INPUTS),
        )
        self._parts = options, body, model.gaps, model.forest, self._memory
        nothing = np.empty(0), np.empty((0, 0, 0), np.float32), np.empty((0, 0, 0)), _NO_LOG
        self._kernel = entry_point(tracker.track_frames, *self._parts, *nothing)
        self._worn = [role for role in range(SHOULDER, len(ROLES)) if body.marker[role] == role]
        self._latest: tuple[Floats, Floats] | None = None

    def step(self, frame: MarkerFrame) -> AngleSample:
        """Estimate one frame, which has the columns ``FILTERED_FIELDS``."""
        out = self._track(np.array([frame.time], float), frame.points[None], _NO_LOG)[0]
        return AngleSample(frame.time, out[0], out[1], out[2])

    def run(self, track: MarkerTrack) -> AngleTrack:
        """Estimate the next frames as ``step`` would."""
        out = self._track(np.require(track.times, float, ["C", "W"]), track.points, _NO_LOG)
        return AngleTrack(track.times, out[:, 0], out[:, 1], out[:, 2])

    def log(self, track: MarkerTrack) -> Log:
        """Estimate the next frames, and return the workings instead of the result."""
        log = np.empty((len(track.times), sum(_LOG_WIDTHS)))
        self._track(np.require(track.times, float, ["C", "W"]), track.points, log)
        hidden, *rest = np.split(log, np.cumsum(_LOG_WIDTHS[:-1]), axis=1)
        return Log(hidden[:, 0].astype(int), *rest)

    @property
    def points(self) -> Floats:
        """The latest markers in the room, (roles, 3), with hidden ones as reconstructed."""
        return self._memory.sight.room.copy()

    @property
    def status(self) -> str:
        """A sentence on the latest frame."""
        if self._latest is None:
            return "waiting for markers"
        frame, quality = self._latest
        misfits, unseen = self._memory.markers[tracker.MISFITS], self._memory.sight.unseen
        try:
            lengths = np.linalg.norm(np.diff(frame[SHOULDER : WRIST + 1, :3], axis=0), axis=1)
            if misfits and np.isfinite(lengths).all():
                check_lengths(*lengths.tolist())
        except InputError as error:
            return str(error)
        parts = [
            f"{ROLES[role]} does not fit the calibration"
            if misfits >> role & 1
            else f"{ROLES[role]} hidden for {unseen[role]:.1f} s"
            for role in self._worn
            if unseen[role] > 0
            and (role < STERNUM or np.isfinite(self._memory.trunk.places[role, 0]))
        ]
        if quality.min() < TRUSTED:
            parts.append(
                f"{JOINTS[quality.argmin()]} cannot be trusted" if quality.any() else "arm lost"
            )
        return "; ".join(parts) or "following all markers"

    def _track(self, times: Floats, points: np.ndarray, log: Floats) -> Floats:
        frames = kernel_points(points, len(times), len(FILTERED_FIELDS))
        out = np.empty((len(times), 3, len(JOINTS)))
        self._kernel(*self._parts, times, frames, out, log)
        if len(times):
            self._latest = frames[-1], out[-1, 2]
        return out

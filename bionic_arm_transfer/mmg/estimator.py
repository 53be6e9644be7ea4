"""Blocks of accelerations to estimates, velocities and a quality, for the node and for files."""

from pathlib import Path

import numpy as np

from ..errors import InputError
from ..files import shipped
from ..names import JOINTS
from ..samples import TRUSTED, AngleTrack, Progress, Signals, ignore_progress
from ..settings.mmg_angles import MmgAnglesSettings
from .envelopes import Envelopes
from .features import SETTLING, Features, chunks
from .model import MmgModel

DEMO_MODEL = shipped("models", "mmg_demo.npz")

# Two low-passes of a steady motion differ by its speed times the difference of their delays. Hz.
_VELOCITY_CUTOFFS = (4.0, 2.0)
# The latest time that a ROS stamp can hold, s.
_LATEST = 2.0**31


class MmgEstimator:
    """Runs a model on a stream.

    Attributes:
        features: The features of the last block that ended a hop, or None.
    """

    def __init__(self, model: MmgModel) -> None:
        self.model = model
        self.features: Features | None = None
        self._stream = model.recipe.stream()
        self._smoothers = Envelopes(len(model.targets), _VELOCITY_CUTOFFS, 1, self._stream.hop_rate)
        self._delay_between = float(np.ptp(self._smoothers.delays))
        self._ceiling = model.validation_r2.clip(0.0, 1.0)

    def step(self, block: Signals) -> AngleTrack:
        """Return a row for each hop that the block ends; where the input is lost, NaN at quality 0.

        Raises:
            InputError: The block lacks channels of the model, or times.
        """
        if not (np.abs(block.times) < _LATEST).all():
            raise InputError("The samples' times are missing, or are not in seconds.")
        columns = self.model.recipe.columns(block.channels)
        rows = self._stream.step(block.times, block.values[:, columns])
        if not len(rows.times):
            nothing = np.empty((0, len(self.model.targets)))
            return AngleTrack(rows.times, nothing, nothing, nothing)
        self.features = rows
        estimates = self.model.predict(rows)
        smooth = self._smoothers.step(estimates, self._stream.hops_in(rows.ages))
        velocities = (smooth[:, 0] - smooth[:, 1]) / self._delay_between
        # fmin ignores the NaN of lost rows, whose age is zero.
        quality = np.fmin(TRUSTED * rows.ages / SETTLING, self.model.familiarity.quality(rows))
        return AngleTrack(
            rows.times, estimates, velocities, np.minimum(quality[:, None], self._ceiling)
        )

    @property
    def doubt(self) -> str:
        """Why the latest estimate is not trusted, or nothing if it is."""
        if problem := self._stream.watch.problem:
            return f"Input lost: {problem}."
        if self.features is None or self.features.ages[-1] < SETTLING:
            return "The filters are settling."
        latest, familiarity = self.features.rows(slice(-1, None)), self.model.familiarity
        if familiarity.quality(latest)[0] < TRUSTED:
            posture, vibration = familiarity.strangeness(latest)
            channel = self.model.recipe.channels[vibration.argmax()]
            what = "The posture" if posture[0] > vibration.max() else f"The vibration of {channel}"
            return f"{what} is unlike any in training. If the sensors were moved, update the model."
        if self._ceiling.min() < TRUSTED:
            worst = self.model.targets[self._ceiling.argmin()]
            return f"The model estimates {worst} too poorly to be trusted; train it again."
        return ""


def estimate(model: MmgModel, signals: Signals, progress: Progress = ignore_progress) -> AngleTrack:
    """Return what the node would give for a whole recording."""
    estimator = MmgEstimator(model)
    pieces = [
        estimator.step(Signals(signals.times[part], signals.values[part], signals.channels))
        for part in chunks(len(signals.times), progress)
    ]
    return AngleTrack(*map(np.concatenate, zip(*pieces, strict=True)))


def load_model(settings: MmgAnglesSettings) -> MmgModel | None:
    """Return the model that is to drive an arm, or None if the settings name none.

    Raises:
        InputError: The file is not a model of joint angles for these sensors.
    """
    if not (settings.model or settings.simulated):
        return None
    path = Path(settings.model).expanduser() if settings.model else DEMO_MODEL
    model = MmgModel.load(path)
    if model.simulated and not settings.simulated:
        raise InputError(
            f"{path} was trained on simulated data and is refused for real sensors. "
            "Train a model on them with `bionic-arm train mmg`."
        )
    if others := [name for name in model.targets if name not in JOINTS]:
        raise InputError(
            f"{path} estimates {', '.join(others)}, and only joints can drive an arm: "
            f"{', '.join(JOINTS)}."
        )
    return model

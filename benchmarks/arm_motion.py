"""The real right-arm trials, for the benchmarks that score angles on them."""

from collections.abc import Iterable

import numpy as np

from bionic_arm_transfer.mocap.estimator import load_model
from bionic_arm_transfer.mocap.model import MocapModel
from bionic_arm_transfer.mocap.pipeline import estimate_angles
from bionic_arm_transfer.mocap.training import Trial
from bionic_arm_transfer.names import STERNUM
from bionic_arm_transfer.samples import AngleTrack
from bionic_arm_transfer.settings.angles import AnglesSettings
from bionic_arm_transfer.settings.config import Config
from bionic_arm_transfer.settings.marker_filter import MarkerFilterSettings
from bionic_arm_transfer.workflows.trials import read_trials

from .harness import data


def real_trials() -> list[Trial]:
    """Return all 240 trials, each calibrated by its person's static recording."""
    return [
        Trial(found.track, found.calibration, found.path.parent.name, found.path.stem)
        for found in read_trials([data("arm_motion")], Config())
    ]


def seven_markers(trials: Iterable[Trial]) -> list[Trial]:
    """Return the trials with only the paper's markers."""
    kept = []
    for trial in trials:
        points = trial.track.points.copy()
        points[:, STERNUM:] = np.nan
        kept.append(trial._replace(track=trial.track._replace(points=points)))
    return kept


def angles_of(trial: Trial, method: str = "fused", model: MocapModel | None = None) -> AngleTrack:
    """Return a trial's causal angles with the default settings, by default by the shipped model."""
    settings = AnglesSettings(method=method)
    model = model or load_model(settings)
    return estimate_angles(trial.track, trial.calibration, MarkerFilterSettings(), settings, model)

"""Training examples from trials: their poses, and the errors left in gaps made on purpose."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..names import ELBOW, PALM1, PALM2, PALM3, SHOULDER, STERNUM, WRIST
from ..samples import Floats, MarkerTrack
from ..settings.angles import AnglesSettings
from ..settings.marker_filter import MarkerFilterSettings
from .body import new_body
from .calibration import Calibration
from .correction import CASES
from .estimator import AngleEstimator, Log
from .gaps import CHANGE_TIME, Habits
from .kalman import MEASURED, MarkerFilter
from .model import MocapModel
from .pose import ANGLES, LENGTHS, PLACE, SIZE, measure_pose
from .sight import is_lost

# Which markers a gap hides, and how often; the rest of the time they are drawn one by one.
_GAPS: dict[tuple[int, ...], float] = {
    (PALM1, PALM2, PALM3): 0.36,
    (ELBOW,): 0.14,
    (WRIST,): 0.1,
    (SHOULDER,): 0.05,
    **dict.fromkeys([(PALM1,), (PALM2,), (PALM3,)], 0.025),
}
_GAP_SECONDS = {0.65: 0.86, 2.1: 0.11, 4.0: 0.03}
_SECONDS_PER_ROW = 0.09
_TEMPO_SPREAD = 0.3
_SHRINKAGE = 0.02
# Keeps a covariance positive for what never varied in training: rad or m, and per second.
_LEAST_SPREAD = np.where(np.arange(SIZE) < ANGLES, 0.05, 0.001)


class Trial(NamedTuple):
    """A recording with its calibration, whose arm it shows, and what it is called."""

    track: MarkerTrack
    calibration: Calibration
    person: str
    name: str


class Take(NamedTuple):
    """A trial's filtered markers, the estimator's log of them, and which frames are whole."""

    trial: Trial
    filtered: MarkerTrack
    truth: Log
    whole: NDArray[np.bool_]


class GapRows(NamedTuple):
    """Frames in gaps: the hidden markers' bits, features, errors in rad, and take of each."""

    hidden: NDArray[np.int64]
    features: Floats
    errors: Floats
    take: NDArray[np.intp]


def prepare(trial: Trial, with_trunk: bool) -> Take:
    """Filter a trial and measure its poses, with or without its trunk markers."""
    filtered = MarkerFilter(MarkerFilterSettings()).run(trial.track)
    if not with_trunk:
        filtered.points[:, STERNUM:] = np.nan
    log = AngleEstimator(trial.calibration, AnglesSettings(method="geometric"), None).log(filtered)
    truth = log._replace(
        features=np.empty(0),
        **{name: getattr(log, name).copy() for name in ("solved", "poses", "forest_inputs")},
    )
    return Take(trial, filtered, truth, (log.hidden == 0) & np.isfinite(log.solved).all(axis=1))


def learn_habits(takes: Sequence[Take]) -> Habits:
    """Return the mean pose, the spread of poses, and the spread of their rates of change."""
    poses, rates = [], []
    for take in takes:
        times, seen = take.filtered.times[take.whole], take.truth.poses[take.whole]
        calibrated = np.zeros(seen.shape[1])
        measure_pose(new_body(take.trial.calibration).places, np.zeros(ANGLES), calibrated)
        poses.append(seen - calibrated)
        later = np.searchsorted(times, times + CHANGE_TIME).clip(max=len(times) - 1)
        spans = times[later] - times
        usable = (spans >= CHANGE_TIME) & (spans < 2 * CHANGE_TIME)
        rates.append((seen[later] - seen)[usable] / spans[usable, None])
    pose, rate = np.concatenate(poses), np.concatenate(rates)
    if not len(rate):
        raise InputError(f"No trial shows the whole arm for as long as {CHANGE_TIME} s.")
    # The shoulder may be anywhere, so it is left out here and given a metre of its own.
    pose[:, PLACE:LENGTHS] = 0.0
    mean = pose.mean(axis=0)
    mean[ANGLES:] = 0.0
    pose_spread = _spread(pose - mean)
    pose_spread[PLACE:LENGTHS, PLACE:LENGTHS] = np.eye(3)
    return Habits(mean, pose_spread, _spread(rate))


def gap_rows(takes: Sequence[Take], habits: Habits, rows: int, seed: int) -> GapRows:
    """Replay the takes at varied tempos with random gaps, until there are about ``rows`` rows."""
    random, model = np.random.default_rng(seed), MocapModel.blank(habits)
    parts: list[tuple[np.ndarray, ...]] = []
    lost, count = np.array([is_lost(hidden) for hidden in range(CASES)]), 0
    while count < rows:
        for index in random.permutation(len(takes)):
            trial, filtered, truth, whole = takes[index]
            times = filtered.times * np.exp(random.uniform(-_TEMPO_SPREAD, _TEMPO_SPREAD))
            points = filtered.points.copy()
            points[_random_gaps(times - times[0], points.shape[1], random), MEASURED] = 0.0
            estimator = AngleEstimator(trial.calibration, AnglesSettings(), model)
            log = estimator.log(MarkerTrack(times, points))
            chosen = whole & (log.hidden > 0) & ~lost[log.hidden]
            chosen &= np.isfinite(log.features).all(axis=1) & np.isfinite(log.solved).all(axis=1)
            chosen &= random.random(len(times)) < np.gradient(times) / _SECONDS_PER_ROW
            errors = (truth.solved - log.solved)[chosen]
            parts.append(
                (log.hidden[chosen], log.features[chosen], errors, np.full(len(errors), index))
            )
            count += len(errors)
            if count >= rows:
                break
        if len(parts) > 20 * len(takes) and not count:
            raise InputError("The trials are too short to learn from.")
    return GapRows(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def _spread(rows: Floats) -> Floats:
    spread = rows.T @ rows / len(rows)
    diagonal = _SHRINKAGE * np.diag(spread) + _LEAST_SPREAD**2
    return (1 - _SHRINKAGE) * (spread + spread.T) / 2 + np.diag(diagonal)


def _random_gaps(times: Floats, roles: int, random: np.random.Generator) -> NDArray[np.bool_]:
    """Return which markers to hide in each frame, (n, roles)."""
    hidden = np.zeros((len(times), roles), bool)
    cases, chances = [*_GAPS, ()], [*_GAPS.values(), 1 - sum(_GAPS.values())]
    start = random.uniform(-0.02, 0.7)
    while start < times[-1]:
        seconds = random.choice(list(_GAP_SECONDS), p=list(_GAP_SECONDS.values()))
        markers, stagger = cases[random.choice(len(cases), p=chances)], 0.0
        if not markers:
            count, stagger = random.choice([2, 2, 2, 3, 3, 4, 5]), random.choice([0.0, 0.3])
            markers = random.choice(np.arange(SHOULDER, PALM3 + 1), count, replace=False)
        for marker in markers:
            late, early = random.uniform(0, stagger * seconds, 2)
            hidden[(times >= start + late) & (times < start + seconds - early), marker] = True
        start += seconds + random.uniform(0.1, 0.6)
    return hidden

"""Training a mocap model. Every score is on people, or else trials, that were left out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..learning.forest import predict
from ..learning.forest_tuning import Optimiser, TunedForest, tune_forest
from ..learning.pso import maximise
from ..samples import Floats, Progress, ignore_progress, stage
from ..settings.swarm import SwarmSettings
from . import correction
from .correction import CASES, TOLERANCE, GapModel
from .examples import GapRows, Take, Trial, gap_rows, learn_habits, prepare
from .geometry import PRONATION
from .model import MocapModel
from .network import MEMBERS, Committee, fit_committee
from .pose import ANGLES

__all__ = ["Trial", "train", "train_paper_forest"]

# With the committee's 0.4 MB, a model stays under 5 MB.
_FOREST_BYTES = {"forest": 1.6e6, "error": 1.6e6, "risk": 1.2e6}
_MOST_GAP_ROWS, _GAP_ROWS_PER_FRAME = 200_000, 2
_LARGEST_ERROR = 3.0  # Uncertainties; beyond it, an error only teaches a forest noise.
# The share of trusted frames that may be off by more than the tolerance, for each set of hidden
# markers. It is below the 1 % that is promised, to leave room for people unlike these.
_ALLOWED_MISSES = 0.005
_COMMON_SHARE, _LATE = 0.015, 0.6
_RISKS = np.arange(6, 21) / 100
_LARGEST_MISS = 1.5  # Tolerances.


def train(
    trials: Sequence[Trial], swarm: SwarmSettings, progress: Progress = ignore_progress
) -> MocapModel:
    """Learn the paper's forest and all that ``fused`` needs. The same seed gives the same model.

    Raises:
        InputError: Fewer than two trials show the whole arm and hand.
    """
    takes, groups = _takes(trials)
    paper = _tune_paper_forest(takes, groups, swarm, stage(progress, 0.02, 0.2), maximise)
    habits = learn_habits(takes)
    wanted = _GAP_ROWS_PER_FRAME * sum(int(take.whole.sum()) for take in takes)
    rows = gap_rows(takes, habits, min(wanted, _MOST_GAP_ROWS), swarm.seed)
    row_groups = groups[rows.take]
    progress(0.3)

    def tune(name: str, features: Floats, targets: Floats, report: Progress) -> TunedForest:
        # Random splits spare the search for the best, which would mostly fit these targets' noise.
        size = _FOREST_BYTES[name]
        return tune_forest(features, targets, row_groups, swarm, size, report, splitter="random")

    uncertainty = rows.features[:, correction.UNCERTAINTY_AT :][:, :ANGLES]
    targets = np.clip(rows.errors / uncertainty, -_LARGEST_ERROR, _LARGEST_ERROR)
    error = tune("error", rows.features, targets, stage(progress, 0.3, 0.65))
    corrections = predict(error.held_out, rows.features)[0]
    committee, votes = _fit_hand(rows, targets, row_groups, swarm.seed)
    risk_features = np.empty((len(targets), correction.RISK_FEATURE_COUNT))
    for row in zip(
        rows.hidden.tolist(), rows.features, votes, corrections, risk_features, strict=True
    ):
        correction.combine(*row)
    left = np.abs(rows.errors - corrections)
    progress(0.8)

    # Unlike the few misses, the squares of all errors say in every row how hard its case is.
    squares = np.square(np.minimum(left / TOLERANCE, _LARGEST_MISS))
    risk = tune("risk", risk_features, squares, stage(progress, 0.8, 1))
    worst_risk = predict(risk.held_out, risk_features)[0].max(axis=1)
    missed = left.max(axis=1) > TOLERANCE
    trusted_risks = _trusted_risks(worst_risk, missed, rows, risk.validation)

    checked, trusted = risk.validation, risk.validation & (worst_risk <= trusted_risks[rows.hidden])
    tuned = {"forest": paper, "error": error, "risk": risk}
    description: dict[str, Any] = {
        "trials": [take.trial.name for take in takes],
        "seed": swarm.seed,
        "hyperparameters": {name: forest.hyperparameters for name, forest in tuned.items()},
        "scores": {
            "validation_r2": paper.validation_r2,
            "gap_rms_deg": float(np.degrees(np.sqrt(np.square(left[checked]).mean()))),
            "gap_frames_trusted": float(trusted.sum() / checked.sum()),
            "trusted_within_10_deg": float(1 - missed[trusted].sum() / max(trusted.sum(), 1)),
        },
    }
    gaps = GapModel(habits, error.forest, committee, risk.forest, trusted_risks)
    return MocapModel(gaps, paper.forest, description)


def train_paper_forest(
    trials: Sequence[Trial],
    swarm: SwarmSettings,
    progress: Progress = ignore_progress,
    optimiser: Optimiser = maximise,
) -> MocapModel:
    """Return a model with only the paper's forest, as tuned by ``optimiser``."""
    tuned = _tune_paper_forest(*_takes(trials), swarm, progress, optimiser)
    description = {
        "hyperparameters": {"forest": tuned.hyperparameters},
        "scores": {"validation_r2": tuned.validation_r2},
    }
    return MocapModel(MocapModel.blank().gaps, tuned.forest, description)


def _takes(trials: Sequence[Trial]) -> tuple[list[Take], NDArray[np.intp]]:
    """Return the trials that show the whole arm, each with its group: its person, or itself."""
    # People are followed both with and without trunk markers, so the trials take turns.
    takes = [prepare(trial, with_trunk=index % 2 == 0) for index, trial in enumerate(trials)]
    takes = [take for take in takes if take.whole.sum() > 1]
    if len(takes) < 2:
        raise InputError(
            f"Training needs at least two trials that show shoulder, elbow, wrist and palm "
            f"markers together; {len(takes)} of the {len(trials)} given do."
        )
    people, groups = np.unique([take.trial.person for take in takes], return_inverse=True)
    return takes, groups if len(people) > 1 else np.arange(len(takes))


def _tune_paper_forest(
    takes: Sequence[Take],
    groups: NDArray[np.intp],
    swarm: SwarmSettings,
    progress: Progress,
    optimiser: Optimiser,
) -> TunedForest:
    inputs = np.concatenate([take.truth.forest_inputs[take.whole] for take in takes])
    angles = np.concatenate([take.truth.solved[take.whole] for take in takes])
    rows = np.repeat(groups, [take.whole.sum() for take in takes])
    return tune_forest(inputs, angles, rows, swarm, _FOREST_BYTES["forest"], progress, optimiser)


def _fit_hand(
    rows: GapRows, targets: Floats, groups: NDArray[np.intp], seed: int
) -> tuple[Committee, Floats]:
    """Return the committee, and its votes on rows whose group it has not seen."""
    ages = rows.features[:, correction.AGE_AT].tolist()
    say = np.array(list(map(correction.committee_say, rows.hidden.tolist(), ages)))
    votes, asked = np.zeros((len(say), correction.HAND_ANGLES)), say > 0
    if not asked.any():
        return MocapModel.blank().gaps.committee, votes
    # Errors count in radians, but the most uncertain rows, which are never trusted, do not rule.
    uncertainty = rows.features[asked, correction.UNCERTAINTY_AT + PRONATION]
    weights = say[asked] * np.square(np.minimum(uncertainty, np.median(uncertainty)))
    committee, votes[asked] = fit_committee(
        rows.features[asked], targets[asked, PRONATION:], weights, groups[asked] % MEMBERS, seed
    )
    return committee, votes


def _trusted_risks(
    risk: Floats, missed: NDArray[np.bool_], rows: GapRows, checked: NDArray[np.bool_]
) -> Floats:
    """Return for each set of hidden markers the highest risk that keeps its misses rare.

    They must be rare over all rows, over those left out of training, and late in long gaps. Sets
    with few rows share one limit.
    """
    late = rows.features[:, correction.AGE_AT] > _LATE
    common = np.bincount(rows.hidden, minlength=CASES) >= _COMMON_SHARE * len(risk)
    limits = np.empty(CASES)
    for cases in (~common, *np.eye(CASES, dtype=bool)[common]):
        for limit in _RISKS[::-1]:
            trusted = cases[rows.hidden] & (risk <= limit)
            parts = [missed[trusted & part] for part in (True, checked, late)]
            if all(part.sum() <= _ALLOWED_MISSES * len(part) + 1 for part in parts):
                break
        limits[cases] = limit
    return limits

"""SMA tuning beside mealpy's SMA over a plain NumPy BLS: same space, folds, cost and evaluations.

mealpy pins an old NumPy; install it with ``pip install --no-deps mealpy``.
"""

import time
from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from bionic_arm_transfer.learning.bls_folds import Fold
from bionic_arm_transfer.learning.bls_tuning import SearchSpace, search_cost, tune_bls
from bionic_arm_transfer.mmg.examples import join_examples
from bionic_arm_transfer.mmg.training import r_squared, validation_folds
from bionic_arm_transfer.samples import Floats
from bionic_arm_transfer.settings.mmg_training import MmgTrainingSettings
from bionic_arm_transfer.workflows.mmg_demo import RECIPE

from .harness import Figure, peer
from .mmg_simulated_accuracy import trial


def _plain_validation(
    space: SearchSpace, position: Floats, inputs: Floats, labels: Floats, folds: list[Fold]
) -> Floats:
    """Build the candidate's nodes, and fit and score it on each fold."""
    network, ridge = space.candidate(position)
    nodes, estimates = network.nodes(inputs), np.empty_like(labels)
    for fold in folds:
        known = nodes[~fold.withheld]
        matrix = known.T @ known + np.diag(len(known) * ridge)
        weights = np.linalg.solve(matrix, known.T @ labels[~fold.withheld])
        estimates[fold.scored] = nodes[fold.scored] @ weights
    return r_squared(labels, estimates)


def measure() -> Iterator[Figure]:
    """Tune on four simulated trials with the default budget, on one thread."""
    mealpy, settings = peer("mealpy"), MmgTrainingSettings()
    examples = join_examples([trial(RECIPE, 1, number) for number in range(1, 5)])
    groups, labels, folds = examples.features.groups(), examples.labels, validation_folds(examples)
    with threadpool_limits(1):
        start = time.perf_counter()
        ours = tune_bls(groups, labels, folds, settings.population, settings.iterations)
        middle = time.perf_counter()
        space, inputs = SearchSpace(groups, seed=0), np.hstack(groups)
        problem = {
            "obj_func": lambda at: search_cost(
                at, _plain_validation(space, at, inputs, labels, folds)
            ),
            "bounds": mealpy.FloatVar(space.lower, space.upper),
            "log_to": None,
        }
        # mealpy evaluates its first population before its first round.
        search = mealpy.SMA.OriginalSMA(settings.iterations - 1, settings.population)
        best = search.solve(problem, seed=0).solution
        end = time.perf_counter()
    theirs = _plain_validation(space, best, inputs, labels, folds).mean()
    evaluations = settings.population * settings.iterations
    yield Figure(f"{evaluations} evaluations on {len(labels)} rows", middle - start, "s")
    yield Figure("faster than mealpy", (end - middle) / (middle - start), "x", at_least=5)
    yield Figure("validation R2, mealpy", theirs)
    yield Figure(
        "validation R2, ours", ours.validation_r2.mean(), at_least=round(theirs - 0.003, 4)
    )

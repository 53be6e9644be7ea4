"""A genetic algorithm that can take the swarm's place, as the paper's comparison asks."""

from collections.abc import Callable, Sequence

import numpy as np

from bionic_arm_transfer.learning.pso import Optimum
from bionic_arm_transfer.samples import Floats
from bionic_arm_transfer.settings.swarm import SwarmSettings

# The share of genes that mutate, and by what share of their range.
_MUTATED, _MUTATION = 0.2, 0.1


def evolve(
    fitness: Callable[[Floats], Sequence[float]],
    bounds: Sequence[tuple[float, float]],
    swarm: SwarmSettings,
) -> Optimum:
    """Maximise by tournaments of two, blending and mutation, with the swarm's size and stop."""
    random = np.random.default_rng(swarm.seed)
    low, high = np.array(bounds, dtype=float).T
    genes = random.uniform(low, high, (swarm.particles, len(bounds)))
    history = [-np.inf]
    for _ in range(swarm.iterations):
        scores = np.array(fitness(genes))
        best = genes[scores.argmax()]
        history.append(float(scores.max()))
        if history[-1] - history[-2] < swarm.tolerance:
            break
        one, other = random.integers(len(genes), size=(2, 2, len(genes)))
        mothers, fathers = genes[np.where(scores[one] >= scores[other], one, other)]
        genes = mothers + random.uniform(-0.25, 1.25, genes.shape) * (fathers - mothers)
        mutations = random.normal(0, _MUTATION * (high - low), genes.shape)
        genes = np.clip(genes + mutations * (random.random(genes.shape) < _MUTATED), low, high)
        genes[0] = best
    return Optimum(best, history[1:])

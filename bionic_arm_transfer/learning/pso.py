"""Particle swarm optimisation, as in Algorithm 1 of the mocap paper."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..samples import Floats
from ..settings.swarm import SwarmSettings


class Optimum(NamedTuple):
    """The best position found, and the best fitness after each round."""

    position: Floats
    history: list[float]


def maximise(
    fitness: Callable[[Floats], Sequence[float]],
    bounds: Sequence[tuple[float, float]],
    swarm: SwarmSettings,
) -> Optimum:
    """Search for the position of the highest fitness.

    Each round moves every particle by equation 16, and clamps it to the bounds:
    ``v = inertia v + cognitive r1 (own best - x) + social r2 (swarm's best - x)``.

    Args:
        fitness: Scores a whole round, (particles, dimensions), so that it can share out the work.
        bounds: The lowest and highest value of each dimension.
        swarm: The coefficients, the stopping rule and the seed.
    """
    random = np.random.default_rng(swarm.seed)
    low, high = np.array(bounds, dtype=float).T
    positions = random.uniform(low, high, (swarm.particles, len(bounds)))
    velocities = np.zeros_like(positions)
    own_best, own_fitness = positions.copy(), np.full(swarm.particles, -np.inf)
    history = [-np.inf]
    for _ in range(swarm.iterations):
        scores = np.array(fitness(positions))
        better = scores > own_fitness
        own_best[better], own_fitness[better] = positions[better], scores[better]
        best = own_best[own_fitness.argmax()]
        history.append(float(own_fitness.max()))
        if history[-1] - history[-2] < swarm.tolerance:
            break
        r1, r2 = random.random((2, *positions.shape))
        velocities = (
            swarm.inertia * velocities
            + swarm.cognitive * r1 * (own_best - positions)
            + swarm.social * r2 * (best - positions)
        )
        positions = np.clip(positions + velocities, low, high)
    return Optimum(best, history[1:])

"""The slime mould algorithm of Li, Chen, Wang, Heidari and Mirjalili (2020).

Each round ranks the moulds by cost S, weighs them (their equation 2.5) and moves them (2.7):

    W = 1 +- r log10((best S - S) / (best S - worst S) + 1)     + for the better half
    X <- anywhere within the bounds                             with chance z
    X <- X_best + vb (W X_A - X_B)                              where r < tanh|S - least S ever|
    X <- vc X                                                   elsewhere

A and B are random moulds and r is uniform in 0 to 1. vb is uniform within +-artanh(1 - t / T),
and vc within +-(1 - t / T), in round t of T.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..samples import Floats, Progress, ignore_progress

_RESTART_CHANCE = 0.03


class Optimum(NamedTuple):
    """The best position found, its cost, and the least cost after each round."""

    position: Floats
    cost: float
    history: list[float]


def minimise(
    cost: Callable[[Floats], float],
    lower: Floats,
    upper: Floats,
    population: int,
    iterations: int,
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> Optimum:
    """Search a box with ``population * iterations`` evaluations of a finite ``cost``.

    The third rule draws moulds to the origin, so put the origin at the best guess. The second
    rule applies where costs differ by about one or more, so scale the cost accordingly.
    """
    random = np.random.default_rng(seed)
    positions = random.uniform(lower, upper, (population, len(lower)))
    best, least, history = positions[0], np.inf, []
    for done in range(1, iterations + 1):
        costs = np.array([cost(position) for position in positions])
        if costs.min() < least:
            best, least = positions[costs.argmin()], float(costs.min())
        history.append(least)
        moved = _move(positions, costs, best, least, 1 - done / iterations, random)
        restarts = random.random((population, 1)) < _RESTART_CHANCE
        anywhere = random.uniform(lower, upper, positions.shape)
        positions = np.where(restarts, anywhere, moved.clip(lower, upper))
        progress(done / iterations)
    return Optimum(best, least, history)


def _move(
    positions: Floats,
    costs: Floats,
    best: Floats,
    least: float,
    remaining: float,
    random: np.random.Generator,
) -> Floats:
    shape = population, dimensions = positions.shape
    smell = np.log10((costs - costs.min()) / (np.ptp(costs) or 1.0) + 1)
    better_half = costs.argsort().argsort() < population / 2
    weights = 1 + np.where(better_half, smell, -smell)[:, None] * random.random(shape)

    first, second = positions[random.integers(population, size=(2, *shape)), np.arange(dimensions)]
    reach = np.arctanh(remaining) * random.uniform(-1, 1, shape)
    approaching = best + reach * (weights * first - second)
    contracting = remaining * random.uniform(-1, 1, shape) * positions
    return np.where(
        random.random(shape) < np.tanh(costs - least)[:, None], approaching, contracting
    )

import numpy as np
import pytest

from bionic_arm_transfer.learning.sma import minimise

LOWER, UPPER = np.full(4, -10.0), np.full(4, 10.0)


@pytest.mark.parametrize("seed", range(3))
def test_a_minimum_away_from_the_origin_is_found(seed):
    centre = np.array([3.0, -7.0, 5.0, 1.0])
    best = minimise(lambda at: ((at - centre) ** 2).sum(), LOWER, UPPER, 20, 100, seed)
    assert best.position == pytest.approx(centre, abs=0.1)


def test_it_escapes_the_local_minima_of_rastrigins_function():
    def rastrigin(at):
        return (at**2 - 10 * np.cos(2 * np.pi * at) + 10).sum()

    assert minimise(rastrigin, LOWER, UPPER, 20, 60).cost < 0.01


def test_it_keeps_to_its_bounds_and_budget_and_returns_the_best_seen():
    seen, done = [], []
    best = minimise(lambda at: seen.append(at) or at.sum(), LOWER, UPPER, 6, 5, 0, done.append)
    assert len(seen) == 30
    assert np.abs(seen).max() <= 10
    assert best.cost == best.position.sum() == min(map(np.sum, seen))
    assert done == [0.2, 0.4, 0.6, 0.8, 1.0]


def test_a_flat_cost_does_no_harm():
    assert np.isfinite(minimise(lambda at: 1.0 + 0 * at[0], LOWER, UPPER, 4, 3).cost)

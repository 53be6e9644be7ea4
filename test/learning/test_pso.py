import numpy as np
import pytest

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.learning.pso import maximise
from bionic_arm_transfer.settings.swarm import SwarmSettings

BOUNDS = [(-5, 5), (0, 1)]


def test_the_defaults_are_the_papers():
    swarm = SwarmSettings()
    assert (swarm.particles, swarm.iterations, swarm.tolerance) == (50, 150, 0.005)
    assert (swarm.inertia, swarm.cognitive, swarm.social) == (0.7, 2.05, 2.05)
    assert (swarm.trees, swarm.depth, swarm.features) == ((50, 200), (5, 30), (0.2, 0.8))


def test_it_finds_the_best_point_within_the_bounds():
    def fitness(positions):
        assert ((positions >= [-5, 0]) & (positions <= [5, 1])).all()
        return -np.square(positions - [1.5, 3.0]).sum(axis=1)

    optimum = maximise(fitness, BOUNDS, SwarmSettings(tolerance=0))
    np.testing.assert_allclose(optimum.position, [1.5, 1.0], atol=0.01)
    assert len(optimum.history) == 150
    assert optimum.history == sorted(optimum.history)


def test_it_stops_after_the_first_round_that_gains_too_little():
    rounds = iter([0.5, 0.6, 0.604, 0.9])
    optimum = maximise(lambda at: [next(rounds)] * len(at), BOUNDS, SwarmSettings())
    assert optimum.history == [0.5, 0.6, 0.604]


def test_bounds_the_wrong_way_round_are_refused():
    with pytest.raises(InputError, match="depth: the lower bound 9"):
        SwarmSettings(depth=(9, 3))

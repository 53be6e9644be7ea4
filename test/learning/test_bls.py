import numpy as np
import pytest
from sklearn.linear_model import Ridge

from bionic_arm_transfer.learning import bls

RANDOM = np.random.default_rng(0)
INPUTS = RANDOM.standard_normal((300, 5))
TARGETS = np.column_stack([np.sin(INPUTS[:, 0]) + INPUTS[:, 1], INPUTS[:, 2] ** 2])
ENHANCERS = bls.draw_enhancers(np.ones(4), np.full((4, 30), True), RANDOM)
NETWORK = bls.Network(np.zeros(5), RANDOM.standard_normal((5, 4)), *ENHANCERS)
RIDGE = np.append(0.0, np.full(34, 1e-3))


def test_the_solve_is_scikit_learns_ridge():
    nodes = NETWORK.nodes(INPUTS)[:, 1:]
    expected = Ridge(alpha=1e-3 * 300).fit(nodes, TARGETS).predict(nodes)
    assert bls.fit(NETWORK, RIDGE, INPUTS, TARGETS).predict(INPUTS) == pytest.approx(expected)


def test_new_samples_and_new_nodes_equal_a_refit():
    system = bls.fit(NETWORK, RIDGE, INPUTS[:100], TARGETS[:100])
    system = system.add_samples(INPUTS[100:200], TARGETS[100:200])
    system = system.add_nodes(*system.draw_more(12, RANDOM), INPUTS[:200], TARGETS[:200])
    system = system.add_samples(INPUTS[200:], TARGETS[200:])
    assert len(system.weights) == 47
    refit = bls.fit(system.network, system.ridge, INPUTS, TARGETS)
    assert system.weights == pytest.approx(refit.weights, abs=1e-9)


def test_an_update_without_the_old_samples_equals_a_weighted_refit():
    system = bls.fit(NETWORK, RIDGE, INPUTS[:200], TARGETS[:200])
    system = system.add_samples(INPUTS[200:], TARGETS[200:], keep=0.25)
    system = system.add_nodes(*system.draw_more(12, RANDOM), INPUTS[200:], TARGETS[200:])
    nodes = system.network.nodes(INPUTS)[:, 1:]
    nodes[:200, -12:] = 0
    refit = Ridge(alpha=1e-3 * 150).fit(nodes, TARGETS, np.repeat([0.25, 1.0], [200, 100]))
    assert system.weights[1:] == pytest.approx(refit.coef_.T, abs=1e-9)

import numpy as np
import pytest

from bionic_arm_transfer.simulation.muscles import Noise, joint_torques


def test_a_level_arm_needs_the_torques_of_the_lever_rule():
    segments = np.outer([0.3, 0.25, 0.1], [1, 0, 0])[None]
    shoulder, elbow = joint_torques(segments, np.tile([0, 0, 10.0], (1, 3, 1)), body_mass=100)
    np.testing.assert_allclose(shoulder[0], [0, -(27 * 0.168 + 16 * 0.4125 + 26 * 0.62), 0])
    np.testing.assert_allclose(elbow[0], [0, -(16 * 0.1125 + 26 * 0.32), 0])


@pytest.mark.parametrize("band", [3.0, (10.0, 30.0)])
def test_noise_has_unit_variance_from_its_first_sample(band):
    first = Noise(np.random.default_rng(0), band, 200, 2000).draw(1)
    assert first.std() == pytest.approx(1, abs=0.05)

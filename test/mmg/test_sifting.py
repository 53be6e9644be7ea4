import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from bionic_arm_transfer.mmg.sifting import LANES, SAMPLE, first_modes


def upper_envelope(values):
    peaks = np.flatnonzero((values[1:-1] > values[:-2]) & (values[1:-1] >= values[2:])) + 1
    first, last = max(values[0], values[peaks[0]]), max(values[-1], values[peaks[-1]])
    knots = [0, *peaks, len(values) - 1]
    spline = CubicSpline(knots, [first, *values[peaks], last], bc_type="natural")
    return spline(np.arange(len(values)))


@pytest.mark.parametrize("length", [40, 500])
def test_every_lane_equals_sifting_with_scipys_splines(length):
    signals = np.random.default_rng(length).standard_normal((length, LANES)).cumsum(axis=0)
    modes = first_modes(signals, np.zeros(length, SAMPLE), 3)
    for expected, found in zip(signals.T, modes.T, strict=True):
        for _ in range(3):
            expected = expected - (upper_envelope(expected) - upper_envelope(-expected)) / 2
        assert found == pytest.approx(expected, abs=1e-4)


def test_a_lane_that_does_not_oscillate_has_no_mode():
    signals, steps = np.zeros((50, LANES)), np.arange(50)
    signals[:, :3] = np.column_stack([np.sin(steps), steps, (steps - 20) ** 2])
    modes = first_modes(signals, np.zeros(50, SAMPLE), 2)
    assert modes[:, 0].std() > 0.6
    assert not modes[:, 1:].any()

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bionic_arm_transfer.held_samples import TrueRate, find_hold
from bionic_arm_transfer.samples import Signals


def measured(count=400, channels=3):
    return np.random.default_rng(0).normal(size=(count, channels))


def held(samples, hold, phase=0):
    rows = np.arange(int((len(samples) - 2) * hold))
    return samples[((rows + phase) / hold).astype(int)]


def as_rows(values, rate=2000):
    return Signals(np.arange(len(values)) / rate, values, ("x", "y", "z")[: values.shape[1]])


@given(hold=st.sampled_from([1, 2, 4, 5, 7, 10, 14, 20, 28]), phase=st.floats(0, 0.99))
def test_every_measured_value_comes_out_once(hold, phase):
    samples = measured()
    values = held(samples, hold, int(phase * hold))
    assert find_hold(values) == hold
    true_rate = TrueRate(1000, hold)
    out = true_rate.step(as_rows(values)).values
    first = int(out[0, 0] != samples[0, 0])
    np.testing.assert_array_equal(out, samples[first : first + len(out)])
    assert len(out) >= len(samples) - 3
    assert true_rate.rate == 1000 / hold


def test_sensors_that_change_in_turn_lose_nothing():
    samples = measured()
    values = np.column_stack([held(samples[:, at], 14, 4 * at) for at in range(3)])
    assert find_hold(values) == 14
    out = TrueRate(2000, 14).step(as_rows(values)).values
    for at in range(3):
        assert np.array_equal(
            np.diff([list(samples[:, at]).index(v) for v in out[:, at]]), np.ones(len(out) - 1)
        )


@pytest.mark.parametrize("rate", [142, 148.148, 284, 370.37])
def test_a_hold_need_not_be_whole(rate):
    samples = measured(1000)
    values = held(samples, 2000 / rate)
    true_rate = TrueRate(2000, find_hold(values))
    assert true_rate.rate == pytest.approx(rate, rel=2e-3)
    out = true_rate.step(as_rows(values)).values
    np.testing.assert_array_equal(out[:990], samples[:990])


@given(size=st.integers(1, 70), hold=st.sampled_from([1, 2, 7.04, 14, 13.5]))
def test_the_size_of_blocks_does_not_matter(size, hold):
    rows = as_rows(held(measured(60), hold))
    whole, live = TrueRate(2000, hold).step(rows), TrueRate(2000, hold)
    blocks = [
        live.step(Signals(rows.times[at : at + size], rows.values[at : at + size], rows.channels))
        for at in range(0, len(rows.times), size)
    ]
    np.testing.assert_array_equal(np.concatenate([block.times for block in blocks]), whole.times)
    np.testing.assert_array_equal(np.concatenate([block.values for block in blocks]), whole.values)


def test_a_late_start_lost_packets_and_dead_channels_do_not_hide_the_rate():
    samples = measured()
    samples[:100] = samples[100]
    samples[200:230] = samples[200]
    samples[:, 1], samples[:, 2] = np.nan, 0.0
    assert find_hold(held(samples, 14)) == 14


def test_a_sensor_that_dies_keeps_coming_as_a_constant():
    values = held(measured(), 14)
    values[1400:] = values[1399]
    out = TrueRate(2000, 14).step(as_rows(values))
    np.testing.assert_allclose(np.diff(out.times), 0.007)
    assert len(out.times) == len(values) // 14


@pytest.mark.parametrize("noise", [0.2, 0.3, 0.5, 2.0])
def test_equal_readings_of_a_coarse_sensor_are_not_held_values(noise):
    assert find_hold(np.round(noise * measured(5000, 1))) == 1


def test_constants_tell_nothing():
    assert find_hold(np.ones((5000, 3))) is None


def test_faster_samples_are_averaged_down_without_aliasing_into_the_band():
    times = np.arange(2000) / 2000
    true_rate = TrueRate(2000, 1)
    out = true_rate.step(as_rows(np.sin(2 * np.pi * np.outer(times, [30, 970]))))
    assert true_rate.rate == len(out.times) == 1000
    np.testing.assert_allclose(np.sqrt(2) * out.values.std(axis=0), [1, 0], atol=0.05)

import numpy as np
import pytest

from bionic_arm_transfer.devices.marker_clock import CaptureClock

CAPTURED = 50.0 + 0.01 * np.arange(3000)
ARRIVED = CAPTURED + 0.001 + np.random.default_rng(0).uniform(0, 0.002, len(CAPTURED))


def mapped(stamps, arrivals=ARRIVED):
    clock = CaptureClock()
    return np.array([clock.map([s], a)[0] for s, a in zip(stamps, arrivals, strict=True)])


@pytest.mark.parametrize("drift", [0, 1e-3, -1e-3])
def test_an_offset_and_drift_are_removed_and_jitter_stays_out(drift):
    times = mapped(1.8e9 + CAPTURED * (1 + drift))
    assert np.abs(times - CAPTURED - 0.001)[100:].max() < 0.0006
    assert np.diff(times).std() < np.diff(ARRIVED).std() / 10


@pytest.mark.parametrize("step", [3600.0, 0.3, -0.3, -3600.0])
def test_time_carries_on_when_the_source_clock_steps(step):
    times = mapped(CAPTURED + step * (CAPTURED > 60))
    assert np.isnan(times).sum() <= 1
    assert np.nanmax(np.abs(times - CAPTURED)) < 0.004


def test_one_wild_stamp_does_no_lasting_harm():
    stamps = CAPTURED.copy()
    stamps[500] = 4e9
    assert np.nanmax(np.abs(mapped(stamps) - CAPTURED)) < 0.004


def test_an_overtaken_frame_is_dropped():
    stamps = CAPTURED.copy()
    stamps[[500, 501]] = stamps[[501, 500]]
    assert np.flatnonzero(np.isnan(mapped(stamps))).tolist() == [501]


def test_a_source_without_stamps_gets_arrival_times():
    np.testing.assert_allclose(mapped(0 * CAPTURED), ARRIVED)


@pytest.mark.parametrize("carried", [0.9, 0.99])
def test_a_backlog_that_grows_slowly_shows_as_age(carried):
    arrivals = CAPTURED[0] + (CAPTURED - CAPTURED[0]) / carried
    assert (arrivals - mapped(CAPTURED, arrivals))[-1] > 0.7 * (arrivals - CAPTURED)[-1]


def test_frames_held_up_by_the_network_keep_their_age():
    arrivals = np.where((CAPTURED > 60) & (CAPTURED < 63), 63.0, ARRIVED)
    assert np.abs(mapped(CAPTURED, arrivals) - CAPTURED).max() < 0.015

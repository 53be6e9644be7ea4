import math

import numpy as np
import pytest
from sklearn.metrics import r2_score

from bionic_arm_transfer.evaluation.metrics import (
    centred_dtw,
    correlation_lag,
    peak_latency,
    r_squared,
    rms,
)

TIMES = np.arange(800) / 100


def wave(delay=0.0):
    return np.sin(2.1 * (TIMES - delay)) + 0.3 * np.sin(0.9 * (TIMES - delay))


def test_r2_and_rms_leave_out_missing_samples():
    follower = wave(0.1)
    follower[100:200] = np.nan
    seen = np.isfinite(follower)
    assert r_squared(wave(), follower) == pytest.approx(r2_score(wave()[seen], follower[seen]))
    assert rms(np.array([3.0, np.nan, -3.0])) == 3


def test_dtw_is_equation_18_after_removing_the_means():
    x, y = np.random.default_rng(0).normal(size=(2, 40))
    cost = np.full((41, 41), np.inf)
    cost[0, 0] = 0
    for i, a in enumerate(x - x.mean()):
        for j, b in enumerate(y - y.mean()):
            cost[i + 1, j + 1] = abs(a - b) + min(cost[i, j], cost[i, j + 1], cost[i + 1, j])
    assert centred_dtw(x + 7, y - 2, 0.01) == pytest.approx((cost[-1, -1], cost[-1, -1] / 40))


def test_peak_latency_is_the_mean_delay_and_survives_a_stray_peak():
    assert peak_latency(TIMES, wave(), wave(0.11)) == pytest.approx((0.11, 3), abs=2e-3)
    stray = wave(0.11) + np.exp(-(((TIMES - 2.3) / 0.05) ** 2))
    assert peak_latency(TIMES, wave(), stray) == pytest.approx((0.11, 3), abs=2e-3)


def test_peak_latency_holds_where_the_arm_pauses_at_the_top():
    tremor = np.random.default_rng(0).normal(0, 0.002, (2, len(TIMES)))
    leader, follower = np.minimum([wave(), wave(0.03)], 0.4) + tremor
    assert peak_latency(TIMES, leader, follower) == pytest.approx((0.03, 3), abs=2e-3)


@pytest.mark.parametrize("delay", [0.0, 0.004, 0.117, -0.05])
def test_the_lag_is_found_to_a_part_of_a_sample_despite_gaps_and_offsets(delay):
    follower = 0.8 * wave(delay) + 5
    follower[300:380] = np.nan
    assert correlation_lag(wave(), follower, 0.01) == pytest.approx(delay, abs=3e-4)


def test_the_lag_of_several_joints_ignores_one_that_is_never_known():
    def joints(delay):
        return np.column_stack([wave(delay), TIMES * np.nan, wave(delay + 1) ** 2])

    assert correlation_lag(joints(0), joints(0.033), 0.01) == pytest.approx(0.033, abs=3e-4)


@pytest.mark.parametrize("leader", [np.full(800, np.nan), np.ones(800), wave()[:1]])
def test_a_missing_or_still_signal_has_no_figure(leader):
    follower = wave()[: len(leader)]
    assert math.isnan(r_squared(leader, follower))
    assert math.isnan(correlation_lag(leader, follower, 0.01))
    assert peak_latency(TIMES[: len(leader)], leader, follower).pairs == 0

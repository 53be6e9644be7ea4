import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bionic_arm_transfer.mmg.features import FeatureStream, join

TIMES = np.arange(2500) / 1000
NOISE = np.random.default_rng(0).standard_normal((len(TIMES), 2))


def features(values, cuts=(), times=TIMES, rate=1000.0):
    stream = FeatureStream(("a", "b"), rate)
    return join(list(map(stream.step, np.split(times, cuts), np.split(values, cuts))))


@settings(max_examples=10)
@given(st.lists(st.integers(0, len(TIMES)), min_size=1, max_size=40).map(sorted))
def test_block_sizes_do_not_matter(cuts):
    values = NOISE.copy()
    values[1205] = np.nan
    for whole, pieces in zip(features(values), features(values, cuts), strict=True):
        assert np.array_equal(whole, pieces, equal_nan=True)


def test_features_do_not_depend_on_later_samples():
    changed = NOISE + (TIMES > 1.0)[:, None]
    early = features(NOISE).times <= 1.0
    for one, other in zip(features(NOISE).rows(early), features(changed).rows(early), strict=True):
        assert np.array_equal(one, other)


def test_vibration_is_kept_apart_from_gravity_and_motion():
    motion = 9.8 + np.sin(2 * np.pi * 0.5 * TIMES)
    vibration = np.sin(2 * np.pi * 28 * TIMES)
    rows = features(np.column_stack([motion + vibration, motion]))
    assert rows.mmg_envelope[-1, 0] == pytest.approx(2 / np.pi, rel=0.2)
    assert rows.mmg_envelope[-1, 1] < 0.03
    assert rows.bands[-1, 0, 0].argmax() == 2
    assert rows.bands[-1, 0, 0, 2] == pytest.approx(2 / np.pi, rel=0.05)
    assert rows.slow[-1, 0] == pytest.approx([motion[-1]] * 2, abs=0.1)


@pytest.mark.parametrize("rate", [50.0, 100.0, 142.857, 284.0, 400.64, 500.0, 1000.0, 2000.0])
def test_every_rate_gives_at_least_50_rows_a_second(rate):
    times = np.arange(len(TIMES)) / rate
    rows = features(NOISE, times=times, rate=rate).rows(slice(1, None))
    assert 1 / 125 < np.diff(rows.times).mean() < 1.001 / 50
    assert all(np.isfinite(group).all() for group in rows.groups())

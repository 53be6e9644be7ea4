from dataclasses import replace

import numpy as np
import pytest
from mmg_support import muscle, part
from sklearn.metrics import r2_score

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.mmg.estimator import DEMO_MODEL, MmgEstimator, estimate, load_model
from bionic_arm_transfer.samples import Signals
from bionic_arm_transfer.settings.mmg_angles import MmgAnglesSettings

SIGNALS, LABELS = muscle(1, 8.0)


def spoiled(rows, columns, value):
    values = SIGNALS.values.copy()
    values[rows, columns] = value
    return SIGNALS._replace(values=values)


def test_an_unseen_trial_is_followed_with_its_velocity(model):
    track, elbow = estimate(model, SIGNALS), LABELS.values[:, 0]
    assert np.array_equal(track.trusted, track.times >= 0.5)
    assert r2_score(np.interp(track.times, LABELS.times, elbow), track.angles[:, 0]) > 0.98
    speed = np.interp(track.times, LABELS.times, np.gradient(elbow, LABELS.times))
    assert r2_score(speed[50:], track.velocities[50:, 0]) > 0.8


def test_live_blocks_with_more_channels_in_another_order_give_the_files_result(model):
    values = np.column_stack([SIGNALS.values[:, ::-1], np.zeros(len(SIGNALS.times))])
    live, estimator = (
        Signals(SIGNALS.times, values, ("muscle", "tilt", "unused")),
        MmgEstimator(model),
    )
    pieces = [estimator.step(part(live, slice(at, at + 2))) for at in range(0, 400, 2)]
    whole = estimate(model, part(SIGNALS, slice(400)))
    for found, expected in zip(zip(*pieces, strict=True), whole, strict=True):
        assert np.concatenate(found) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (0.0, "constant signal from muscle"),
        *((bad, "no values from muscle") for bad in (np.nan, np.inf, 1e300)),
    ],
)
def test_a_dead_sensor_is_lost_input_until_it_has_settled_again(model, value, words):
    signals = spoiled(slice(400, 800), 1, value)
    track = estimate(model, signals)
    dead = (track.times > 2.16) & (track.times < 4.0)
    assert np.isnan(track.angles[dead]).all()
    assert not track.quality[dead].any()
    assert not track.trusted[(track.times > 2.16) & (track.times < 4.49)].any()
    assert track.trusted[track.times > 4.55].all()
    estimator = MmgEstimator(model)
    estimator.step(part(signals, slice(700)))
    assert words in estimator.doubt


def test_a_sensor_that_is_dead_from_the_start_never_gives_an_angle(model):
    assert np.isnan(estimate(model, spoiled(slice(None), 0, 9.8)).angles).all()


@pytest.mark.parametrize("jump", [0.1, -3.0])
def test_a_gap_or_a_step_back_in_time_starts_afresh(model, jump):
    times = SIGNALS.times + jump * (np.arange(len(SIGNALS.times)) >= 900)
    after = estimate(model, SIGNALS._replace(times=times))
    afresh = estimate(model, part(SIGNALS, slice(900, None)))
    assert after.angles[300:] == pytest.approx(afresh.angles)
    assert not after.trusted[300:330].any()


@pytest.mark.parametrize("factor", [0.1, 0.8, 1.25, 4.0])
def test_samples_at_another_rate_are_never_trusted(model, factor):
    estimator = MmgEstimator(model)
    assert not estimator.step(SIGNALS._replace(times=SIGNALS.times / factor)).trusted.any()
    assert f"come at {200 * factor:.0f} Hz" in estimator.doubt


@pytest.mark.parametrize(
    ("scale", "offset", "words"),
    [
        ((1, 1), (30, 0), "posture"),
        ((1, 30), (0, 0), "of muscle"),
        ((1, 0.01), (0, 0), "of muscle"),
    ],
)
def test_input_unlike_the_training_is_not_trusted(model, scale, offset, words):
    estimator = MmgEstimator(model)
    track = estimator.step(SIGNALS._replace(values=SIGNALS.values * scale + offset))
    assert not track.trusted.any()
    assert words in estimator.doubt
    assert model.limits[0] <= track.angles.min() <= track.angles.max() <= model.limits[1]


def test_a_model_that_validated_poorly_is_never_trusted(model):
    estimator = MmgEstimator(replace(model, validation_r2=np.array([0.3])))
    assert not estimator.step(SIGNALS).trusted.any()
    assert "too poorly" in estimator.doubt


def test_the_demo_model_serves_simulated_sensors_only():
    assert load_model(MmgAnglesSettings()) is None
    demo = load_model(MmgAnglesSettings(simulated=True))
    with pytest.raises(InputError, match="refused for real sensors"):
        load_model(MmgAnglesSettings(model=DEMO_MODEL))
    with pytest.raises(InputError, match="refused for real sensors"):
        estimate(demo, SIGNALS)


def test_a_model_of_force_cannot_drive_an_arm(model, tmp_path):
    replace(model, targets=("force",)).save(tmp_path / "force.npz")
    with pytest.raises(InputError, match="estimates force, and only joints"):
        load_model(MmgAnglesSettings(model=tmp_path / "force.npz"))


def test_stamps_that_wander_as_a_networks_do_stay_trusted(model):
    wander = 0.08 * (1 - np.exp(-np.maximum(SIGNALS.times - 3, 0) / 0.2))
    track = estimate(model, SIGNALS._replace(times=SIGNALS.times + wander))
    assert track.trusted[track.times > 0.5].all()


def test_a_block_without_times_is_refused(model):
    with pytest.raises(InputError, match="times are missing"):
        MmgEstimator(model).step(SIGNALS._replace(times=SIGNALS.times * np.nan))

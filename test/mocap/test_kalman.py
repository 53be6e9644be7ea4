import numpy as np
import pytest
from filterpy.common import Q_continuous_white_noise
from filterpy.kalman import KalmanFilter

from bionic_arm_transfer.mocap.kalman import MEASURED, START_SPEED, MarkerFilter
from bionic_arm_transfer.names import ELBOW, PALM1, PALM3, WRIST
from bionic_arm_transfer.samples import MarkerFrame, MarkerTrack
from bionic_arm_transfer.settings.marker_filter import MarkerFilterSettings

SETTINGS = MarkerFilterSettings()


def filtered(track, smooth=False):
    return MarkerFilter(SETTINGS).run(track, smooth).points


@pytest.fixture
def track(rig):
    return rig.act()[0]


def test_filter_and_smoother_equal_filterpys_on_uneven_stamps_with_a_gap(track):
    kept = np.flatnonzero(np.random.default_rng(0).random(200) < 0.8)
    times, points = track.times[kept], track.points[kept]
    points[60:64, WRIST] = np.nan
    oracle = KalmanFilter(dim_x=2, dim_z=1)
    oracle.H, oracle.R = np.array([[1.0, 0.0]]), np.eye(1) * SETTINGS.measurement_noise**2
    oracle.x, oracle.P = (
        np.array([points[0, WRIST, 0], 0.0]),
        np.diag([oracle.R[0, 0], START_SPEED**2]),
    )
    steps = np.diff(times)
    moves = [np.array([[1, dt], [0, 1]]) for dt in steps]
    noises = [Q_continuous_white_noise(2, dt, SETTINGS.process_noise) for dt in steps]
    seen = [None if np.isnan(x) else float(x) for x in points[1:, WRIST, 0]]
    means, covariances, *_ = oracle.batch_filter(seen, Fs=moves, Qs=noises)
    smoothed = oracle.rts_smoother(means, covariances, moves, noises)[0]

    for expected, smooth in ((means, False), (smoothed, True)):
        ours = filtered(MarkerTrack(times, points), smooth)[1:, WRIST]
        np.testing.assert_allclose(ours[:, 0], expected[:, 0], atol=1e-6)
        np.testing.assert_allclose(ours[:, 3], expected[:, 1], atol=1e-4)


def test_steps_equal_a_run_whatever_the_clocks_origin(rig):
    track, live = rig.act(occlusion=3)[0], MarkerFilter(SETTINGS)
    stepped = [live.step(MarkerFrame(1.8e9 + t, p)).points for t, p in zip(*track, strict=True)]
    np.testing.assert_allclose(stepped, filtered(track), atol=1e-4)


def test_a_hidden_marker_coasts_unmeasured_and_then_vanishes(rig, track):
    result = filtered(rig.without(track, "Wrist", slice(100, 130)))[:, WRIST]
    assert not result[100:130, MEASURED].any()
    assert np.abs(result[100:110, :3] - track.points[100:110, WRIST]).max() < 0.02
    assert np.isnan(result[110:130, :6]).all()
    assert result[130:, MEASURED].all()


@pytest.mark.parametrize("jump", [0.1, 5.0, 1e30, np.inf])
def test_an_outlier_is_dropped(track, jump):
    clean = filtered(track)
    track.points[100:102, ELBOW, 1] += jump
    result = filtered(track)
    assert np.flatnonzero(result[:, ELBOW, MEASURED] == 0).tolist() == [100, 101]
    assert np.abs(result - clean)[..., :3].max() < 0.003


@pytest.mark.parametrize("pair", [[PALM1, PALM3], [PALM1, PALM1 + 1], [ELBOW, WRIST]])
def test_swapped_names_are_undone(track, pair):
    clean = filtered(track)
    track.points[200:350, pair] = track.points[200:350, pair[::-1]]
    np.testing.assert_array_equal(filtered(track), clean)


def test_names_that_were_wrong_at_the_start_do_not_stay_wrong(track):
    truth = track.points.copy()
    track.points[:30, [PALM1, PALM3]] = truth[:30, [PALM3, PALM1]]
    assert np.abs(filtered(track)[100:, :, :3] - truth[100:]).max() < 0.003


def test_a_marker_that_has_really_moved_is_taken_back(track):
    track.points[100:, WRIST] += 2.0
    assert filtered(track)[112:, WRIST, MEASURED].all()


def test_a_serve_at_50_hz_is_never_refused(rig):
    times = np.arange(100) / 50
    swing = np.pi * (1 + np.tanh((times - 1) / 0.1)) / 2
    angles = np.outer(swing, [1, 0, 0, -0.3, 0.5, 0, 0]) + np.array([0, 0, 0, 1.5, 0, 0, 0])
    assert filtered(rig.person.markers(times, angles))[..., MEASURED].all()


def test_time_going_backwards_starts_afresh(track):
    twice = MarkerTrack(np.tile(track.times[:150], 2), np.tile(track.points[:150], (2, 1, 1)))
    for smooth in (False, True):
        first, second = np.split(filtered(twice, smooth), 2)
        np.testing.assert_array_equal(first, second)


def test_a_frame_of_the_wrong_shape_is_refused():
    with pytest.raises(ValueError, match="shape"):
        MarkerFilter(SETTINGS).step(MarkerFrame(0.0, np.zeros((7, 3), np.float32)))

from dataclasses import replace

import numpy as np
import pytest

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.mocap import pipeline
from bionic_arm_transfer.mocap.calibration import calibrate
from bionic_arm_transfer.mocap.estimator import AngleEstimator
from bionic_arm_transfer.mocap.kalman import MarkerFilter
from bionic_arm_transfer.names import ELBOW, HIP, PALM3
from bionic_arm_transfer.samples import MarkerFrame, MarkerTrack
from bionic_arm_transfer.settings.angles import AnglesSettings
from bionic_arm_transfer.settings.marker_filter import MarkerFilterSettings


def live(rig, track, **settings):
    marker_filter = MarkerFilter(MarkerFilterSettings())
    estimator = AngleEstimator(rig.calibration, AnglesSettings(**settings), rig.model)
    frames = (MarkerFrame(*frame) for frame in zip(*track, strict=True))
    return estimator, [estimator.step(marker_filter.step(frame)) for frame in frames]


@pytest.mark.parametrize("method", ["fused", "geometric", "forest"])
def test_live_equals_offline_across_chunks(rig, method, monkeypatch):
    monkeypatch.setattr(pipeline, "_CHUNK", 97)
    track = rig.act(occlusion=2)[0]
    samples, offline = live(rig, track, method=method)[1], rig.angles(track, method=method)
    for ours, theirs in zip(zip(*samples, strict=True), offline, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_smoothing_reduces_the_error_whatever_the_chunks(rig, monkeypatch):
    track, truth = rig.act(noise=0.001)
    causal, smooth = rig.angles(track), rig.angles(track, smooth=True)
    assert np.std(smooth.angles - truth) < 0.75 * np.std(causal.angles - truth)
    monkeypatch.setattr(pipeline, "_CHUNK", 97)
    monkeypatch.setattr(pipeline, "_MARGIN", 60)
    np.testing.assert_allclose(rig.angles(track, smooth=True).angles, smooth.angles, atol=1e-4)


def test_velocities_are_the_angles_rates(rig):
    track, truth = rig.through((0, 10, 0, 30, 0, 0, 0), (80, 40, 30, 110, 60, -30, 20), noise=0)
    assert np.abs(rig.angles(track).velocities - np.gradient(truth, 0.01, axis=0)).max() < 0.06


def test_a_loop_gives_the_same_angles_each_time(rig):
    track = rig.act(occlusion=1)[0]
    twice = MarkerTrack(np.tile(track.times, 2), np.tile(track.points, (2, 1, 1)))
    np.testing.assert_allclose(*np.split(rig.angles(twice).angles, 2), atol=1e-9)


def test_geometry_does_not_trust_coasted_markers(rig):
    result = rig.angles(rig.without(rig.act()[0], "Wrist", slice(100, 130)), method="geometric")
    assert np.isfinite(result.angles[100:110]).all()
    assert np.isnan(result.angles[110:130]).all()
    assert np.flatnonzero(~result.trusted).tolist() == list(range(100, 130))


def test_the_papers_forest_follows_a_new_person(rig):
    track, truth = rig.act()
    result = rig.angles(track, method="forest")
    assert 0.5 < np.degrees(np.sqrt(np.mean((result.angles - truth) ** 2))) < 12
    assert result.trusted.all()


def test_the_papers_convention_is_its_equations(rig):
    track = rig.act()[0]
    points = MarkerFilter(MarkerFilterSettings()).run(track).points[..., :3].astype(float)
    _, s, e, w, p1, p2, p3 = (points - points[:, [HIP]]).transpose(1, 0, 2)[: PALM3 + 1]
    y, z = np.eye(3)[1:]
    pairs = [
        (z, np.cross(e, e * (1, 0, 1))),
        (e - s, y),
        (np.cross(e - s, w - e), z),
        (e - s, w - e),
        (np.cross(w - e, p1 - w), z),
        (np.cross(p1 - w, p3 - w), w - e),
        (p2 - w, w - e),
    ]
    size = np.linalg.norm
    expected = [np.arccos((a * b).sum(-1) / size(a, axis=-1) / size(b, axis=-1)) for a, b in pairs]
    np.testing.assert_allclose(rig.angles(track, convention="paper").angles.T, expected, atol=1e-6)


def test_the_elbows_zero_can_be_the_calibration_pose(rig):
    pose = (75, 0, 0, 35, 0, 0, 0)
    track = rig.through(pose, pose)[0]
    calibration = calibrate(track, "right")
    for zero, expected in (("markers", 35), ("calibration", 0)):
        elbow = rig.angles(track, calibration, elbow_zero=zero).angles[:, 3]
        assert np.degrees(elbow.mean()) == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(
    "palm",
    [
        [[0.03, 0, 0], [0, -0.01, -0.09], [-0.03, 0, 0]],
        [[0.03, 0, -0.08], [np.nan] * 3, [-0.03, 0, -0.08]],
    ],
    ids=["a finger and two wrist markers", "two palm markers"],
)
def test_other_hands_work(rig, palm):
    person = replace(rig.person, palm=np.array(palm))
    times, truth = person.perform("pour_water")
    result = rig.angles(
        person.markers(times, truth), calibrate(person.calibration_track(), "right")
    )
    assert np.degrees(np.abs(result.angles - truth)).max() < 2.5
    assert result.trusted.all()


@pytest.mark.parametrize("method", ["fused", "geometric"])
def test_a_hand_without_roll_leaves_its_angles_empty(rig, method):
    calibration = calibrate(rig.without(rig.person.calibration_track(), "Palm1 Palm3"), "right")
    assert "Palm1, Palm3 not seen" in calibration.assumptions[0]
    track, truth = rig.act()
    result = rig.angles(track, calibration, method=method)
    assert np.degrees(np.abs(result.angles - truth)[:, :4]).max() < 1
    assert np.isnan(result.angles[:, 4:]).all()
    assert (result.quality == [1, 1, 1, 1, 0, 0, 0]).all()


@pytest.mark.parametrize("side", ["right", "left"])
def test_status_and_points_tell_of_a_hidden_marker(new_rig, side):
    rig = new_rig(side=side)
    track = rig.act()[0]
    track = MarkerTrack(track.times[:130], track.points[:130])
    assert live(rig, track)[0].status == "following all markers"
    estimator = live(rig, rig.without(track, "Elbow", slice(100, None)))[0]
    assert estimator.status == "Elbow hidden for 0.3 s"
    assert np.linalg.norm(estimator.points[ELBOW] - track.points[-1, ELBOW]) < 0.02


def test_a_wrong_unit_moves_nothing_and_is_named(rig):
    track = rig.person.calibration_track(noise=0)
    track = track._replace(points=track.points * 1000)
    estimator, samples = live(rig, track)
    assert not any(sample.trusted for sample in samples)
    assert "Check the unit" in estimator.status
    with pytest.raises(InputError, match="Check the unit"):
        rig.angles(track)


def test_wild_input_never_gives_trusted_nonsense_or_a_lasting_fault(rig):
    track, truth = rig.act()
    random = np.random.default_rng(0)
    for frame in random.integers(50, 300, 150):
        track.points[frame, random.integers(9)] = random.choice([0, np.nan, np.inf, 1e20, 0.5], 3)
    track.times[[120, 180, 240]] = track.times[119], np.nan, 1e9
    result = rig.angles(track)
    assert np.isfinite(result.velocities[result.trusted]).all()
    assert ((result.quality >= 0) & (result.quality <= 1)).all()
    assert np.degrees(np.abs(result.angles - truth))[result.trusted].max() < 15
    assert result.trusted[450:].all()

import contextlib

import numpy as np
import pytest
from vrpn_support import PERSON, body_poses, fitting_angles

from bionic_arm_transfer.bodies import BodyTracker
from bionic_arm_transfer.body_fit import BodyFit
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.mocap.calibration import calibrate
from bionic_arm_transfer.mocap.pipeline import estimate_angles
from bionic_arm_transfer.names import ELBOW, ROLES, SHOULDER, WRIST
from bionic_arm_transfer.samples import MarkerTrack
from bionic_arm_transfer.settings.angles import AnglesSettings
from bionic_arm_transfer.settings.marker_filter import MarkerFilterSettings
from bionic_arm_transfer.settings.mocap_source import BodySettings

ANGLES = fitting_angles()
FITTED = 450


def follow(poses, **settings):
    tracker = BodyTracker(BodySettings("a", "b", "c", **settings))
    return tracker, np.array([tracker.step(n / 50, frame) for n, frame in enumerate(poses)])


def assert_joints(points, angles):
    joints = [SHOULDER, ELBOW, WRIST]
    np.testing.assert_allclose(points[:, joints], PERSON.points(angles)[:, joints], atol=0.008)


@pytest.mark.parametrize("seed", range(3))
def test_bodies_with_any_origins_and_axes_give_the_persons_angles(seed):
    _, points = follow(body_poses(ANGLES, seed))
    track = MarkerTrack(np.arange(len(points)) / 50, points.astype(np.float32))
    calibration = calibrate(MarkerTrack(*(part[410:FITTED] for part in track)), "right")
    settings = AnglesSettings(method="geometric")
    angles = estimate_angles(track, calibration, MarkerFilterSettings(), settings, None).angles
    assert np.degrees(angles - ANGLES)[FITTED + 25 :].std(axis=0).max() < 1.0
    assert np.abs(np.degrees(angles - ANGLES)[FITTED + 25 :].mean(axis=0)).max() < 1.0


def test_an_elbow_that_is_only_a_hinge_is_enough():
    angles = fitting_angles(moving=(1, 1, 1, 1, 0, 1, 1))
    assert_joints(follow(body_poses(angles))[1][FITTED:], angles[FITTED:])


def test_origins_in_the_joints_need_only_the_pose():
    angles = ANGLES[360:]
    assert_joints(follow(body_poses(angles, offset=0), origins="joints")[1][90:], angles[90:])


def test_a_false_claim_about_the_origins_is_caught_when_the_arm_bends():
    tracker, points = follow(body_poses(ANGLES[360 : FITTED + 200]), origins="joints")
    assert np.isnan(points[-1]).all() and tracker.fault


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        (lambda poses: body_poses(fitting_angles(moving=(1, 1, 1, 1, 1, 0, 0))), "circle the hand"),
        (lambda poses: poses[:300], "thumb up"),
        (lambda poses: poses[:, [1, 0, 2]], "named for the right segment"),
        (lambda poses: poses * [-1, 1, 1, 1, 1, 1, 1], "no axis is flipped"),
        (lambda poses: poses * [1, 1, 1, 0, 0, 0, 0], "all three must be seen"),
    ],
)
def test_without_a_sound_fit_there_are_no_markers_but_advice(change, advice):
    tracker, points = follow(change(body_poses(ANGLES))[:FITTED])
    assert np.isnan(points).all()
    assert advice in tracker.fault


def test_a_slipped_body_hides_everything_and_a_lost_one_only_its_own_markers():
    poses = body_poses(ANGLES[:FITTED])
    tracker, _ = follow(poses)
    slipped, lost = poses[-1].copy(), poses[-1].copy()
    slipped[1, 0] += 0.08
    assert np.isnan(tracker.step(10.0, slipped)).all()
    assert "8 cm apart at the elbow" in tracker.fault
    lost[2] = np.nan
    seen = ~np.isnan(tracker.step(10.0, lost)[:, 0])
    assert np.array(ROLES)[seen].tolist() == ["Hip", "Shoulder", "Elbow", "Wrist"]


def test_a_saved_fit_works_from_the_first_frame_and_a_damaged_one_is_refused(tmp_path, fuzz):
    poses, path = body_poses(ANGLES), tmp_path / "bodies.json"
    follow(poses[:FITTED])[0].fit.save(path)
    assert_joints(follow(poses[FITTED:], fit=path)[1], ANGLES[FITTED:])
    text = path.read_text()
    for damaged in fuzz.mutations(text, 300):
        path.write_text(damaged, "latin-1")
        with contextlib.suppress(InputError):
            assert np.isfinite(np.vstack(BodyFit.load(path))).all()
    path.write_text(text.replace('"version": 1', '"version": 2'))
    with pytest.raises(InputError, match="version 2"):
        BodyFit.load(path)

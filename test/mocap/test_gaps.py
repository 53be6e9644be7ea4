import numpy as np
import pytest

from bionic_arm_transfer.evaluation.gaps import hide
from bionic_arm_transfer.mocap.body import new_body
from bionic_arm_transfer.mocap.pose import ANGLES, SIZE, measure_pose, place_markers
from bionic_arm_transfer.names import ELBOW, PALM1, PALM3, ROLES, SHOULDER, WRIST
from bionic_arm_transfer.samples import MarkerTrack
from bionic_arm_transfer.simulation.person import ACTIONS

PALM = "Palm1 Palm2 Palm3"
ARM = slice(SHOULDER, PALM3 + 1)


def test_a_pose_gives_back_its_markers_and_their_slopes(rig):
    body, angles, pose = new_body(rig.calibration), np.linspace(0.2, 0.9, ANGLES), np.zeros(SIZE)
    measure_pose(body.places, angles, pose)

    def placed(pose):
        points, slopes = np.zeros((len(ROLES), 3)), np.zeros((len(ROLES), SIZE, 3))
        place_markers(pose, tuple(map(tuple, body.hand)), points, slopes)
        return points[ARM], slopes[ARM]

    points, slopes = placed(pose)
    true = rig.person.points(angles[None])[0, ARM]
    distances = [np.linalg.norm(each[:, None] - each, axis=2) for each in (points, true)]
    np.testing.assert_allclose(*distances, atol=5e-4)
    for index, nudge in enumerate(1e-7 * np.eye(SIZE)):
        np.testing.assert_allclose(
            (placed(pose + nudge)[0] - points) / 1e-7, slopes[:, index], atol=1e-5
        )


@pytest.mark.parametrize(
    ("hidden", "most", "least_trusted"),
    [
        ("Hip", 0, 1),
        ("Shoulder", 1.0, 0.95),
        ("Elbow", 1.5, 0.9),
        ("Wrist", 1.0, 0.9),
        ("Palm1", 1.0, 0.95),
        ("Elbow Wrist", 2.0, 0.7),
        (PALM, 3.5, 0.3),
    ],
)
def test_gaps_are_bridged_honestly_and_without_a_step(rig, hidden, most, least_trusted):
    errors, trusted = [], []
    for action in ACTIONS:
        whole = rig.without(rig.act(action)[0], "Sternum OtherShoulder")
        track, gap = hide(whole, hidden.split())
        result = rig.angles(track)
        error = np.degrees(result.angles - rig.angles(whole).angles)
        assert np.abs(np.diff(error, axis=0)).max() < 4
        errors.append(error[gap])
        trusted.append(result.trusted[gap])
    errors, trusted = np.concatenate(errors), np.concatenate(trusted)
    assert np.sqrt(np.mean(errors**2)) <= most
    assert trusted.mean() >= least_trusted
    assert np.mean(np.abs(errors[trusted]).max(axis=1) <= 10) >= 0.99


@pytest.mark.parametrize("hidden", ["Elbow", PALM])
def test_a_guess_is_not_trusted_for_ever(rig, hidden):
    pose = (40, 10, 10, 70, 0, 0, 0)
    track = rig.without(rig.through(pose, pose, seconds=6)[0], hidden, slice(50, None))
    result = rig.angles(track)
    assert result.trusted[:55].all()
    assert np.isfinite(result.angles).all()
    assert not result.trusted[360:].any()


def test_joints_before_the_gap_stay_exact(rig):
    track = rig.act()[0]
    result = rig.angles(rig.without(track, PALM, slice(100, 400)))
    np.testing.assert_allclose(
        result.angles[:400, :4], rig.angles(track).angles[:400, :4], atol=1e-9
    )
    assert (result.quality[:400, :4] == 1).all()


@pytest.mark.parametrize("hidden", ["Shoulder", "Elbow", "Wrist", "Palm2"])
def test_a_recording_may_begin_in_a_gap(rig, hidden):
    track, truth = rig.act()
    result = rig.angles(rig.without(track, f"{hidden} Sternum OtherShoulder", slice(0, 100)))
    errors = np.degrees(np.abs(result.angles - truth)).max(axis=1)
    assert np.isfinite(errors).all()
    assert errors[result.trusted].max() < 10
    assert errors[200:].max() < 2


def test_with_all_markers_hidden_the_arm_is_lost_at_once(rig):
    track, truth = rig.act()
    result = rig.angles(rig.without(track, " ".join(ROLES), slice(100, 200)))
    assert np.isnan(result.angles[100:200]).all()
    assert not result.quality[100:200].any()
    assert np.degrees(np.abs(result.angles - truth)[200:]).max() < 2


def test_the_future_changes_nothing(rig):
    track = rig.act(occlusion=3)[0]
    start = rig.angles(MarkerTrack(track.times[:300], track.points[:300]))
    np.testing.assert_array_equal(start.angles, rig.angles(track).angles[:300])


@pytest.mark.parametrize("pair", [[PALM1, PALM3], [ELBOW, WRIST]])
def test_markers_that_come_back_under_each_others_names_are_not_believed(rig, pair):
    track, truth = rig.act()
    track.points[100:130, pair] = np.nan
    track.points[130:400, pair] = track.points[130:400, pair[::-1]]
    result = rig.angles(track)
    assert np.degrees(np.abs(result.angles - truth))[result.trusted].max() < 15
    assert result.trusted[-1]


def test_a_reflection_that_takes_a_markers_name_is_not_followed(rig):
    track, truth = rig.act()
    track.points[100:150, WRIST] += (0, 0, 0.25)
    assert np.degrees(np.abs(rig.angles(track).angles - truth)).max() < 6

import contextlib

import numpy as np
import pytest

from benchmarks.captures import marker_clouds, moving_arm, write_bag, write_c3d
from benchmarks.exports_accuracy import WHOLE_ARMS, elbow_errors
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.names import HIP, PALM1, PALM3, ROLES, SHOULDER, WRIST
from bionic_arm_transfer.recordings.marker_file import read_marker_set
from bionic_arm_transfer.recordings.markers import find_recordings, read_markers
from bionic_arm_transfer.settings.recording import RecordingSettings

POINTS = moving_arm(20).points
Y_UP = POINTS[..., [1, 2, 0]]


@pytest.fixture
def read(tmp_path):
    def read(points, names=ROLES, up="", **settings):
        stated = {"POINT:Y_SCREEN": [up]} if up else {}
        write_c3d(tmp_path / "trial.c3d", names, points, unit="m", parameters=stated)
        return read_markers(tmp_path / "trial.c3d", RecordingSettings(**settings)).points

    return read


def test_the_body_shows_which_way_is_up_whatever_the_file_states(read):
    np.testing.assert_array_equal(read(Y_UP), POINTS)
    np.testing.assert_array_equal(read(POINTS, up="+Y"), POINTS)


def test_without_an_upright_trunk_the_file_or_the_user_must_say_what_is_up(read):
    leaning = Y_UP.copy()
    leaning[:, HIP] = leaning[:, SHOULDER] - (0, 0.3, 0.3)
    with pytest.raises(InputError, match="Give --up y or --up z"):
        read(leaning)
    np.testing.assert_array_equal(read(leaning, up="+Y")[:, 1:], POINTS[:, 1:])
    leaning[:, HIP] = leaning[:, SHOULDER] - (0.3, 0.25, 0)
    with pytest.raises(InputError, match="Give --up y or --up z"):
        read(leaning, up="+Z")


def test_the_users_unit_corrects_a_file_that_states_a_wrong_one(read):
    with pytest.raises(InputError, match="give --unit cm"):
        read(POINTS * 100)
    np.testing.assert_allclose(read(POINTS * 100, unit="cm"), POINTS, atol=1e-6)


def test_a_marker_that_never_moves_is_valid(read):
    still = np.repeat(POINTS[:1], 20, axis=0)
    np.testing.assert_array_equal(read(still), still)


def test_a_marker_that_is_never_seen_is_named(read, caplog):
    points = POINTS.copy()
    points[:, PALM1] = np.nan
    read(points)
    assert "no frame shows Palm1" in caplog.text


@pytest.mark.parametrize("wrists", [("RWristIn", "RWristOut"), ("RWristOut", "RWristIn")])
def test_the_little_fingers_knuckle_shows_which_wrist_marker_is_the_thumbs(read, wrists):
    across = np.float32([0.03, 0, 0])
    thumb, little = POINTS[:, WRIST] + across, POINTS[:, WRIST] - across
    hand = np.stack([thumb, little, little + np.float32([0, 0.08, 0])], axis=1)
    names = ["WaistRFront", "RShoulderTop", "RElbowOut", *wrists, "RHandOut"]
    points = read(np.concatenate([POINTS[:, :WRIST], hand], axis=1), names)
    np.testing.assert_allclose(points[:, WRIST], POINTS[:, WRIST], atol=1e-6)
    np.testing.assert_array_equal(points[:, [PALM1, PALM3]], hand[:, :2])


MARKER_SET = "hip: m0\nShoulder: m1\nElbow: m2\nWrist: m3\nPalm1: m4\nPalm2: m5\nPalm3: é6\n"


def test_any_other_set_is_a_short_file_and_single_markers_override_it(read, tmp_path):
    (tmp_path / "set.yaml").write_text("\ufeff" + MARKER_SET + "Sternum: [m7, m8]\n", "utf-8")
    names = [f"m{number}" for number in range(9)]
    names[6] = "e\u03016"
    points = read(POINTS, names, marker_set=tmp_path / "set.yaml", markers={"HIP": "m0+m1"})
    np.testing.assert_array_equal(points[:, 1:7], POINTS[:, 1:7])
    np.testing.assert_allclose(points[:, HIP], POINTS[:, :2].mean(axis=1))
    np.testing.assert_allclose(points[:, 7], POINTS[:, 7:].mean(axis=1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Elbo: a", "unknown role 'Elbo'. Did you mean 'Elbow'"),
        ("Elbow: a\nelbow: b", "Elbow is given twice"),
        ("Elbow: 007", "Put a number in quotes"),
        ("Elbow = a", "should hold lines like"),
    ],
)
def test_a_wrong_marker_set_is_refused(tmp_path, text, message):
    (tmp_path / "set.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_marker_set(tmp_path / "set.yaml")


def test_a_mutated_marker_set_gives_a_result_or_a_message(tmp_path, fuzz):
    for text in fuzz.mutations(MARKER_SET, 150):
        (tmp_path / "set.yaml").write_text(text, "utf-8")
        with contextlib.suppress(InputError):
            assert set(read_marker_set(tmp_path / "set.yaml")) <= set(ROLES)


def test_folders_are_searched_and_a_bag_is_one_recording(tmp_path):
    (tmp_path / "s1").mkdir()
    for name in ("s1/a.TRC", "s1/.hidden.trc", "notes.md", "z.c3d"):
        (tmp_path / name).touch()
    bag = write_bag(tmp_path / "bag", marker_clouds(moving_arm(3)))
    found = find_recordings([tmp_path, tmp_path / "z.c3d"])
    assert found == [bag, tmp_path / "s1/a.TRC", tmp_path / "z.c3d"]
    with pytest.raises(InputError, match="no such file"):
        find_recordings([tmp_path / "absent"])


@pytest.mark.parametrize(("name", "subject"), WHOLE_ARMS)
def test_real_exports_give_the_three_point_angle_of_the_elbow(data, name, subject, request):
    errors = elbow_errors(data / "exports" / name, subject)
    assert np.isfinite(errors).mean() > 0.95
    assert np.nanpercentile(errors, 75) < 0.5
    if "tennis" in name:
        reason = "after a serve with the shoulder hidden, untrusted rows blend back from 30 deg off"
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    assert np.sqrt(np.nanmean(errors**2)) < 2


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("exports/motive_two_people.c3d", "2 people: Derrick, Viktor"),
        ("exports/qualisys.tsv", "for Hip, Wrist, Palm1.* hand_top, .*right_elbow"),
        ("exports/vicon_nexus.csv", "for Hip, Shoulder.* ADL001:RSHO1"),
        ("exports/motive_1.21.csv", "for Hip, Shoulder.* Rigid Body 1:Marker1"),
        ("bags/talker_mcap", r"no markers.* mocap/markers.* /topic \(std_msgs/String, 10"),
        ("bags/talker_sqlite3", r"no markers.* mocap/markers.* /topic \(std_msgs/String, 10"),
    ],
)
def test_real_recordings_with_no_arm_say_what_is_missing_and_what_is_there(data, name, message):
    with pytest.raises(InputError, match=message):
        read_markers(data / name, RecordingSettings())

import json

import numpy as np
import pytest

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.mocap.calibration import Calibration, calibrate, calibrate_from_motion
from bionic_arm_transfer.mocap.kalman import MarkerFilter
from bionic_arm_transfer.settings.marker_filter import MarkerFilterSettings


@pytest.mark.parametrize("side", ["right", "left"])
def test_the_pose_gives_the_persons_build(new_rig, side):
    person = new_rig(side=side).person
    raw = person.calibration_track()
    for track in (raw, MarkerFilter(MarkerFilterSettings()).run(raw)):
        found = calibrate(track, side)
        expected = person.heading, person.upper_arm, person.forearm
        assert (found.heading, found.upper_arm, found.forearm) == pytest.approx(expected, abs=1e-3)
        np.testing.assert_allclose(found.palm, person.palm, atol=1e-3)
        assert not found.assumptions


@pytest.mark.parametrize(
    ("pose", "complaint"),
    [
        ((10, 0, 0, 0, 0, 0, 0), "from level"),
        ((50, 0, 0, 90, 0, 0, 0), "elbow is bent"),
        ((90, 70, 0, 0, 0, 0, 0), "straight ahead"),
        ((90, 0, 0, 0, 90, 0, 0), "thumb"),
        ((90, 0, 0, 0, 0, -70, 0), "wrist is bent"),
    ],
)
def test_another_pose_is_refused(rig, pose, complaint):
    with pytest.raises(InputError, match=complaint):
        calibrate(rig.through(pose, pose)[0], "right")


def test_a_moving_arm_and_the_wrong_side_are_refused(rig):
    with pytest.raises(InputError, match="wrist moves"):
        calibrate(rig.through((80, 0, 0, 0, 0, 0, 0), (100, 0, 0, 0, 0, 0, 0))[0], "right")
    with pytest.raises(InputError, match="For a left arm"):
        calibrate(rig.person.calibration_track(), "left")


@pytest.mark.parametrize("method", [calibrate, calibrate_from_motion])
def test_a_wrong_unit_and_missing_markers_are_named(rig, method):
    track = rig.person.calibration_track()
    with pytest.raises(InputError, match=r"is \d+ m long.*unit"):
        method(track._replace(points=track.points * 1000), "right")
    with pytest.raises(InputError, match="never seen: Elbow, Wrist"):
        method(rig.without(track, "Elbow Wrist"), "right")


@pytest.mark.parametrize(
    ("missing", "assumed", "degrees"),
    [
        ("Hip", "to OtherShoulder", 1),
        ("OtherShoulder", "to Sternum", 20),
        ("Sternum OtherShoulder", "on average", 20),
    ],
)
def test_motion_calibrates_and_says_what_it_assumed(rig, missing, assumed, degrees):
    track, truth = rig.act()
    track = rig.without(track, missing)
    calibration = calibrate_from_motion(track, "right")
    assert assumed in calibration.assumptions[0]
    errors = np.degrees(np.abs(rig.angles(track, calibration).angles - truth)).max(axis=0)
    assert errors[:3].max() < degrees + 0.5
    assert errors[3] < 0.6
    assert errors[4:].max() < 25


def test_a_file_gives_the_calibration_back(rig, tmp_path):
    saved = calibrate_from_motion(rig.without(rig.act()[0], "Sternum Palm2"), "right")
    saved.save(tmp_path / "é.json")
    loaded = Calibration.load(tmp_path / "é.json")
    assert loaded.to_json() == saved.to_json()
    np.testing.assert_array_equal(loaded.palm, saved.palm)
    text = "\ufeff" + saved.to_json().replace("\n", "\r\n")
    assert Calibration.from_json(text.encode()).to_json() == saved.to_json()


def test_a_newer_file_is_refused(rig):
    with pytest.raises(InputError, match="version 2"):
        Calibration.from_json(json.dumps(json.loads(rig.calibration.to_json()) | {"version": 2}))


def test_a_damaged_file_gives_a_calibration_or_a_message(rig, fuzz):
    refused = 0
    for damaged in fuzz.mutations(rig.calibration.to_json(), 600):
        try:
            Calibration.from_json(damaged)
        except InputError:
            refused += 1
    assert 100 < refused < fuzz.inputs

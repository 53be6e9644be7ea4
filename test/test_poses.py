import numpy as np
import pytest
from vrpn_support import PERSON, STANDING, body_poses, fitting_angles

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.frames import PoseFrame
from bionic_arm_transfer.names import ELBOW, HIP, METRES_PER_UNIT, ROLES
from bionic_arm_transfer.poses import PoseConverter, assemble_track
from bionic_arm_transfer.settings.mocap_source import SEGMENTS, BodySettings


def step(converter, number, points):
    poses = {slot: (*point, 0, 0, 0, 1) for slot, point in enumerate(points.tolist())}
    return converter.step(PoseFrame(0.01 * number, poses))


@pytest.mark.parametrize("unit", METRES_PER_UNIT)
def test_units_and_the_up_axis_are_converted(unit):
    y_up = STANDING[:, [1, 2, 0]] / METRES_PER_UNIT[unit]
    np.testing.assert_allclose(step(PoseConverter(unit, "y"), 0, y_up), STANDING, atol=1e-6)


@pytest.mark.parametrize(("given", "true"), [("m", "mm"), ("m", "cm"), ("mm", "m"), ("cm", "mm")])
def test_a_wrong_unit_gives_no_markers_and_names_the_right_one(given, true):
    converter = PoseConverter(given, "z")
    assert step(converter, 0, STANDING / METRES_PER_UNIT[true]) is None
    assert f"set 'unit: {true}'" in converter.fault


@pytest.mark.parametrize("unit", ["m", "mm"])
@pytest.mark.parametrize("value", [0.0, np.nan, np.inf, 9999999.0, -9999999.0, 999999.9999, 1e308])
def test_sentinels_hide_a_marker(unit, value):
    points = STANDING / METRES_PER_UNIT[unit]
    points[ELBOW] = value * 0.001 / METRES_PER_UNIT[unit]
    hidden = np.isnan(step(PoseConverter(unit, "z"), 0, points)).all(axis=1)
    assert np.flatnonzero(hidden).tolist() == [ELBOW]


@pytest.mark.parametrize(("speed", "grace"), [(0.005, [0]), (0.0001, [4, 5])])
@pytest.mark.parametrize("role", [HIP, ELBOW])
def test_a_frozen_marker_is_hidden_and_a_moving_one_at_once(role, speed, grace):
    converter, seen = PoseConverter("m", "z"), []
    for number in range(40):
        points = STANDING + speed * number
        if 10 <= number < 30:
            points[role] = STANDING[role] + speed * 9
        seen.append(not np.isnan(step(converter, number, points)[role, 0]))
        assert converter.screen.hidden == ({} if seen[-1] else {role: "frozen"})
    assert all(seen[:10] + seen[30:]) and sum(seen[10:30]) in grace


def test_only_the_hip_may_be_a_fixed_point():
    converter = PoseConverter("m", "z")
    points = [step(converter, number, STANDING) for number in range(20)][-1]
    assert np.flatnonzero(~np.isnan(points[:, 0])).tolist() == [HIP]


def test_recorded_topics_give_back_the_track_across_chunks(monkeypatch):
    monkeypatch.setattr("bionic_arm_transfer.poses._REPORTS_A_CHUNK", 100)
    times, points = PERSON.markers(*PERSON.perform("drink_water"), occlusion=2)
    streams = {}
    for slot, role in enumerate(ROLES):
        seen = ~np.isnan(points[:, slot, 0])
        poses = np.pad(1000.0 * points[seen, slot], ((0, 0), (0, 4)))
        streams[role] = times[seen] + 1e-4 * slot, poses
    track = assemble_track(streams, "mm", "z")
    np.testing.assert_allclose(track.points, points, atol=1e-6)
    np.testing.assert_allclose(track.times, times, atol=1e-3)
    with pytest.raises(InputError, match=r"the arm is 5.* m long"):
        assemble_track(streams, "m", "z")


def test_recorded_bodies_are_fitted_in_a_y_up_room_or_refused():
    angles = fitting_angles()
    poses = body_poses(angles)[..., [1, 2, 0, 4, 5, 3, 6]]
    times = np.arange(len(poses)) / 50

    def track(rows):
        streams = {name: (times[rows], poses[rows, n]) for n, name in enumerate(SEGMENTS)}
        return assemble_track(streams, "m", "y", BodySettings("a", "b", "c"))

    elbow = track(slice(None)).points[450:, ELBOW]
    np.testing.assert_allclose(elbow, PERSON.points(angles)[450:, ELBOW], atol=0.008)
    with pytest.raises(InputError, match="does not show how the rigid bodies sit"):
        track(slice(450, None))

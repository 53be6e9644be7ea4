import numpy as np
import pytest

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.names import ELBOW, JOINTS, OTHER_SHOULDER, PALM1, PALM3, SHOULDER, WRIST
from bionic_arm_transfer.simulation.person import ACTIONS, REST_POSE, Person, move

# Well inside an adult's ranges, and away from a straight elbow and a level sideways arm.
LOWEST = np.radians([-30, -20, -45, 16, -60, -50, -30])
HIGHEST = np.radians([120, 70, 70, 135, 88, 50, 22])
TABLE_1 = {
    "drink_water": ["shoulder_rotation", "wrist_flexion"],
    "pour_water": ["forearm_pronation"],
    "draw_circle": ["shoulder_abduction", "wrist_flexion"],
    "take_cup": [],
    "move_cup": ["shoulder_abduction"],
}


def motions(people=25):
    for seed in range(people):
        person = Person.random(seed)
        yield from ((person, *person.perform(action, seed)) for action in ACTIONS)
        yield person, *person.improvise(seed)


def test_motions_go_from_rest_to_rest_within_a_persons_ranges_and_speeds():
    for _, times, angles in motions():
        assert 5 < times[-1] < 11.5
        np.testing.assert_allclose(angles[[0, 1, -2, -1]], [REST_POSE] * 4, atol=1e-4)
        assert (angles > LOWEST).all() and (angles < HIGHEST).all()
        assert np.abs(np.diff(angles, axis=0)).max() * 100 < 4
        assert np.abs(np.diff(angles, 2, axis=0)).max() * 100**2 < 35


def test_the_arm_stays_clear_of_trunk_and_head():
    for person, _, angles in motions():
        points = person.points(angles)
        spine = points[0, [SHOULDER, OTHER_SHOULDER]].mean(axis=0)
        forearm = points[:, [ELBOW, WRIST]].mean(axis=1, keepdims=True)
        limb = np.concatenate([points[:, ELBOW : PALM3 + 1], forearm], axis=1)
        assert np.linalg.norm((limb - spine)[..., :2], axis=2).min() > 0.19


@pytest.mark.parametrize("action", ACTIONS)
def test_each_action_moves_the_joints_of_table_1_in_under_ten_seconds(action):
    for seed in range(10):
        times, angles = Person.random(seed).perform(action, seed)
        swing = dict(zip(JOINTS, np.degrees(np.ptp(angles, axis=0)), strict=True))
        assert times[-1] < 10
        for joint in ["shoulder_flexion", "elbow_flexion", "wrist_deviation", *TABLE_1[action]]:
            assert swing[joint] > 10, joint


def test_seeds_repeat_and_differ():
    def repeat(person, seed):
        return Person.random(person).perform("take_cup", seed)[1][:400]

    assert np.array_equal(repeat(1, 1), repeat(1, 1))
    assert np.abs(repeat(1, 1) - repeat(1, 2)).max() > 0.02
    assert np.abs(repeat(1, 1) - repeat(2, 1)).max() > 0.02


@pytest.mark.parametrize(("side", "inwards"), [("right", 1), ("left", -1)])
def test_the_calibration_pose_is_arm_forward_and_thumb_up(side, inwards):
    person = Person.random(4, side)
    pose = person.calibration_track(noise=0).points[0]
    forward = np.array([np.cos(person.heading), np.sin(person.heading), 0])
    reach = (person.upper_arm + person.forearm) * forward
    np.testing.assert_allclose(pose[WRIST] - pose[SHOULDER], reach, atol=1e-6)
    assert pose[PALM1, 2] > pose[PALM3, 2] + 0.03
    assert inwards * np.cross(forward, pose[OTHER_SHOULDER] - pose[SHOULDER])[2] > 0.3


def test_noise_and_occlusion_are_as_asked():
    person = Person.random(0)
    times, angles = move(REST_POSE, REST_POSE + 0.5, 200)
    errors = person.markers(times, angles, noise=0.001, occlusion=0.5).points - person.points(
        angles
    )
    assert np.nanstd(errors) == pytest.approx(0.001, rel=0.02)
    gaps = (np.diff(np.isnan(errors[..., 0]).astype(int), axis=0) == 1).sum()
    assert gaps == pytest.approx(100, rel=0.3)


def test_an_unknown_action_names_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'drink_water'"):
        Person.random(0).perform("drink")

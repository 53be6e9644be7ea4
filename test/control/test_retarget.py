import numpy as np
import pytest
from arms import SHAPES, arm, urdf_text
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from benchmarks.robots import (
    MAKERS_ARMS,
    direction_errors,
    link_frames,
    person_directions,
    real_trials,
    robot_directions,
)
from bionic_arm_transfer.arm import segment_rotations
from bionic_arm_transfer.control.retarget import Retargeter
from bionic_arm_transfer.control.urdf import load_robot
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.settings.robot import RetargetingSettings, RobotSettings

LONGEST_STEP = 12 * 0.01 + 1e-9  # The documented 12 rad/s.
STILL = np.zeros(7)
EVERYDAY = np.radians([40, 15, 20, 70, 30, 10, 30])


def prepare(name, folder, **settings):
    robot_settings, trunk = arm(name, folder)
    robot = load_robot(robot_settings)
    return Retargeter(robot, RetargetingSettings(**settings)), robot, robot_settings, trunk


def everyday_poses(count):
    spread = np.radians([35, 20, 30, 40, 50, 30, 10])
    return EVERYDAY + spread * np.random.default_rng(0).uniform(-1, 1, (count, 7))


def solve_each(retargeter, poses):
    return np.array([retargeter.reset() or retargeter.solve(pose, STILL)[0] for pose in poses])


def follow(retargeter, angles):
    times = np.arange(len(angles)) / 100
    return retargeter.solve_track(times, angles, np.diff(angles, axis=0, append=angles[-1:]) * 100)


def test_the_shipped_arm_takes_the_persons_angles_even_in_singular_poses(tmp_path):
    retargeter, robot, *_ = prepare("ours", tmp_path)
    random = np.random.default_rng(1)
    poses = random.uniform(robot.lower + 0.05, robot.upper - 0.05, (200, 7))
    poses[:50, 1], poses[25:75, 3] = np.pi / 2, 0
    for pose, rates in zip(poses, random.uniform(-4, 4, (200, 7)), strict=True):
        q, v = retargeter.solve(pose, rates)
        assert q.tolist() == pose.tolist() and v == pytest.approx(rates)


@pytest.mark.parametrize("name", ["ours", *SHAPES])
def test_directions_match_by_independent_kinematics(name, tmp_path):
    retargeter, _, settings, trunk = prepare(name, tmp_path)
    poses = everyday_poses(100)
    assert retargeter.trunk == pytest.approx(trunk)
    assert direction_errors(settings, trunk, poses, solve_each(retargeter, poses)).max() < 0.05


@pytest.mark.parametrize("name", SHAPES)
def test_the_hand_turns_about_its_axis_as_the_persons_does(name, tmp_path):
    retargeter, _, settings, trunk = prepare(name, tmp_path)
    poses = everyday_poses(30)
    tips = link_frames(settings, solve_each(retargeter, poses))[:, 7, :3, :3]
    grip = tips.transpose(0, 2, 1) @ trunk @ segment_rotations(poses)[:, 2]
    assert np.abs(grip - grip[0]).max() < 0.01


@pytest.mark.parametrize("name", SHAPES)
def test_velocities_are_the_rate_of_the_positions(name, tmp_path):
    swing = 0.25 * np.sin(np.outer(np.arange(300) / 100, np.linspace(1, 3, 7)))
    q, v = follow(prepare(name, tmp_path)[0], EVERYDAY + swing)
    assert np.abs(v).max() > 0.5
    assert v[:-1] == pytest.approx(np.diff(q, axis=0) * 100, abs=1e-3)


@pytest.mark.parametrize("miss", [0, 0.5, 2, 5, 10])
@pytest.mark.parametrize(
    ("name", "start", "end", "beside"),
    [
        ("cobot", [40, 15, 20, 70, 30, -40, 0], [40, 15, 20, 70, 30, 40, 0], 6),
        ("cobot", [90, 30, 0, 60, 0, 0, 30], [90, 85, 0, 60, 0, 0, 30], 0),
        ("offsets", [40, 15, 20, 60, 0, 0, 30], [40, 15, 60, 0, 0, 0, 30], 3),
    ],
    ids=["wrist", "shoulder", "elbow"],
)
def test_it_keeps_moving_through_singular_poses(name, start, end, beside, miss, tmp_path):
    retargeter, _, settings, trunk = prepare(name, tmp_path)
    there = np.linspace(start, end, 200)
    angles = np.radians(np.concatenate([there, there[::-1]]) + miss * np.eye(7)[beside])
    angles += np.random.default_rng(2).normal(0, 0.001, angles.shape)
    q, _ = follow(retargeter, angles)
    errors = direction_errors(settings, trunk, angles, q)
    assert errors.max() < 7 and errors[[0, -1]].max() < 0.05
    assert np.abs(np.diff(q, axis=0)).max() <= LONGEST_STEP


def test_a_straight_still_wrist_does_not_spin_with_noise(tmp_path):
    angles = np.radians(np.random.default_rng(3).normal([40, 15, 20, 70, 30, 0, 0], 0.1, (300, 7)))
    q, _ = follow(prepare("cobot", tmp_path)[0], angles)
    assert np.ptp(q, axis=0).max() < 0.1


def test_a_wrist_that_circles_without_end_never_jumps_and_is_found_again(tmp_path):
    retargeter, _, settings, trunk = prepare("cobot", tmp_path)
    phase, size = np.linspace(0, 6 * np.pi, 900), np.interp(range(900), [600, 800], [0.5, 0.0])
    angles = np.tile(EVERYDAY, (900, 1))
    angles[:, 5], angles[:, 6] = size * np.sin(phase), size * np.cos(phase)
    angles = np.concatenate([angles, np.linspace(angles[-1], EVERYDAY, 200)])
    q, _ = follow(retargeter, angles)
    assert np.abs(np.diff(q, axis=0)).max() <= LONGEST_STEP
    assert direction_errors(settings, trunk, angles, q)[-1].max() < 0.05


@pytest.mark.parametrize("name", ["ours", *SHAPES])
def test_at_a_limit_no_pose_nearby_is_better(name, tmp_path):
    settings, trunk = arm(name, tmp_path)
    free = load_robot(settings)
    wanted = Retargeter(free, RetargetingSettings()).solve(EVERYDAY, STILL)[0]
    target = person_directions(EVERYDAY[None], trunk)[0, :2]
    for joint in range(4):
        # Every other branch is cut off too.
        ranges = np.column_stack([wanted - 1.2, wanted + 1.2])
        ranges[joint, 1] = wanted[joint] - 0.3
        limits = {key: {"range": ends} for key, ends in zip(free.joints, ranges, strict=True)}
        robot = load_robot(RobotSettings(**{**vars(settings), "limits": limits}))
        q = Retargeter(robot, RetargetingSettings()).solve(EVERYDAY, STILL)[0]

        def errors(arm_angles, q=q):
            pose = np.concatenate([arm_angles, q[4:]])[None]
            return (robot_directions(settings, pose)[0, :2] - target).ravel()

        best = least_squares(errors, q[:4], bounds=(robot.lower[:4], robot.upper[:4]))
        assert np.linalg.norm(errors(q[:4])) < np.linalg.norm(best.fun) + 1e-3


def test_reset_keeps_the_branch_that_the_robot_is_on(tmp_path):
    retargeter = prepare("cobot", tmp_path)[0]
    usual = retargeter.solve(EVERYDAY, STILL)[0]
    other = usual * [1, 1, 1, 1, 1, -1, 1] - np.pi * np.sign(usual) * [0, 0, 0, 0, 1, 0, 1]
    retargeter.reset(other + 0.1)
    assert retargeter.solve(EVERYDAY, STILL)[0] == pytest.approx(other)


@pytest.mark.parametrize("name", ["ours", "cobot"])
@pytest.mark.parametrize(
    ("settings", "rpy", "mirrored"),
    [
        ({"mounting": "upright", "turn": [0, 0, 0.3]}, [0, 0, 0.3], False),
        ({"mounting": "shoulder"}, [-np.pi / 2, 0, 0], False),
        ({"mounting": "shoulder", "mirror": True}, [-np.pi / 2, 0, 0], True),
    ],
)
def test_mounting_and_mirror_place_the_trunk(name, settings, rpy, mirrored, tmp_path):
    retargeter, _, robot_settings, _ = prepare(name, tmp_path, **settings)
    trunk = np.diag([1, -1 if mirrored else 1, 1]) @ Rotation.from_euler("xyz", rpy).as_matrix()
    pose = np.radians([[70, 10, 10, 50, 20, 10, 30]])
    assert direction_errors(robot_settings, trunk, pose, solve_each(retargeter, pose)).max() < 0.05


def test_lock_gain_and_offset_change_the_persons_angles(tmp_path):
    joints = {
        "elbow_flexion": {"gain": 0.5, "offset": 0.2},
        "wrist_flexion": {"lock": True, "offset": 0.1},
    }
    q, v = prepare("ours", tmp_path, joints=joints)[0].solve(np.ones(7), np.ones(7))
    assert q == pytest.approx([1, 1, 1, 0.7, 1, 0.1, 1])
    assert v == pytest.approx([1, 1, 1, 0.5, 1, 0, 1])
    with pytest.raises(InputError, match="Did you mean 'elbow_flexion'"):
        RetargetingSettings(joints={"elbow": {}})


@pytest.mark.parametrize("name", ["ours", *SHAPES])
def test_person_angles_undo_the_retargeting(name, tmp_path):
    retargeter = prepare(name, tmp_path, joints={"elbow_flexion": {"gain": 0.9, "offset": 0.1}})[0]
    poses = everyday_poses(10)
    found = np.array([retargeter.person_angles(q) for q in solve_each(retargeter, poses)])
    assert found == pytest.approx(poses, abs=1e-3)


def test_a_track_equals_frame_by_frame_solving_and_skips_lost_rows(tmp_path):
    retargeter = prepare("offsets", tmp_path)[0]
    times, angles = np.arange(50) / 100, np.linspace(*everyday_poses(2), 50)
    angles[20, 4] = np.nan
    q, v = retargeter.solve_track(times, angles, np.ones((50, 7)))
    assert np.isnan(q[20]).all() and np.isnan(v[20]).all()
    for index in (*range(20), *range(21, 50)):
        live = retargeter.solve(angles[index], np.ones(7), 0.02 if index == 21 else 0.01)
        assert live[0] == pytest.approx(q[index], abs=1e-6)


def test_a_frame_that_is_not_seven_numbers_is_refused_and_changes_nothing(tmp_path):
    retargeter = prepare("cobot", tmp_path)[0]
    before = retargeter.solve(EVERYDAY, STILL)[0]
    for angles in (np.full(7, np.nan), np.zeros(6)):
        with pytest.raises(InputError, match="seven finite"):
            retargeter.solve(angles, STILL)
    assert retargeter.solve(EVERYDAY, STILL)[0] == pytest.approx(before)


def test_a_tip_at_the_last_joint_gives_the_same_hand():
    solutions = []
    for tip in ("tip", "l7"):
        robot = load_robot(RobotSettings(tip=tip), urdf_text())
        solutions.append(Retargeter(robot, RetargetingSettings()).solve(EVERYDAY, STILL)[0])
    assert solutions[0] == pytest.approx(solutions[1])


def test_the_makers_arms_follow_real_trials_on_one_branch(data, tmp_path):
    trials = real_trials("[dr]*_1.trc")
    for name in MAKERS_ARMS:
        retargeter, robot, settings, trunk = prepare(name, tmp_path)
        errors = []
        for trial in trials:
            q, _ = retargeter.solve_track(trial.times, trial.angles, trial.velocities)
            assert (q >= robot.lower).all() and (q <= robot.upper).all()
            assert np.abs(np.diff(q, axis=0)).max() <= LONGEST_STEP
            errors.append(direction_errors(settings, trunk, trial.angles[::20], q[::20]))
        assert np.median(np.concatenate(errors).max(axis=1)) < 0.1, name

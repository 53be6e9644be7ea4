import contextlib

import numpy as np
import pytest
from arms import SHAPES, arm, urdf_text

from benchmarks.robots import MAKERS_ARMS, link_frames
from bionic_arm_transfer.control.collision import CollisionModel
from bionic_arm_transfer.control.retarget import Retargeter
from bionic_arm_transfer.control.urdf import description_text, load_robot
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.files import shipped
from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.settings.robot import CollisionSettings, RetargetingSettings, RobotSettings

COBOT = urdf_text()


def load(text=COBOT, **settings):
    return load_robot(RobotSettings(**settings), text)


def test_the_shipped_arm_has_the_persons_joints_and_needs_no_assumptions():
    robot = load_robot(RobotSettings())
    assert robot.joints == JOINTS and not robot.notes
    assert {*robot.velocity, *robot.acceleration, *robot.jerk} == {5, 40, 2000}


@pytest.mark.parametrize("name", ["ours", *SHAPES, *MAKERS_ARMS])
def test_points_and_their_speed_agree_with_independent_kinematics(name, tmp_path, request):
    if name in MAKERS_ARMS:
        request.getfixturevalue("data")
    settings, _ = arm(name, tmp_path)
    robot = load_robot(settings)
    q, v = np.random.default_rng(0).uniform(-2, 2, (2, 20, 7))
    here, later = (link_frames(settings, at)[:, 1::2, :3, 3] for at in (q, q + 1e-7 * v))
    assert robot.points(q) == pytest.approx(here, abs=1e-9)
    speeds = np.linalg.norm(later - here, axis=-1)[:, 1:].max(axis=1) / 1e-7
    assert list(map(robot.point_speed, q, v)) == pytest.approx(speeds, abs=1e-5)


def test_an_origin_far_along_its_axis_is_moved_to_the_limb():
    shifted = list(SHAPES["cobot"])
    shifted[5] = ("0 0.06 0.2", *shifted[5][1:])
    shifted[6] = ("0 -0.06 0.08", *shifted[6][1:])
    assert load(urdf_text(shifted)).chain.points == pytest.approx(load().chain.points)


def test_limits_are_the_tightest_of_urdf_settings_and_caps():
    text = COBOT.replace('velocity="2"/>', 'velocity="9" acceleration="7" jerk="90"/>', 1).replace(
        "</joint>", '<safety_controller soft_lower_limit="-1" soft_upper_limit="4"/></joint>', 1
    )
    robot = load(text, limits={"j2": {"range": [-9, 1], "velocity": 3}, "j3": {"velocity": 0.5}})
    assert (robot.lower[:2].tolist(), robot.upper[:2].tolist()) == ([-1, -2.2], [3, 1])
    assert robot.velocity[:3].tolist() == [5, 2, 0.5]
    assert (robot.acceleration[:2].tolist(), robot.jerk[:2].tolist()) == ([7, 16], [90, 2000])


def test_missing_and_zero_limits_are_cautious_and_reported():
    text = COBOT.replace(
        'lower="-2.2" upper="2.2" velocity="2"', 'lower="0" upper="0" velocity="0"'
    )
    text = text.replace('"j1" type="revolute"', '"j1" type="continuous"')
    robot = load(text)
    assert robot.upper[:2] == pytest.approx([np.pi, np.pi / 2]) and robot.velocity[1] == 1
    for words in ("j1 no position", "j2 no position", "j2 no velocity", "no acceleration"):
        assert any(words in note for note in robot.notes)
    stated = load(text, limits={"j2": {"range": [-2, 2], "velocity": 3}})
    assert (stated.upper[1], stated.velocity[1]) == (2, 3)
    assert not any("j2" in note for note in stated.notes)


def test_the_makers_quirks_are_understood(data, tmp_path):
    robots = {name: load_robot(arm(name, tmp_path)[0]) for name in MAKERS_ARMS}
    assert robots["iiwa"].acceleration[0] == 8.57
    assert robots["Panda"].upper[3] < 0
    assert robots["Gen3"].upper[0] == np.pi
    assert set(robots["Reachy"].velocity) == {1}
    with pytest.raises(InputError, match=r"several arms.*right_tip.*left_tip"):
        load_robot(RobotSettings(urdf=data / "urdf" / "reachy.urdf"))


@pytest.mark.parametrize(
    ("old", "new", "settings", "message"),
    [
        ("", "", {"tip": "tipp"}, "unknown link 'tipp'. Did you mean 'tip'.*l0, tip, l1"),
        ("", "", {"base": "nowhere"}, "unknown link 'nowhere'.*Known: l0"),
        ("", "", {"tip": "l6"}, r"6 moving joints \(j1, .*needs seven"),
        ("", "", {"base": "l2"}, "longest chain has 5"),
        ("", "", {"base": "tip", "tip": "l0"}, "swapped"),
        ("", "", {"limits": {"j9": {}}}, "unknown joint 'j9'"),
        ("", "", {"limits": {"j1": {"range": [4, 5]}}}, "no room"),
        ('"fixed"', '"revolute"', {"tip": "tip"}, "8 moving joints"),
        ('"revolute"', '"prismatic"', {}, "'j1' is of type 'prismatic'"),
        ("</joint>", '<mimic joint="j2"/></joint>', {}, "mimics"),
        ('name="j2"', 'name="j1"', {}, "a name of its own"),
        ('<axis xyz="0 0 1"', '<axis xyz="0 0 0"', {}, "zero axis"),
        ('<axis xyz="0 1 0"', '<axis xyz="0 0 1"', {}, "'j1' and 'j2' turn about parallel axes"),
        ("0 0 0.15", "0 0 0,15", {}, "three numbers"),
        ("0 0 0.15", "0 0 nan", {}, "three numbers"),
        ("0 0 0.05", "0 0 50", {}, "must be in metres"),
        ('velocity="2"', 'velocity="fast"', {}, "'fast' as its velocity"),
        ('<parent link="l0"', '<parent link="l7"', {}, "loop"),
        ('<parent link="l0"', '<parent link="gone"', {}, "unknown link 'gone'"),
        ('<child link="l1"', '<child link="l2"', {}, "must be a tree"),
        ("</robot>", "", {}, "not a URDF"),
    ],
)
def test_what_is_no_arm_is_refused_with_the_cause(old, new, settings, message):
    with pytest.raises(InputError, match=message):
        load(COBOT.replace(old, new, 1), **settings)


def test_a_missing_file_and_a_topic_without_a_node_are_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        load_robot(RobotSettings(urdf=tmp_path / "absent.urdf"))
    with pytest.raises(InputError, match="Give its URDF file"):
        load_robot(RobotSettings(topic="robot_description"))


def test_xacro_is_expanded_with_its_arguments(tmp_path):
    path = tmp_path / "arm.xacro"
    start = '<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">'
    path.write_text(COBOT.replace('<robot name="made_up">', start).replace("0.15", "$(arg h)"))
    robot = load_robot(RobotSettings(urdf=path, xacro_arguments=["h:=0.5"]))
    assert robot.chain.points[0, 2] == pytest.approx(0.7)
    with pytest.raises(InputError, match="xacro cannot expand"):
        load_robot(RobotSettings(urdf=path))


def test_the_mock_hardware_is_the_shipped_arm_with_every_joint_controlled():
    settings = RobotSettings(urdf=shipped("urdf", "bionic_arm_mock.urdf.xacro"))
    assert load_robot(settings).joints == JOINTS
    hardware = description_text(settings).partition("<ros2_control")[2]
    assert all(f'<joint name="{joint}">' in hardware for joint in JOINTS)


def test_a_damaged_description_gives_a_usable_robot_or_an_input_error(fuzz):
    usable = 0
    for damaged in fuzz.mutations(COBOT, 2000):
        with contextlib.suppress(InputError):
            robot = load(damaged)
            retargeter = Retargeter(robot, RetargetingSettings())
            q, v = retargeter.solve(np.full(7, 0.4), np.ones(7))
            assert np.isfinite(v).all() and (robot.lower <= q).all() and (q <= robot.upper).all()
            assert np.isfinite(CollisionModel(robot, CollisionSettings()).gaps(q)).all()
            usable += 1
    assert usable > 40

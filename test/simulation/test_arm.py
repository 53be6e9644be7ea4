import numpy as np
import pytest

from benchmarks.bridge_rig import STILL, Rig
from bionic_arm_transfer.control.trajectory import Waypoint
from bionic_arm_transfer.control.urdf import load_robot
from bionic_arm_transfer.settings.bridge import BridgeSettings
from bionic_arm_transfer.settings.robot import RobotSettings
from bionic_arm_transfer.simulation.arm import SimulatedArm


def moving(goal, seconds, lag):
    robot = load_robot(RobotSettings())
    arm = SimulatedArm(robot, STILL, lag)
    arm.step(0.0)
    arm.controller.accept(robot.joints, [Waypoint(seconds, [goal] * 7)], 0.0)
    return robot, arm


@pytest.mark.parametrize("steps", [3, 100])
@pytest.mark.parametrize("lag", [0.0, 0.05])
def test_it_trails_a_steady_motion_by_its_lag_at_any_step(steps, lag):
    _, arm = moving(1.0, 1.0, lag)
    for time in np.linspace(0, 0.9, steps):
        arm.step(time)
    assert arm.positions == pytest.approx(0.9 - lag, abs=1e-6)


def test_it_has_a_top_speed_and_end_stops():
    robot, arm = moving(9.0, 0.01, 0.02)
    arm.step(0.1)
    assert arm.velocities == pytest.approx(robot.velocity)
    arm.step(5.0)
    assert arm.positions == pytest.approx(robot.upper)


def test_it_holds_still_when_time_goes_back():
    _, arm = moving(1.0, 1.0, 0.0)
    for time in (0.5, 0.1, 0.9):
        arm.step(time)
    assert arm.positions == pytest.approx(0.5)


def test_a_slow_servo_at_full_speed_is_no_following_error():
    rig = Rig(BridgeSettings(simulated=True, auto_engage=True, speed=1.0))
    arm = SimulatedArm(rig.robot, STILL, lag=0.1)
    rig.controller, furthest = arm.controller, 0.0
    for frame in range(300):
        rig.wait(0.01)
        arm.step(rig.now)
        rig.measure(arm.positions)
        rig.feed(np.eye(7)[0] * (1 - np.cos(frame * 0.045)))
        furthest = max(furthest, abs(rig.positions[0] - arm.positions[0]))
    assert rig.bridge.following and furthest > 2 * rig.settings.following_error

import numpy as np
import pytest
from servo_support import BUSES, servos_on, set_patience

from bionic_arm_transfer.control.trajectory import Waypoint
from bionic_arm_transfer.control.urdf import load_robot
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.settings.robot import RobotSettings
from bionic_arm_transfer.workflows.servo_driver import ServoDriver

COUNT = 2 * np.pi / 4096


class Rig:
    """A driver on a clock of its own, ten milliseconds a step."""

    def __init__(self, bus, settings):
        robot = load_robot(RobotSettings(limits={"shoulder_flexion": {"range": [-1, 1]}}))
        self.bus, self.driver, self.now = bus, ServoDriver(settings, robot), 0.0
        self.start = self.run(2)

    def run(self, steps):
        for _ in range(steps):
            self.now += 0.01
            measured = self.driver.step(self.now)
        return measured

    def send(self, change, seconds):
        self.driver.controller.accept(JOINTS, [Waypoint(seconds, self.start + change)], self.now)


@pytest.fixture(params=BUSES)
def rig(request, tmp_path, monkeypatch):
    set_patience(monkeypatch, 250)
    with servos_on(tmp_path, request.param) as (bus, settings):
        running = Rig(bus, settings)
        yield running
        running.driver.close()


def test_goals_follow_the_trajectory_and_then_hold(rig):
    rig.send(0.2, 0.2)
    assert rig.run(11) == pytest.approx(rig.start + 0.1, abs=COUNT) and rig.driver.moving(rig.now)
    assert rig.run(20) == pytest.approx(rig.start + 0.2, abs=COUNT)
    assert not rig.driver.moving(rig.now)


def test_goals_keep_to_the_robots_speed_and_range_whatever_is_asked(rig):
    rig.send(2.0, 0.01)
    assert rig.run(30)[0] == pytest.approx(1, abs=COUNT)
    assert np.diff(rig.bus.servos[1].path).max() * COUNT < 1.3 * 5 * 0.01


def test_a_trajectory_that_starts_far_away_is_refused(rig):
    rig.driver.admit(JOINTS, rig.start + 0.3, 0.06)
    with pytest.raises(InputError, match="elbow_flexion jump"):
        rig.driver.admit(JOINTS, rig.start + np.eye(7)[3], 0.06)


def test_one_failed_read_gives_no_state_and_no_fault(rig):
    rig.bus.servos[7].silent = True
    assert rig.run(1) is None and not rig.driver.fault
    rig.bus.servos[7].silent = False
    assert rig.run(1) == pytest.approx(rig.start)


def test_after_unplugging_it_holds_wherever_the_arm_has_sunk_to(rig):
    rig.send(0.5, 5.0)
    rig.run(5)
    rig.bus.unplug()
    assert rig.run(60) is None and "Cannot use the port" in rig.driver.fault
    with pytest.raises(InputError, match="not ready"):
        rig.driver.admit(JOINTS, rig.start, 0.06)
    for servo in rig.bus.servos.values():
        servo.restart()
        servo.position, servo.path = 1500, []
    rig.bus.plug()
    assert rig.run(80) is not None and not rig.driver.fault
    assert all(servo.torque and set(servo.path) == {1500} for servo in rig.bus.servos.values())


def test_a_servo_that_restarts_gets_its_torque_back_where_it_is(rig):
    servo = rig.bus.servos[3]
    servo.restart()
    servo.position, servo.path = 2000, []
    rig.run(45)
    assert "Servo 3" in rig.driver.fault
    rig.run(55)
    assert servo.torque and set(servo.path) == {2000}


@pytest.mark.parametrize("stall", [0.11, 3])
def test_a_stalled_driver_drops_its_trajectory(rig, stall):
    rig.send(0.5, 1.0)
    rig.now += stall
    assert rig.run(1) is None and "stalled" in rig.driver.fault
    assert rig.run(60) == pytest.approx(rig.start)

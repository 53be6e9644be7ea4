import time

import numpy as np
import pytest
from servo_support import BUSES, servos_on, set_patience

from bionic_arm_transfer.devices.servo_arm import ServoArm
from bionic_arm_transfer.devices.servo_bus import BusError
from bionic_arm_transfer.devices.servo_check import check_servos
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.settings.base import changed
from bionic_arm_transfer.settings.servo_driver import ServoDriverSettings
from bionic_arm_transfer.simulation.servos import SimulatedDynamixel, SimulatedFeetech

COUNT = 2 * np.pi / 4096
only_dynamixel = pytest.mark.parametrize("rig", ["dynamixel"], indirect=True)


@pytest.fixture(params=BUSES)
def rig(request, tmp_path, monkeypatch):
    set_patience(monkeypatch, 250)
    with servos_on(tmp_path, request.param) as (bus, settings):
        arm = ServoArm(settings, JOINTS)
        yield arm, bus, settings
        arm.close()


def test_the_simulated_servos_answer_with_the_protocols_bytes():
    position = SimulatedDynamixel.answer(1, 0, SimulatedDynamixel.encode(2048))
    assert position.hex(" ") == "ff ff fd 00 01 08 00 55 00 00 08 00 00 1c 38"
    position = SimulatedFeetech.answer(1, 0, SimulatedFeetech.encode(2048))
    assert position.hex(" ") == "ff ff 01 04 00 00 08 f2"


def test_torque_comes_on_without_a_move_and_stays_on_after_closing(rig):
    arm, bus, _ = rig
    arm.open()
    assert not any(servo.torque for servo in bus.servos.values())
    assert arm.hold() == pytest.approx(np.array([152, 152, 152, 400, 152, 152, 152]) * COUNT)
    arm.close()
    assert all(servo.torque and set(servo.path) == {2200} for servo in bus.servos.values())


def test_goals_follow_zero_sign_and_gear_and_keep_within_each_servos_travel(rig):
    arm, bus, _ = rig
    arm.open()
    arm.hold()
    arm.write(np.array([100, -100, 0, 500, 9000, -9000, 0]) * COUNT)
    assert arm.read()[:4] == pytest.approx(np.array([100, -100, 0, 500]) * COUNT)
    positions = [servo.position for servo in bus.servos.values()]
    assert positions == [2148, 1948, 2048, 2000, 4095, 0, 2048]


def test_negative_counts_work_in_a_multi_turn_mode(rig):
    arm, bus, settings = rig
    bus.servos[1].table[11:13] = b"\x04\x00" if settings.bus == "dynamixel" else b"\x00\x00"
    bus.servos[1].position = -300
    arm.open()
    angles = arm.hold()
    assert angles[0] == pytest.approx(-2348 * COUNT)
    arm.write(angles - 10 * COUNT)
    assert arm.read()[0] == pytest.approx(-2358 * COUNT) and bus.servos[1].position == -310


@pytest.mark.parametrize("silent", [[3], [7], range(1, 8)])
def test_a_failed_read_is_an_error_that_names_the_servo(rig, silent):
    arm, bus, _ = rig
    arm.open()
    arm.read()
    for number in silent:
        bus.servos[number].silent = True
    with pytest.raises(BusError, match=rf"Servo {silent[0]} \({JOINTS[silent[0] - 1]}\) does not"):
        arm.read()


def test_a_damaged_answer_is_never_a_position(rig, monkeypatch):
    arm, bus, _ = rig
    arm.open()
    arm.read()
    random = np.random.default_rng(0)
    set_patience(monkeypatch, 6)
    kind = type(bus.servos[1])
    answer = kind.answer

    def damaged(number, error, data):
        packet = bytearray(answer(number, error, data))
        if number == 4:
            packet[random.integers(len(packet))] ^= 1 << random.integers(8)
        return bytes(packet)

    monkeypatch.setattr(kind, "answer", staticmethod(damaged))
    for _ in range(30):
        with pytest.raises(BusError):
            arm.read()


def test_a_servos_own_fault_is_reported(rig):
    arm, bus, settings = rig
    arm.open()
    bus.servos[2].error = 0x80 if settings.bus == "dynamixel" else 32
    with pytest.raises(BusError, match=r"Servo 2 .*overload"):
        arm.read()


def test_a_restarted_servo_is_noticed(rig):
    arm, bus, _ = rig
    arm.open()
    arm.hold()
    arm.check(4)
    bus.servos[5].restart()
    with pytest.raises(BusError, match=r"Servo 5 .*restarted"):
        arm.check(4)


def test_a_servo_in_a_velocity_mode_gets_no_torque(rig):
    arm, bus, settings = rig
    bus.servos[6].table[11 if settings.bus == "dynamixel" else 33] = 1
    with pytest.raises(BusError, match=r"Servo 6 .*mode 1"):
        arm.open()
    assert not any(servo.torque for servo in bus.servos.values())


@only_dynamixel
def test_the_watchdog_is_on_and_is_cleared_after_it_trips(rig):
    _, bus, settings = rig
    arm = ServoArm(changed(settings, {"watchdog": 0.3}), JOINTS)
    arm.open()
    arm.hold()
    assert {servo.table[98] for servo in bus.servos.values()} == {15}
    time.sleep(0.35)
    with pytest.raises(BusError, match="stopped taking goals"):
        arm.check(0)
    arm.write(arm.hold() + 0.1)
    arm.check(0)
    arm.close()
    assert bus.servos[1].position > 2200


@only_dynamixel
def test_whole_turns_of_a_limp_servo_are_dropped(rig):
    arm, bus, _ = rig
    bus.servos[1].position = 4096 + 100
    arm.open()
    arm.hold()
    assert set(bus.servos[1].path) == {100}


def test_the_check_reads_the_servos_and_changes_nothing(rig):
    arm, bus, settings = rig
    assert "elbow_flexion 2200 (35.2 deg)" in check_servos(settings)
    assert not any(servo.torque or any(servo.table[servo.goal_at]) for servo in bus.servos.values())
    arm.open()
    with pytest.raises(InputError, match="Another program"):
        check_servos(settings)
    bus.unplug()
    with pytest.raises(InputError, match="Cannot use the port"):
        check_servos(settings)


@only_dynamixel
def test_wrong_settings_are_refused(rig):
    *_, settings = rig
    with pytest.raises(InputError, match="no 'shoulder_flexion'"):
        ServoArm(settings, ["j1", *JOINTS[1:]])
    with pytest.raises(InputError, match="give a servo for extra"):
        ServoArm(settings, [*JOINTS, "extra"])
    with pytest.raises(InputError, match="does not offer 12345"):
        check_servos(changed(settings, {"baud": 12345}))
    with pytest.raises(InputError, match="both have id 1"):
        changed(settings, {"servos.elbow_flexion.id": 1})
    with pytest.raises(InputError, match="port"):
        ServoArm(ServoDriverSettings(), JOINTS)

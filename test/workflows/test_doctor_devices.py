import time
import uuid
from contextlib import closing
from types import SimpleNamespace

import pytest
from vrpn_support import repeating

from bionic_arm_transfer.settings.config import Config
from bionic_arm_transfer.simulation.lsl import SimulatedOutlet
from bionic_arm_transfer.simulation.person import REST_POSE
from bionic_arm_transfer.simulation.servos import SimulatedBus
from bionic_arm_transfer.simulation.witmotion import SimulatedImu
from bionic_arm_transfer.workflows.doctor_devices import check_lsl, check_serial


def test_a_stream_is_listed_with_its_true_rate_and_offered_for_a_wrong_name():
    name = f"test_{uuid.uuid4().hex}"
    with (
        closing(SimulatedOutlet(name, 0)) as outlet,
        repeating(lambda _: outlet.step(time.monotonic(), REST_POSE)),
    ):
        listing, verdict = check_lsl(Config(mmg_source={"stream": name}), needed=True)
        _, fault = check_lsl(Config(mmg_source={"stream": name[:-1]}), needed=True)
    assert (name, "1000.0 Hz") in [(row[0], row[-1]) for row in listing.table]
    assert verdict.level == "ok" and "up to 500 Hz" in verdict.text
    assert fault.level == "fault" and f"Did you mean '{name}'" in fault.text


@pytest.fixture(autouse=True)
def no_usb_ports(monkeypatch):
    monkeypatch.setattr("bionic_arm_transfer.workflows.doctor_devices.comports", list)


def test_an_imu_is_heard_and_left_as_it_was_and_a_missing_one_is_named(tmp_path):
    imu = SimulatedImu(tmp_path / "imu")
    factory = dict(imu.saved)
    try:
        ports = {"port": imu.path, "forearm_port": tmp_path / "unplugged"}
        heard, missing = check_serial(Config(imu_source=ports))
    finally:
        imu.unplug()
    assert heard.level == "ok" and "9600 baud" in heard.text
    assert imu.saved == factory
    assert missing.level == "fault" and "unplugged: it does not exist" in missing.text


def test_servos_are_read_without_torque_and_a_silent_one_is_named(tmp_path):
    bus = SimulatedBus(tmp_path / "bus", "dynamixel", [1, 2])
    bus.plug()
    servos = {"shoulder": {"id": 1}, "elbow": {"id": 2}}
    config = Config(servo_driver={"port": bus.path, "servos": servos})
    try:
        (good,) = check_serial(config)
        bus.servos[2].silent = True
        (bad,) = check_serial(config)
    finally:
        bus.unplug()
    assert "2 Dynamixel servos answer" in good.text and good.level == "ok"
    assert bad.level == "fault" and "elbow" in bad.text
    assert not any(servo.torque for servo in bus.servos.values())


def test_a_port_that_is_not_ours_to_open_is_listed_with_the_group_to_join(monkeypatch, tmp_path):
    port = SimpleNamespace(device=str(tmp_path), description="USB adapter", vid=0x0403)
    monkeypatch.setattr("bionic_arm_transfer.workflows.doctor_devices.comports", lambda: [port])
    monkeypatch.setattr("os.access", lambda *_: False)
    (listing,) = check_serial(Config())
    assert f"add your user to the group {tmp_path.group()}" in listing.table[1][-1]

import time
import uuid
from contextlib import closing

import pytest
from vrpn_support import repeating

from bionic_arm_transfer.settings.config import Config
from bionic_arm_transfer.simulation.lsl import SimulatedOutlet
from bionic_arm_transfer.simulation.person import REST_POSE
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

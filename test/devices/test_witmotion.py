import os
import select
import time
from contextlib import ExitStack, closing

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from bionic_arm_transfer.devices import witmotion_protocol as protocol
from bionic_arm_transfer.devices.witmotion import WitMotion, listen
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.simulation.witmotion import SimulatedImu

SET_UP = {protocol.CONTENT: 0x0E, protocol.RATE: 9, protocol.BAUD: 6}


@pytest.fixture
def connect(tmp_path):
    with ExitStack() as stack:

        def plug_in(**options):
            sensor = SimulatedImu(tmp_path / "imu", **options)
            stack.callback(sensor.unplug)
            return sensor, stack.enter_context(closing(WitMotion(str(sensor.path))))

        yield plug_in


def read_until(imu, condition):
    readings, deadline = [], time.monotonic() + 60
    while not condition(readings):
        assert time.monotonic() < deadline, imu.problem
        readings += imu.read()
    return readings


def test_a_factory_imu_is_set_up_and_survives_noise_and_unplugging(connect):
    sensor, imu = connect()
    sensor.orientation = Rotation.from_euler("xyz", [0.3, -0.2, 2.0]).as_matrix()
    readings = read_until(imu, lambda readings: len(readings) > 60 and not imu.problem)
    np.testing.assert_allclose(readings[-1].angles, [0.3, -0.2, 2.0], atol=1e-4)
    assert sensor.saved == SET_UP

    sensor.send(np.random.default_rng(0).bytes(500))
    read_until(imu, lambda readings: imu.skipped_bytes >= 500 and len(readings) > 5)

    connections = imu.connections
    sensor.unplug()
    read_until(imu, lambda _: "unplugged" in imu.problem)
    read_until(imu, lambda _: "does not exist" in imu.problem)
    sensor.plug()
    read_until(imu, lambda readings: readings and not imu.problem)
    assert imu.connections > connections


def test_an_imu_that_changes_baud_rate_only_on_restart_is_read_meanwhile(connect):
    sensor, imu = connect(baud_needs_restart=True)
    read_until(imu, lambda readings: readings and "switched off and on" in imu.problem)
    assert sensor.saved == SET_UP


def test_listening_finds_the_baud_rate_and_changes_nothing(tmp_path):
    sensor = SimulatedImu(tmp_path / "imu")
    sensor.unplug()
    before = sensor.saved = {**sensor.saved, protocol.RATE: 8, protocol.BAUD: 5}
    sensor.plug()
    try:
        assert listen(str(sensor.path)) == 57600
    finally:
        sensor.unplug()
    assert sensor.saved is before


def test_nothing_is_written_to_another_device():
    line, terminal = os.openpty()
    with closing(WitMotion(os.ttyname(terminal))) as imu:
        read_until(imu, lambda _: "No WitMotion IMU is heard" in imu.problem)
        assert not select.select([line], [], [], 0)[0]
    os.close(line)
    os.close(terminal)


def test_a_port_that_cannot_be_opened_is_refused_with_the_cause(connect, tmp_path):
    (tmp_path / "file").touch()
    connect()
    causes = {"absent": "does not exist", "file": "not a serial port", "imu": "another program"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            WitMotion(str(tmp_path / name))

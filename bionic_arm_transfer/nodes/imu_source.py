"""Publishes WitMotion IMUs on ``imu/data`` and, once zeroed, the arm's ``imu/joint_angles``."""

import math
import threading
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Imu

from ..devices.witmotion import RATE, WitMotion
from ..devices.witmotion_protocol import Reading
from ..errors import InputError
from ..settings.imu_source import ImuSourceSettings
from ..workflows.imu_angles import ImuAngles
from . import qos
from .base import OK, WARN, Health, StackNode
from .messages import JointPublisher, to_stamp
from .reader import ReaderThread

# The forearm's orientation goes with the upper arm's while it is at most this many seconds old.
_FRESH_SECONDS = 0.15


class _Sensor:
    """One IMU and its topic, with the time and orientation of its latest reading."""

    def __init__(self, node: "ImuSource", port: str, topic: str, frame: str) -> None:
        self.device = WitMotion(port)
        self.time = -math.inf
        self.orientation = np.eye(3)
        self.connections = 0
        self._publisher = node.create_publisher(Imu, topic, qos.PUBLISH)
        self._message = Imu()
        self._message.header.frame_id = frame

    def publish(self, time: float, reading: Reading) -> None:
        rotation = Rotation.from_euler("xyz", reading.angles)
        self.time, self.orientation = time, rotation.as_matrix()
        message = self._message
        message.header.stamp = to_stamp(time)
        pose, rate, force = (
            message.orientation,
            message.angular_velocity,
            message.linear_acceleration,
        )
        pose.x, pose.y, pose.z, pose.w = rotation.as_quat().tolist()
        rate.x, rate.y, rate.z = reading.turn_rate.tolist()
        force.x, force.y, force.z = reading.acceleration.tolist()
        self._publisher.publish(message)


class ImuSource(StackNode[ImuSourceSettings]):
    """Reads an IMU on the upper arm, and perhaps one on the forearm, as reference for training."""

    def __init__(self) -> None:
        super().__init__("imu_source", ImuSourceSettings())
        settings = self.settings
        if not settings.port:
            raise InputError("port: give the IMU's serial port, such as /dev/ttyUSB0.")
        self._sensors = [_Sensor(self, settings.port, "imu/data", "imu_upper_arm")]
        if port := settings.forearm_port:
            self._sensors.append(_Sensor(self, port, "imu/forearm/data", "imu_forearm"))
        self._angles = ImuAngles(len(self._sensors), settings.side)
        self._publisher = JointPublisher(self, "imu/joint_angles", self._angles.joints)
        self._lock = threading.Lock()
        self.offer("imu/zero", self._zero)
        self._threads = [ReaderThread(self.loop, partial(self._read, one)) for one in self._sensors]

    def health(self) -> Health:
        """Say what is wrong with a sensor, or else what the wearer must do."""
        values = {"skipped_bytes": sum(sensor.device.skipped_bytes for sensor in self._sensors)}
        if waiting := self._problems() or self._angles.instruction:
            return Health(WARN, waiting, values)
        return Health(OK, f"Measuring {', '.join(self._angles.joints)}.", values)

    def close(self) -> None:
        """Release the ports."""
        for thread in self._threads:
            thread.close()
        for sensor in self._sensors:
            sensor.device.close()

    def _problems(self) -> str:
        return " ".join(filter(None, (sensor.device.problem for sensor in self._sensors)))

    def _all_fresh(self, time: float) -> bool:
        return all(time - sensor.time < _FRESH_SECONDS for sensor in self._sensors)

    def _zero(self) -> str:
        with self._lock:
            if not self._all_fresh(self.now() - self.settings.delay):
                raise InputError(self._problems() or "No readings are coming in.")
            self._angles.zero()
            return f"Zeroed. {self._angles.instruction}"

    def _read(self, sensor: _Sensor) -> None:
        readings = sensor.device.read()
        end = self.now() - self.settings.delay
        # The IMU sends no time. Readings that arrive together were measured a period apart.
        start = min(max(sensor.time, end - len(readings) / RATE), end)
        with self._lock:
            if sensor.connections != sensor.device.connections:
                sensor.connections = sensor.device.connections
                self._angles.forget()
            for number, reading in enumerate(readings, 1):
                sensor.publish(start + (end - start) * number / len(readings), reading)
                if sensor is self._sensors[0]:
                    self._publish_angles(sensor.time)

    def _publish_angles(self, time: float) -> None:
        stamp = to_stamp(time)
        orientations = np.array([sensor.orientation for sensor in self._sensors])
        if self._all_fresh(time) and (sample := self._angles.step(time, orientations)):
            self._publisher.publish(stamp, sample.angles, sample.velocities)
        self.count(stamp)


NODE = ImuSource

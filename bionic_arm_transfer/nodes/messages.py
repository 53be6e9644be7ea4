"""Samples to messages and back."""

import struct
from array import array
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState, PointCloud2, PointField

from ..errors import InputError
from ..names import ROLES
from ..samples import AngleSample, Floats, Floats32, MarkerFrame, Signals
from . import qos
from .wire import STAMP, STAMP_AT, PatchedPublisher

WORLD_FRAME = "mocap"


def to_seconds(stamp: Time) -> float:
    """Return a stamp as seconds."""
    return stamp.sec + stamp.nanosec * 1e-9


def to_stamp(seconds: float) -> Time:
    """Return seconds as a stamp."""
    whole = int(seconds // 1)
    return Time(sec=whole, nanosec=min(round((seconds - whole) * 1e9), 999_999_999))


def to_status(name: str, level: int, message: str, values: Mapping[str, Any]) -> DiagnosticStatus:
    """Return a status as ``/diagnostics``, ``bridge/state`` and ``trainer/status`` carry it."""
    pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
    return DiagnosticStatus(name=name, level=bytes([level]), message=message, values=pairs)


def status_values(status: DiagnosticStatus) -> dict[str, str]:
    """Return the values of a status by key."""
    return {pair.key: pair.value for pair in status.values}


class MarkerPublisher(PatchedPublisher):
    """Publishes marker frames as clouds with one point for each role."""

    def __init__(self, node: Node, topic: str, fields: Sequence[str]) -> None:
        cloud = _empty_cloud(fields, PointField.FLOAT32, 4)
        _resize(cloud, len(ROLES))
        super().__init__(node, topic, cloud, [to_marker_frame(cloud, fields).points])

    def publish(self, stamp: Time, points: Floats32 | Floats) -> None:
        """Publish one frame."""
        self.arrays[0][:] = points
        self.send(stamp)


class MarkerReader:
    """Reads serialised marker clouds. ROS parses one, and its like are only sliced."""

    def __init__(self, fields: Sequence[str]) -> None:
        self._fields = fields
        self._layout, self._length = b"", 0

    def read(self, message: bytes) -> tuple[Time, MarkerFrame]:
        """Return a cloud's stamp and frame, or raise ``InputError`` for another layout."""
        after_stamp = STAMP_AT + STAMP.size
        if len(message) != self._length or not message.startswith(self._layout, after_stamp):
            cloud = deserialize_message(message, PointCloud2)
            data = to_marker_frame(cloud, self._fields).points.tobytes()
            size = struct.pack("=I", len(data))
            start = message.rfind(size + data)
            if start < 0:
                raise InputError("A marker cloud must have this computer's byte order.")
            self._layout, self._length = message[after_stamp : start + len(size)], len(message)
        seconds, nanoseconds = STAMP.unpack_from(message, STAMP_AT)
        stamp = Time(sec=seconds, nanosec=nanoseconds)
        shape, start = (len(ROLES), len(self._fields)), after_stamp + len(self._layout)
        points = np.ndarray(shape, np.float32, message, start).copy()
        return stamp, MarkerFrame(to_seconds(stamp), points)


def to_marker_frame(cloud: PointCloud2, fields: Sequence[str]) -> MarkerFrame:
    """Return the frame in a cloud that is laid out as ``MarkerPublisher`` does it."""
    if cloud.point_step != 4 * len(fields) or len(cloud.data) != cloud.point_step * len(ROLES):
        raise InputError(
            f"A marker cloud needs {len(ROLES)} points of float32 {', '.join(fields)}; "
            f"this one has {cloud.width * cloud.height} of {cloud.point_step} bytes."
        )
    points = np.frombuffer(cloud.data, np.float32).reshape(len(ROLES), -1)
    return MarkerFrame(to_seconds(cloud.header.stamp), points)


class SignalPublisher:
    """Publishes blocks of samples as clouds: a point a sample, a float64 field a channel.

    The stamp is the last sample's time. The first field, ``time``, holds each sample's seconds
    relative to the stamp.
    """

    def __init__(self, node: Node, topic: str) -> None:
        self._publisher = node.create_publisher(PointCloud2, topic, qos.PUBLISH)
        self._channels: tuple[str, ...] = ()
        self._cloud = PointCloud2()

    def publish(self, block: Signals) -> None:
        """Publish one block."""
        if block.channels != self._channels:
            self._channels = block.channels
            self._cloud = _empty_cloud(("time", *block.channels), PointField.FLOAT64, 8)
        rows = np.column_stack([block.times - block.times[-1], block.values])
        self._cloud.header.stamp = to_stamp(float(block.times[-1]))
        _resize(self._cloud, len(rows))
        np.frombuffer(self._cloud.data, np.float64)[:] = rows.ravel()
        self._publisher.publish(self._cloud)


def to_signals(cloud: PointCloud2) -> Signals:
    """Return the block in a cloud that is laid out as ``SignalPublisher`` does it."""
    names = tuple(field.name for field in cloud.fields)
    size = 8 * len(names) * cloud.width
    if names[:1] != ("time",) or not size or len(cloud.data) != size:
        raise InputError("A block of samples needs float64 fields: time, then one a channel.")
    rows = np.frombuffer(cloud.data, np.float64).reshape(cloud.width, -1)
    return Signals(to_seconds(cloud.header.stamp) + rows[:, 0], rows[:, 1:], names[1:])


class JointPublisher(PatchedPublisher):
    """Publishes positions, and velocities if asked, of a fixed list of joints."""

    def __init__(self, node: Node, topic: str, joints: Sequence[str], moving: bool = True) -> None:
        zeros = [0.0] * len(joints)
        state = JointState(name=list(joints), position=zeros, velocity=zeros * moving)
        super().__init__(
            node, topic, state, [np.frombuffer(state.position), np.frombuffer(state.velocity)]
        )

    def publish(self, stamp: Time, positions: Floats, velocities: Floats | float = 0.0) -> None:
        """Publish one state."""
        self.arrays[0][:], self.arrays[1][:] = positions, velocities
        self.send(stamp)


class AnglePublisher:
    """Publishes ``<source>/quality`` for every sample and ``<source>/joint_angles`` if trusted."""

    def __init__(self, node: Node, source: str, joints: Sequence[str]) -> None:
        self._angles = JointPublisher(node, f"{source}/joint_angles", joints)
        self._quality = JointPublisher(node, f"{source}/quality", joints, moving=False)

    def publish(self, stamp: Time, sample: AngleSample) -> None:
        """Publish one sample, the angles first because the arm waits for them."""
        if sample.trusted:
            self._angles.publish(stamp, sample.angles, sample.velocities)
        self._quality.publish(stamp, sample.quality)


def _empty_cloud(names: Sequence[str], datatype: int, size: int) -> PointCloud2:
    fields = [
        PointField(name=name, offset=size * index, datatype=datatype, count=1)
        for index, name in enumerate(names)
    ]
    cloud = PointCloud2(height=1, fields=fields, point_step=size * len(names))
    cloud.header.frame_id = WORLD_FRAME
    return cloud


def _resize(cloud: PointCloud2, width: int) -> None:
    cloud.width = width
    cloud.row_step = width * cloud.point_step
    cloud.data = array("B", bytes(cloud.row_step))

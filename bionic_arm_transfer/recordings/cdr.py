"""Where the numbers lie in a serialised ROS 2 message, so that many can be cut out at once."""

import struct
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError

CLOUD = "sensor_msgs/msg/PointCloud2"
JOINT_STATE = "sensor_msgs/msg/JointState"
POSE = "geometry_msgs/msg/PoseStamped"
STRING = "std_msgs/msg/String"

# Every stamped message begins with four bytes that name the encoding, then its stamp.
STAMP = slice(4, 12)
_LITTLE_ENDIAN = b"\0\1"
_POINT_FIELD_TYPES = dict(enumerate(("i1", "u1", "<i2", "<u2", "<i4", "<u4", "<f4", "<f8"), 1))
_POSE_FIELDS = ("x", "y", "z", "qx", "qy", "qz", "qw")


class Layout(NamedTuple):
    """A message's ``rows`` of the structured type ``row``, which take the bytes ``place``."""

    row: np.dtype[Any]
    rows: int
    place: slice


class _Cursor:
    """Reads the fields of one message in turn."""

    def __init__(self, message: bytes) -> None:
        if message[:2] != _LITTLE_ENDIAN:
            raise InputError("a message is not in little-endian CDR.")
        self._message = message
        self._at = STAMP.start

    def skip(self, size: int, alignment: int = 1) -> slice:
        start = self._at + (STAMP.start - self._at) % alignment
        self._at = start + size
        if self._at > len(self._message):
            raise InputError("a message is cut short.")
        return slice(start, self._at)

    def byte(self) -> int:
        return self._message[self.skip(1).start]

    def count(self) -> int:
        return struct.unpack("<I", self._message[self.skip(4, 4)])[0]

    def text(self) -> str:
        return self._message[self.skip(self.count())].rstrip(b"\0").decode(errors="replace")

    def skip_header(self) -> None:
        self.skip(STAMP.stop - STAMP.start)
        self.text()


def read_string(message: bytes) -> str:
    """Return the text of a ``String``."""
    return _Cursor(message).text()


def find_layout(kind: str, message: bytes) -> Layout:
    """Return where a cloud's points, a joint state's positions or a pose lie."""
    cursor = _Cursor(message)
    cursor.skip_header()
    try:
        if kind == CLOUD:
            return _cloud(cursor)
        if kind == POSE:
            return _doubles(cursor, list(_POSE_FIELDS))
        names = [cursor.text() for _ in range(cursor.count())]
        if cursor.count() != len(names):
            raise InputError("a message does not have a position for each joint.")
        return _doubles(cursor, names)
    except (ValueError, KeyError, OverflowError) as error:
        raise InputError("a message has fields that overlap, repeat or are unknown.") from error


def _doubles(cursor: _Cursor, names: list[str]) -> Layout:
    row = np.dtype({"names": names, "formats": ["<f8"] * len(names)})
    return Layout(row, 1, cursor.skip(row.itemsize, 8))


def _cloud(cursor: _Cursor) -> Layout:
    rows = cursor.count() * cursor.count()
    fields: Any = {"names": [], "offsets": [], "formats": []}
    for _ in range(cursor.count()):
        fields["names"].append(cursor.text())
        fields["offsets"].append(cursor.count())
        fields["formats"].append(_POINT_FIELD_TYPES[cursor.byte()])
        cursor.count()
    big_endian, step, _, size = cursor.byte(), cursor.count(), cursor.count(), cursor.count()
    if big_endian or size != rows * step:
        raise InputError("a cloud is big-endian, or its size is not that of its points.")
    fields["itemsize"] = step
    return Layout(np.dtype(fields), rows, cursor.skip(size))

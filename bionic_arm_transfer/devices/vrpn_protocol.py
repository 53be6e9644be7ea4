"""VRPN's wire format, version 07: the cookie, messages, and the reports in them."""

import struct
from collections.abc import Collection, Sequence

from ..errors import InputError

COOKIE = b"vrpn: ver. 07.38  0".ljust(24, b"\0")
POSE = "vrpn_Tracker Pos_Quat"
VELOCITY = "vrpn_Tracker Velocity"
ACCELERATION = "vrpn_Tracker Acceleration"
ANALOG = "vrpn_Analog Channel"
SENDER_DESCRIPTION, TYPE_DESCRIPTION, UDP_DESCRIPTION = -1, -2, -3

# Kind, sender's name, sensor (for ANALOG the number of channels), stamp in seconds, values.
# A plain tuple, because naming the fields would double the cost of decoding.
Report = tuple[str, str, int, float, tuple[float, ...]]

_MAJOR_VERSION = b"vrpn: ver. 07."
# Length, seconds, microseconds, sender, type, and a sequence number that nobody reads.
_HEADER = struct.Struct(">IIiii4x")
_SENSOR = struct.Struct(">i4x")
_TRACKER_VALUES = {
    POSE: struct.Struct(">7d"),
    VELOCITY: struct.Struct(">8d"),
    ACCELERATION: struct.Struct(">8d"),
}
# The reference library's own limits.
_LONGEST_MESSAGE = 64_000
_LONGEST_NAME = 100
_MOST_NAMES = 2000


def encode_message(kind: int, sender: int, payload: bytes, stamp: float = 0.0) -> bytes:
    """Return one message, padded to a multiple of eight bytes."""
    seconds, microseconds = divmod(round(stamp * 1e6), 1_000_000)
    header = _HEADER.pack(_HEADER.size + len(payload), seconds, microseconds, sender, kind)
    return header + payload + bytes(-len(payload) % 8)


def encode_description(kind: int, number: int, name: str) -> bytes:
    """Return the message that gives a sender's or a type's number its name."""
    text = name.encode() + b"\0"
    return encode_message(kind, number, struct.pack(">I", len(text)) + text)


def encode_pose(kind: int, sender: int, sensor: int, stamp: float, pose: Sequence[float]) -> bytes:
    """Return the report of a position and a quaternion, ``kind`` being the number of POSE."""
    payload = _SENSOR.pack(sensor) + _TRACKER_VALUES[POSE].pack(*pose)
    return encode_message(kind, sender, payload, stamp)


class Decoder:
    """Decodes what one connection brings. After an ``InputError`` the connection is useless.

    Args:
        kinds: The kinds of report to return; others are skipped.

    Attributes:
        greeted: Whether the server's cookie has arrived.
        senders: The names that the server has listed, by number.
    """

    def __init__(self, kinds: Collection[str] = (POSE,)) -> None:
        self.greeted = False
        self.senders: dict[int, str] = {}
        self._wanted = kinds
        self._kinds: dict[int, str] = {}
        self._rest = b""

    def feed(self, data: bytes) -> list[Report]:
        """Return the reports that the next bytes of the TCP stream complete."""
        data = self._rest + data
        if not self.greeted:
            if not _MAJOR_VERSION.startswith(data[: len(_MAJOR_VERSION)]):
                raise InputError(f"it is no VRPN 07 server (it said {ascii(data[:16])[1:]})")
            if len(data) < len(COOKIE):
                self._rest = data
                return []
            self.greeted, data = True, data[len(COOKIE) :]
        reports, used = self._decode(data)
        self._rest = data[used:]
        return reports

    def feed_datagram(self, data: bytes) -> list[Report]:
        """Return the reports in one datagram, or none if it is damaged."""
        try:
            return self._decode(data)[0]
        except InputError:
            return []

    def _decode(self, data: bytes) -> tuple[list[Report], int]:
        reports: list[Report] = []
        kinds, senders, size = self._kinds, self.senders, len(data)
        offset = 0
        while (start := offset + _HEADER.size) <= size:
            length, seconds, microseconds, sender, number = _HEADER.unpack_from(data, offset)
            if not (_HEADER.size <= length <= _LONGEST_MESSAGE and abs(number) < _MOST_NAMES):
                raise InputError(f"the stream is corrupt (type {number} of {length} bytes)")
            end = offset + length
            if end + -length % 8 > size:
                break
            offset = end + -length % 8
            # A datagram can overtake the description of its sender.
            if number in kinds and sender in senders:
                kind = kinds[number]
                sensor, values = _unpack(kind, data, start, end)
                stamp = seconds + microseconds * 1e-6
                reports.append((kind, senders[sender], sensor, stamp, values))
            elif number in (SENDER_DESCRIPTION, TYPE_DESCRIPTION):
                self._describe(number, sender, data[start:end])
        return reports, offset

    def _describe(self, kind: int, number: int, payload: bytes) -> None:
        if not (0 <= number < _MOST_NAMES and 4 <= len(payload) <= 4 + _LONGEST_NAME):
            raise InputError(f"the stream is corrupt (name {number} of {len(payload)} bytes)")
        text = payload[4:].partition(b"\0")[0].decode(errors="backslashreplace")
        name = "".join(letter if letter.isprintable() else "?" for letter in text)
        if kind == SENDER_DESCRIPTION:
            self.senders[number] = name
        elif name in self._wanted:
            self._kinds[number] = name
        else:
            self._kinds.pop(number, None)


def _unpack(kind: str, data: bytes, start: int, end: int) -> tuple[int, tuple[float, ...]]:
    first_value = start + _SENSOR.size
    if layout := _TRACKER_VALUES.get(kind):
        if end - first_value == layout.size:
            return _SENSOR.unpack_from(data, start)[0], layout.unpack_from(data, first_value)
    elif end >= first_value:
        channels = (end - first_value) // 8
        return channels, struct.unpack_from(f">{channels}d", data, first_value)
    raise InputError(f"the stream is corrupt ('{kind}' of {end - start} bytes)")

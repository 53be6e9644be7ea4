"""WitMotion's serial protocol, as the JY901 and WT901 speak it: bytes to readings, and commands."""

import math
import struct
from typing import NamedTuple

import numpy as np

from ..channels import GRAVITY
from ..samples import Floats

HEADER = 0x55
FRAME_BYTES = 11
ACCELERATION, TURN_RATE, ANGLES, MAGNETIC_FIELD = range(0x51, 0x55)
# What one count is worth, in m/s², rad/s and rad.
SCALES = {
    ACCELERATION: 16 * GRAVITY / 2**15,
    TURN_RATE: math.radians(2000) / 2**15,
    ANGLES: math.pi / 2**15,
}
_KINDS = frozenset([*range(0x50, 0x5B), 0x5F])

SAVE, CONTENT, RATE, BAUD, UNLOCK = 0x00, 0x02, 0x03, 0x04, 0x69
UNLOCK_KEY = 0xB588
RATE_CODES = {10: 6, 20: 7, 50: 8, 100: 9, 200: 11}
# In the order in which they are tried: the factory's, ours, then the rest.
BAUD_CODES = {
    9600: 2,
    115200: 6,
    57600: 5,
    230400: 7,
    460800: 8,
    921600: 9,
    38400: 4,
    19200: 3,
    4800: 1,
}
CONTENT_BITS = {ACCELERATION: 0x02, TURN_RATE: 0x04, ANGLES: 0x08, MAGNETIC_FIELD: 0x10}


class Reading(NamedTuple):
    """One cycle of an IMU's output.

    Attributes:
        acceleration: Along the sensor's axes, with gravity, in m/s².
        turn_rate: About them, in rad/s.
        angles: Roll, pitch and yaw about the room's fixed X, Y and Z, in radians.
    """

    acceleration: Floats
    turn_rate: Floats
    angles: Floats


def command(register: int, value: int) -> bytes:
    """Return the bytes that write a register."""
    return struct.pack("<BBBH", 0xFF, 0xAA, register, value)


class Decoder:
    """Finds readings in a stream of bytes that may start anywhere and hold noise.

    A reading needs its three frames in order, with less than a frame of noise among them, so a
    damaged cycle is lost instead of being mixed with another.

    Attributes:
        frames: The number of frames seen, of any kind.
        skipped: The number of bytes that belonged to none.
    """

    def __init__(self) -> None:
        self.frames = 0
        self.skipped = 0
        self._pending = b""
        self._cycle: list[Floats] = []
        self._skipped_before = 0

    def feed(self, data: bytes) -> list[Reading]:
        """Return the readings that ``data`` completes."""
        data = self._pending + data
        readings = []
        at = 0
        while at + FRAME_BYTES <= len(data):
            frame = data[at : at + FRAME_BYTES]
            if frame[0] == HEADER and frame[1] in _KINDS and sum(frame[:-1]) % 256 == frame[-1]:
                at += FRAME_BYTES
                self.frames += 1
                if reading := self._add(frame):
                    readings.append(reading)
            else:
                at += 1
                self.skipped += 1
        self._pending = data[at:]
        return readings

    def _add(self, frame: bytes) -> Reading | None:
        kind = frame[1]
        if kind == ACCELERATION:
            self._cycle, self._skipped_before = [], self.skipped
        in_order = kind in SCALES and kind == ACCELERATION + len(self._cycle)
        if not in_order or self.skipped - self._skipped_before >= FRAME_BYTES:
            self._cycle = []
            return None
        self._cycle.append(SCALES[kind] * np.array(struct.unpack_from("<3h", frame, 2)))
        return Reading(*self._cycle) if kind == ANGLES else None

"""A simulated WitMotion IMU behind a pseudo-terminal, which starts as it leaves the factory."""

import os
import select
import struct
import termios
import threading
import time
import tty
from contextlib import suppress
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ..channels import GRAVITY
from ..devices import witmotion_protocol as protocol
from ..samples import Floats

_FACTORY = {
    protocol.CONTENT: sum(protocol.CONTENT_BITS.values()),
    protocol.RATE: protocol.RATE_CODES[10],
    protocol.BAUD: protocol.BAUD_CODES[9600],
}
_RATES = {code: rate for rate, code in protocol.RATE_CODES.items()}
_BAUDS = {code: baud for baud, code in protocol.BAUD_CODES.items()}
_COMMAND = struct.Struct("<BBBH")
_BITS_PER_BYTE = 10
_OUTPUT_SPEED = 5


def encode(kind: int, values: Floats) -> bytes:
    """Return the frame for three values in SI units."""
    counts = np.round(np.asarray(values) / protocol.SCALES.get(kind, 1.0)).astype(int)
    frame = struct.pack("<BB4H", protocol.HEADER, kind, *(counts % 2**16), 0)
    return frame + bytes([sum(frame) % 256])


class SimulatedImu:
    """Sends its ``orientation``, and obeys commands after the unlock key, as the real one does.

    At the wrong baud rate it neither understands nor is understood, and a slow line slows it.

    Args:
        path: The link to make, as udev does for a USB adapter.
        baud_needs_restart: Whether a new baud rate counts only from the next ``plug``.

    Attributes:
        orientation: The sensor's axes in the room, (3, 3); set it to move the sensor.
        saved: The registers that survive unplugging.
    """

    def __init__(self, path: Path, baud_needs_restart: bool = False) -> None:
        self.path = path
        self.orientation = np.eye(3)
        self.saved = dict(_FACTORY)
        self._baud_needs_restart = baud_needs_restart
        self.plug()

    def plug(self) -> None:
        """Appear at ``path``, and start."""
        self._line, self._terminal = os.openpty()
        tty.setraw(self._terminal)
        os.set_blocking(self._line, False)
        self._registers = dict(self.saved)
        self._baud = _BAUDS[self.saved[protocol.BAUD]]
        self._unlocked = False
        self._running = True
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        self.path.symlink_to(os.ttyname(self._terminal))

    def unplug(self) -> None:
        """Disappear, if not gone already."""
        if self._running:
            self._running = False
            self._thread.join()
            self.path.unlink()
            os.close(self._line)
            os.close(self._terminal)

    def send(self, data: bytes) -> None:
        """Put bytes on the line; they are lost if nobody reads it."""
        with suppress(BlockingIOError):
            os.write(self._line, data if self._understood() else bytes(len(data)))

    def _understood(self) -> bool:
        return termios.tcgetattr(self._terminal)[_OUTPUT_SPEED] == getattr(
            termios, f"B{self._baud}"
        )

    def _run(self) -> None:
        due = time.monotonic()
        while self._running:
            if select.select([self._line], [], [], max(0.0, due - time.monotonic()))[0]:
                self._obey(os.read(self._line, _COMMAND.size))
                continue
            self.send(data := self._cycle())
            period = 1 / _RATES[self._registers[protocol.RATE]]
            due += max(period, len(data) * _BITS_PER_BYTE / self._baud)

    def _cycle(self) -> bytes:
        values = {
            protocol.ACCELERATION: GRAVITY * self.orientation[2],
            protocol.ANGLES: Rotation.from_matrix(self.orientation).as_euler("xyz"),
        }
        return b"".join(
            encode(kind, values.get(kind, np.zeros(3)))
            for kind, bit in protocol.CONTENT_BITS.items()
            if self._registers[protocol.CONTENT] & bit
        )

    def _obey(self, data: bytes) -> None:
        if len(data) < _COMMAND.size or not self._understood():
            return
        *_, register, value = _COMMAND.unpack(data)
        if register == protocol.UNLOCK:
            self._unlocked = value == protocol.UNLOCK_KEY
        elif self._unlocked and register == protocol.SAVE:
            self.saved, self._unlocked = dict(self._registers), False
        elif self._unlocked:
            self._registers[register] = value
            if register == protocol.BAUD and not self._baud_needs_restart:
                self._baud = _BAUDS[value]

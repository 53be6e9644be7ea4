"""A WitMotion IMU on a serial port: found at any baud rate, set to 100 Hz, and found again."""

import errno
import os
import termios
import time
from collections import deque
from contextlib import suppress
from itertools import cycle

import serial

from ..errors import InputError
from . import witmotion_protocol as protocol
from .witmotion_protocol import Decoder, Reading

RATE = 100
BAUD = 115200

_READ_SECONDS = 0.05
# Long enough for two cycles at the factory's 10 Hz.
_LISTEN_SECONDS = 0.3
_SILENCE_SECONDS = 1.0
_RETRY_SECONDS = 0.25
# The maker's own code waits this long for a command to take effect.
_COMMAND_SECONDS = 0.1
_FEWEST_FRAMES = 3
# A command can get lost, but a module that never obeys is still worth reading.
_MOST_SET_UPS = 2
_CONTENT = sum(protocol.CONTENT_BITS[kind] for kind in protocol.SCALES)
_NOT_HEARD = "No WitMotion IMU is heard on {}. Check its power and wires."


class WitMotion:
    """One IMU. Nothing is written to its port until WitMotion's frames have been heard there.

    Attributes:
        path: The serial port.
        problem: What is wrong, in a sentence; empty while readings come at ``RATE``.
        connections: How often the IMU has been found; it may have restarted each time.

    Raises:
        InputError: The port cannot be opened now. Later faults are only a ``problem``.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self.problem = f"Listening for a WitMotion IMU on {path}."
        self.connections = 0
        self._port: serial.Serial | None = _open(path)
        self._bauds = cycle(protocol.BAUD_CODES)
        self._decoder = Decoder()
        self._found = False
        self._set_ups = 0
        self._heard = 0.0
        self._arrivals: deque[float] = deque(maxlen=RATE // 2)

    @property
    def skipped_bytes(self) -> int:
        """Bytes of noise since the IMU was last found."""
        return self._decoder.skipped

    def read(self) -> list[Reading]:
        """Wait briefly, and return the readings that have just arrived."""
        try:
            if self._port is None:
                time.sleep(_RETRY_SECONDS)
                self._port = _open(self.path)
            if self._found:
                return self._receive(self._port)
            self._search(self._port)
        except (OSError, termios.error):
            self.close()
            self.problem = f"The IMU on {self.path} was unplugged. Waiting for it."
        except InputError as refusal:
            self.problem = f"{refusal} Waiting for it."
        return []

    def close(self) -> None:
        """Release the port."""
        port, self._port = self._port, None
        self._found, self._set_ups = False, 0
        self._bauds = cycle(protocol.BAUD_CODES)
        if port:
            port.close()

    def _search(self, port: serial.Serial) -> None:
        port.baudrate = next(self._bauds)
        if not _hears_imu(port):
            self.problem = _NOT_HEARD.format(self.path)
            return
        if self._set_ups < _MOST_SET_UPS:
            self._set_ups += 1
            self.problem = f"Setting the IMU on {self.path} to {RATE} Hz."
            _set_up(port)
        port.reset_input_buffer()
        self._decoder = Decoder()
        self._arrivals.clear()
        self._found, self._heard = True, time.monotonic()
        self.connections += 1

    def _receive(self, port: serial.Serial) -> list[Reading]:
        readings = self._decoder.feed(_read(port))
        now = time.monotonic()
        if readings:
            self._heard = now
            self._arrivals.extend([now] * len(readings))
            self.problem = self._slowness()
        elif now - self._heard > _SILENCE_SECONDS:
            self._found = False
            if self._arrivals:
                # It may have restarted and forgotten its settings.
                self._set_ups = 0
            self._bauds = cycle(protocol.BAUD_CODES)
            self.problem = f"The IMU on {self.path} has stopped sending."
        return readings

    def _slowness(self) -> str:
        span = self._arrivals[-1] - self._arrivals[0]
        rate = (len(self._arrivals) - 1) / span if span > 0.4 else RATE
        if rate > 0.6 * RATE:
            return ""
        return (
            f"The IMU on {self.path} gives {rate:.0f} Hz, not {RATE}. Check its cable; some models "
            "take a new rate only after they are switched off and on."
        )


def listen(path: str) -> int:
    """Return the baud rate at which an IMU sends on a port, without writing to it.

    Raises:
        InputError: The port cannot be opened, or no IMU is heard.
    """
    with _open(path) as port, suppress(OSError, termios.error):
        for baud in protocol.BAUD_CODES:
            port.baudrate = baud
            if _hears_imu(port):
                return baud
    raise InputError(_NOT_HEARD.format(path))


def _open(path: str) -> serial.Serial:
    try:
        return serial.Serial(path, timeout=_READ_SECONDS, write_timeout=1.0, exclusive=True)
    except (OSError, ValueError, termios.error) as error:
        code = getattr(error, "errno", None)
        causes = {
            errno.ENOENT: "it does not exist. Plug the IMU in, and look in /dev/serial/by-id",
            errno.EACCES: "permission is denied. Add your user to the group dialout",
            errno.EAGAIN: "another program is using it",
        }
        cause = causes.get(code, os.strerror(code)) if code else "it is not a serial port"
        raise InputError(f"Cannot open the serial port {path}: {cause}.") from None


def _read(port: serial.Serial) -> bytes:
    first = port.read(1)
    return first + port.read(port.in_waiting)


def _hears_imu(port: serial.Serial) -> bool:
    port.reset_input_buffer()
    decoder, end = Decoder(), time.monotonic() + _LISTEN_SECONDS
    while decoder.frames < _FEWEST_FRAMES and time.monotonic() < end:
        decoder.feed(_read(port))
    return decoder.frames >= _FEWEST_FRAMES


def _set_up(port: serial.Serial) -> None:
    """Ask for acceleration, turn rate and angles at ``RATE``, on a line that is fast enough."""
    _write(port, {protocol.CONTENT: _CONTENT, protocol.RATE: protocol.RATE_CODES[RATE]})
    if port.baudrate < BAUD:
        # A module may change its baud rate at once or at its next start, so it is told to save at
        # both rates.
        _write(port, {protocol.BAUD: protocol.BAUD_CODES[BAUD], protocol.SAVE: 0})
        port.baudrate = BAUD
    _write(port, {protocol.SAVE: 0})


def _write(port: serial.Serial, registers: dict[int, int]) -> None:
    for register, value in {protocol.UNLOCK: protocol.UNLOCK_KEY, **registers}.items():
        port.write(protocol.command(register, value))
        time.sleep(_COMMAND_SECONDS)

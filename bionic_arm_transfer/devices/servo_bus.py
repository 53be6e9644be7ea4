"""What the Dynamixel and Feetech buses have in common, on top of the makers' SDKs."""

import fcntl
import termios
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from ..errors import InputError

COUNTS_PER_TURN = 4096
SUCCESS = 0

# The SDKs poll a port that never blocks, at full load. With this timeout, they sleep instead.
_READ_TIMEOUT = 0.002
_WRITE_TIMEOUT = 0.1


class BusError(InputError):
    """The port or a servo failed, or a servo is set up wrongly. It may pass."""


class SilentServo(BusError):
    """A servo gave no valid answer."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} does not answer. Check its power, cable, id and baud rate.")


class Register(NamedTuple):
    """An entry of a servo's control table, with its size in bytes."""

    address: int
    size: int


class ServoBus(ABC):
    """An open port and its servos. Use it inside ``port_errors``.

    Attributes:
        maker: The maker's name.
        names: What messages call each servo, by id, in the order of the joints.
    """

    maker: str

    def __init__(self, port: Any, baud: int, names: dict[int, str]) -> None:
        self.names = names
        self._port = port
        if not port.setBaudRate(baud):
            raise InputError(f"baud: the {self.maker} SDK does not offer {baud}.")
        try:
            fcntl.flock(port.ser, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.close()
            raise BusError(f"Another program is using {port.getPortName()}.") from None
        port.ser.timeout, port.ser.write_timeout = _READ_TIMEOUT, _WRITE_TIMEOUT
        # A USB adapter holds each answer back for 16 ms unless told otherwise; others refuse this.
        with suppress(ValueError):
            port.ser.set_low_latency_mode(True)

    def close(self) -> None:
        """Close the port. The servos keep their torque."""
        self._port.closePort()

    @abstractmethod
    def travel(self, servo: int) -> tuple[int, int]:
        """Return the lowest and highest goal that a servo takes, if it is in a position mode."""

    @abstractmethod
    def positions(self) -> list[int]:
        """Return every servo's position in counts, or raise ``BusError``."""

    @abstractmethod
    def hold(self, servo: int, position: int, watchdog: float) -> None:
        """Set a servo's goal, and only when that is acknowledged, turn its torque on."""

    @abstractmethod
    def obeys(self, servo: int) -> bool:
        """Return whether a servo has its torque on and takes goals."""

    @abstractmethod
    def move(self, goals: Sequence[int]) -> None:
        """Send every servo its goal in one packet, which none of them answers."""


@contextmanager
def port_errors(path: str) -> Iterator[None]:
    """Turn a port that is absent, forbidden or unplugged into a ``BusError``."""
    try:
        yield
    except (OSError, termios.error) as error:
        raise BusError(
            f"Cannot use the port {path}: {error.args[-1]}. Check the cable, and that you are in "
            "the group dialout."
        ) from None

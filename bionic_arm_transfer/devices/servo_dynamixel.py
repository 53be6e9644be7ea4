"""Dynamixel X-series servos (protocol 2.0), through ROBOTIS's SDK."""

import math
from collections.abc import Sequence

import dynamixel_sdk

from .servo_bus import COUNTS_PER_TURN, SUCCESS, BusError, Register, ServoBus, SilentServo

OPERATING_MODE = Register(11, 1)
MAX_POSITION = Register(48, 4)
MIN_POSITION = Register(52, 4)
TORQUE = Register(64, 1)
WATCHDOG = Register(98, 1)
PROFILE_ACCELERATION = Register(108, 4)
PROFILE_VELOCITY = Register(112, 4)
GOAL = Register(116, 4)
POSITION = Register(132, 4)

_SINGLE_TURN_MODE = 3
_MULTI_TURN_MODES = (4, 5)
_MULTI_TURN_TRAVEL = 256 * COUNTS_PER_TURN - 1
_WATCHDOG_STEP = 0.02
_HARDWARE_ALERT = 0x80


class DynamixelBus(ServoBus):
    """A bus of Dynamixel servos."""

    maker = "Dynamixel"

    def __init__(self, path: str, baud: int, names: dict[int, str]) -> None:
        super().__init__(dynamixel_sdk.PortHandler(path), baud, names)
        self._sdk = dynamixel_sdk.PacketHandler(2.0)
        self._limp_single_turn: set[int] = set()

    def travel(self, servo: int) -> tuple[int, int]:
        """Return the lowest and highest goal that a servo takes, if it is in a position mode."""
        mode = self._read(servo, OPERATING_MODE)
        if mode in _MULTI_TURN_MODES:
            return -_MULTI_TURN_TRAVEL, _MULTI_TURN_TRAVEL
        if mode != _SINGLE_TURN_MODE:
            raise BusError(f"{self.names[servo]} is in operating mode {mode}. Set it to 3, 4 or 5.")
        if not self._read(servo, TORQUE):
            self._limp_single_turn.add(servo)
        return self._read(servo, MIN_POSITION), self._read(servo, MAX_POSITION)

    def positions(self) -> list[int]:
        """Return every servo's position in counts, or raise ``BusError``."""
        # Not the SDK's GroupSyncRead, which drops the error byte and gives 0 for a failed read.
        servos = list(self.names)
        self._sdk.syncReadTx(self._port, *POSITION, servos, len(servos), False)
        positions = []
        for servo in servos:
            position = self._value(servo, POSITION, *self._sdk.readRx(self._port, servo, 4))
            # Without torque a servo counts whole turns, which it drops as its torque comes on.
            limp = servo in self._limp_single_turn
            positions.append(position % COUNTS_PER_TURN if limp else position)
        return positions

    def hold(self, servo: int, position: int, watchdog: float) -> None:
        """Set a servo's goal, and only when that is acknowledged, turn its torque on."""
        for register, value in (
            (WATCHDOG, 0),  # One that has tripped refuses goals until it is cleared.
            (PROFILE_ACCELERATION, 0),  # The goals are a smooth path already.
            (PROFILE_VELOCITY, 0),
            (GOAL, position),
            (TORQUE, 1),
            (WATCHDOG, math.floor(watchdog / _WATCHDOG_STEP + 0.5)),
        ):
            data = _to_bytes(value, register)
            self._check(servo, *self._sdk.writeTxRx(self._port, servo, *register, data))
        self._limp_single_turn.discard(servo)

    def obeys(self, servo: int) -> bool:
        """Return whether a servo has its torque on and takes goals."""
        return self._read(servo, TORQUE) == 1 and self._read(servo, WATCHDOG) > 0

    def move(self, goals: Sequence[int]) -> None:
        """Send every servo its goal in one packet, which none of them answers."""
        data = []
        for servo, goal in zip(self.names, goals, strict=True):
            data += [servo, *_to_bytes(goal, GOAL)]
        self._sdk.syncWriteTxOnly(self._port, *GOAL, data, len(data))

    def _read(self, servo: int, register: Register) -> int:
        return self._value(servo, register, *self._sdk.readTxRx(self._port, servo, *register))

    def _value(
        self, servo: int, register: Register, data: list[int], result: int, error: int
    ) -> int:
        self._check(servo, result, error)
        if len(data) != register.size:
            raise SilentServo(self.names[servo])
        return int.from_bytes(bytes(data), "little", signed=True)

    def _check(self, servo: int, result: int, error: int) -> None:
        if result != SUCCESS:
            raise SilentServo(self.names[servo])
        if error & _HARDWARE_ALERT:
            raise BusError(
                f"{self.names[servo]} reports a hardware error, such as overload or overheating. "
                "Support the arm, remove the cause, and switch the servo off and on."
            )
        if error:
            raise BusError(f"{self.names[servo]} refuses: {self._sdk.getRxPacketError(error)}")


def _to_bytes(value: int, register: Register) -> list[int]:
    return list(value.to_bytes(register.size, "little", signed=True))

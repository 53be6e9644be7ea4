"""Feetech STS servos, through Feetech's SDK. They have no bus watchdog."""

from collections.abc import Sequence

import scservo_sdk

from .servo_bus import SUCCESS, BusError, Register, ServoBus, SilentServo

MIN_POSITION = Register(9, 2)
MAX_POSITION = Register(11, 2)
MODE = Register(33, 1)
TORQUE = Register(40, 1)
GOAL = Register(42, 2)
POSITION = Register(56, 2)

_POSITION_MODE = 0
_SIGN_BIT = 15
_MULTI_TURN_TRAVEL = 2**_SIGN_BIT - 1
_FAULTS = {
    1: "a wrong voltage",
    2: "an angle error",
    4: "overheating",
    8: "over-current",
    32: "overload",
}


class FeetechBus(ServoBus):
    """A bus of Feetech servos."""

    maker = "Feetech"

    def __init__(self, path: str, baud: int, names: dict[int, str]) -> None:
        super().__init__(scservo_sdk.PortHandler(path), baud, names)
        self._sdk = scservo_sdk.sms_sts(self._port)

    def travel(self, servo: int) -> tuple[int, int]:
        """Return the lowest and highest goal that a servo takes, if it is in a position mode."""
        mode = self._read(servo, MODE)
        if mode != _POSITION_MODE:
            raise BusError(f"{self.names[servo]} is in mode {mode}. Set it to 0, position.")
        limits = self._read(servo, MIN_POSITION), self._read(servo, MAX_POSITION)
        return limits if any(limits) else (-_MULTI_TURN_TRAVEL, _MULTI_TURN_TRAVEL)

    def positions(self) -> list[int]:
        """Return every servo's position in counts, or raise ``BusError``."""
        # This SDK does not drop late answers, which would pass for new ones from then on.
        self._port.ser.reset_input_buffer()
        # A new reader each time, because one that gets no answer keeps its former values.
        reader = scservo_sdk.GroupSyncRead(self._sdk, *POSITION)
        for servo in self.names:
            reader.addParam(servo)
        reader.txRxPacket()
        positions = []
        for servo in self.names:
            answered, error = reader.isAvailable(servo, *POSITION)
            self._check(servo, answered, error)
            positions.append(self._sdk.scs_tohost(reader.getData(servo, *POSITION), _SIGN_BIT))
        return positions

    def hold(self, servo: int, position: int, watchdog: float) -> None:
        """Set a servo's goal, and only when that is acknowledged, turn its torque on."""
        # Speed and acceleration 0 mean no limit: the goals are a smooth path already.
        result, error = self._sdk.WritePosEx(servo, self._sdk.scs_toscs(position, _SIGN_BIT), 0, 0)
        self._check(servo, result == SUCCESS, error)
        result, error = self._sdk.write1ByteTxRx(servo, TORQUE.address, 1)
        self._check(servo, result == SUCCESS, error)

    def obeys(self, servo: int) -> bool:
        """Return whether a servo has its torque on."""
        return self._read(servo, TORQUE) == 1

    def move(self, goals: Sequence[int]) -> None:
        """Send every servo its goal in one packet, which none of them answers."""
        data = []
        for servo, goal in zip(self.names, goals, strict=True):
            data += [servo, *self._sdk.scs_toscs(goal, _SIGN_BIT).to_bytes(GOAL.size, "little")]
        self._sdk.syncWriteTxOnly(*GOAL, data, len(data))

    def _read(self, servo: int, register: Register) -> int:
        self._port.ser.reset_input_buffer()
        data, result, error = self._sdk.readTxRx(servo, *register)
        self._check(servo, result == SUCCESS and len(data) == register.size, error)
        return self._sdk.scs_tohost(int.from_bytes(bytes(data), "little"), _SIGN_BIT)

    def _check(self, servo: int, answered: bool, error: int) -> None:
        if not answered:
            raise SilentServo(self.names[servo])
        if error:
            faults = " and ".join(words for bit, words in _FAULTS.items() if error & bit)
            raise BusError(f"{self.names[servo]} reports {faults or f'error {error}'}.")

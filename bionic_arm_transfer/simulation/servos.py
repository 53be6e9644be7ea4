"""Dynamixel and Feetech servos behind a pseudo-terminal, for trying the driver without hardware.

The protocols and control tables are written out here apart from the driver's, so that each checks
the other. A servo with torque is at its goal at once. A real line's timing is not simulated.
"""

import os
import select
import threading
import time
import tty
from collections.abc import Iterable
from pathlib import Path

_READ, _WRITE, _SYNC_READ, _SYNC_WRITE = 2, 3, 0x82, 0x83


class SimulatedServo:
    """One servo's control table.

    Attributes:
        position: Where it is, in counts. Set it to move the servo by hand.
        silent: Whether it is cut off from the bus.
        error: The error byte of its answers.
        path: Every position that it has driven to.
    """

    header: bytes
    word: int  # Bytes in an address or a length.
    torque_at: int
    goal_at: slice
    position_at: slice
    factory: tuple[tuple[int, bytes], ...]

    def __init__(self, position: int) -> None:
        self.position, self.silent, self.error = position, False, 0
        self.path: list[int] = []
        self.restart()

    def restart(self) -> None:
        """Lose power for a moment: the torque is off, and the goal is 0."""
        self.table = bytearray(256)
        for address, data in self.factory:
            self.table[address : address + len(data)] = data

    @property
    def torque(self) -> bool:
        """Whether the torque is on."""
        return self.table[self.torque_at] == 1

    def read(self, address: int, size: int) -> bytes:
        """Return a part of the table."""
        self.table[self.position_at] = self.encode(self.position)
        return bytes(self.table[address : address + size])

    def write(self, address: int, data: bytes) -> int:
        """Change a part of the table, and return the error byte."""
        self.table[address : address + len(data)] = data
        if self.torque:
            self.position = self.decode(self.table[self.goal_at])
            self.path.append(self.position)
        return self.error

    def hear(self, silence: float) -> None:
        """Note traffic on the bus, after ``silence`` seconds without any."""

    @staticmethod
    def encode(counts: int) -> bytes:
        """Return a position as the table holds it."""
        raise NotImplementedError

    @staticmethod
    def decode(data: bytearray) -> int:
        """Return a position from the table."""
        raise NotImplementedError

    @staticmethod
    def answer(number: int, error: int, data: bytes) -> bytes:
        """Return a status packet."""
        raise NotImplementedError


class SimulatedDynamixel(SimulatedServo):
    """An XM430 in its default position mode, with its bus watchdog."""

    header, word = b"\xff\xff\xfd\x00", 2
    torque_at, goal_at, position_at, watchdog_at = 64, slice(116, 120), slice(132, 136), 98
    factory = ((11, b"\x03"), (48, b"\xff\x0f"))
    _TRIPPED, _RANGE_ERROR = 0xFF, 4

    def write(self, address: int, data: bytes) -> int:
        """Change a part of the table, but refuse goals once the watchdog has tripped."""
        if address == self.goal_at.start and self.table[self.watchdog_at] == self._TRIPPED:
            return self._RANGE_ERROR
        return super().write(address, data)

    def hear(self, silence: float) -> None:
        """Trip the watchdog if the bus was silent for too long."""
        if self.torque and 0 < 0.02 * self.table[self.watchdog_at] < silence:
            self.table[self.watchdog_at] = self._TRIPPED

    @staticmethod
    def encode(counts: int) -> bytes:
        """Return a position in two's complement."""
        return counts.to_bytes(4, "little", signed=True)

    @staticmethod
    def decode(data: bytearray) -> int:
        """Return a position from two's complement."""
        return int.from_bytes(data, "little", signed=True)

    @staticmethod
    def answer(number: int, error: int, data: bytes) -> bytes:
        """Return a status packet with its CRC."""
        packet = SimulatedDynamixel.header + bytes([number, len(data) + 4, 0, 0x55, error]) + data
        crc = 0
        for byte in packet:
            crc ^= byte << 8
            for _ in range(8):
                crc = (crc << 1 ^ 0x8005 if crc & 0x8000 else crc << 1) & 0xFFFF
        return packet + crc.to_bytes(2, "little")


class SimulatedFeetech(SimulatedServo):
    """An STS3215 in its default position mode."""

    header, word = b"\xff\xff", 1
    torque_at, goal_at, position_at = 40, slice(42, 44), slice(56, 58)
    factory = ((11, b"\xff\x0f"),)

    @staticmethod
    def encode(counts: int) -> bytes:
        """Return a position as a sign bit and a size."""
        return (abs(counts) | (counts < 0) << 15).to_bytes(2, "little")

    @staticmethod
    def decode(data: bytearray) -> int:
        """Return a position from a sign bit and a size."""
        value = int.from_bytes(data, "little")
        return -(value & 0x7FFF) if value & 0x8000 else value

    @staticmethod
    def answer(number: int, error: int, data: bytes) -> bytes:
        """Return a status packet with its checksum."""
        body = bytes([number, len(data) + 2, error]) + data
        return SimulatedFeetech.header + body + bytes([~sum(body) & 0xFF])


class SimulatedBus:
    """Servos that answer on the port ``path`` between ``plug`` and ``unplug``.

    Attributes:
        servos: The servos by id. They keep their state while the port is unplugged.
    """

    def __init__(self, path: Path, bus: str, ids: Iterable[int], position: int = 2048) -> None:
        self._kind = {"dynamixel": SimulatedDynamixel, "feetech": SimulatedFeetech}[bus]
        self.path = path
        self.servos = {number: self._kind(position) for number in ids}
        self._heard = time.monotonic()
        self._plugged = False

    def plug(self) -> None:
        """Make the port appear."""
        self._ends = os.openpty()
        tty.setraw(self._ends[1])
        self.path.symlink_to(os.ttyname(self._ends[1]))
        self._plugged = True
        self._thread = threading.Thread(target=self._serve, args=(self._ends[0],), daemon=True)
        self._thread.start()

    def unplug(self) -> None:
        """Make the port vanish, as a USB adapter does."""
        if self._plugged:
            self._plugged = False
            self._thread.join()
            self.path.unlink()
            for end in self._ends:
                os.close(end)

    def _serve(self, line: int) -> None:
        # After the header come the id, the length, the instruction, its parameters and the check.
        id_at, word = len(self._kind.header), self._kind.word
        body_at = id_at + 1 + word
        pending = b""
        while self._plugged:
            if select.select([line], [], [], 0.01)[0]:
                pending += os.read(line, 4096)
            while len(pending) > body_at:
                end = body_at + int.from_bytes(pending[id_at + 1 : body_at], "little")
                if len(pending) < end:
                    break
                packet, pending = pending[: end - word], pending[end:]
                os.write(line, self._obey(packet[id_at], packet[body_at], packet[body_at + 1 :]))

    def _obey(self, number: int, instruction: int, parameters: bytes) -> bytes:
        servos = {key: servo for key, servo in self.servos.items() if not servo.silent}
        now = time.monotonic()
        for servo in servos.values():
            servo.hear(now - self._heard)
        self._heard = now

        word, answer = self._kind.word, self._kind.answer
        address = int.from_bytes(parameters[:word], "little")
        size, rest = int.from_bytes(parameters[word : 2 * word], "little"), parameters[2 * word :]
        if instruction == _WRITE and number in servos:
            return answer(number, servos[number].write(address, parameters[word:]), b"")
        if instruction == _SYNC_WRITE:
            for start in range(0, len(rest), size + 1):
                if rest[start] in servos:
                    servos[rest[start]].write(address, rest[start + 1 : start + 1 + size])
        asked = {_READ: bytes([number]), _SYNC_READ: rest}.get(instruction, b"")
        return b"".join(
            answer(key, servos[key].error, servos[key].read(address, size))
            for key in asked
            if key in servos
        )

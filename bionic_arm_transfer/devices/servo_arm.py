"""An arm of serial servos, in radians."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ..errors import InputError, require_extra, suggest
from ..samples import Floats
from ..settings.servo_driver import ServoDriverSettings
from .servo_bus import COUNTS_PER_TURN, BusError, ServoBus, port_errors


def _bus_class(bus: str) -> Callable[[str, int, dict[int, str]], ServoBus]:
    if bus == "dynamixel":
        require_extra("servos", "A Dynamixel bus", "dynamixel_sdk")
        from .servo_dynamixel import DynamixelBus

        return DynamixelBus
    require_extra("servos", "A Feetech bus", "scservo_sdk")
    from .servo_feetech import FeetechBus

    return FeetechBus


class ServoArm:
    """Reads and moves the servos of a robot's joints. It never turns their torque off.

    Whatever uses the bus may raise ``BusError``; ``close`` and ``open`` then start afresh.

    Attributes:
        lower: The lowest angle that each servo takes, once it is open.
        upper: The highest.
    """

    def __init__(self, settings: ServoDriverSettings, joints: Sequence[str]) -> None:
        if not settings.port:
            raise InputError("port: name the serial port of the servos, such as /dev/ttyUSB0.")
        for joint in settings.servos:
            if joint not in joints:
                raise InputError(f"servos: the robot has no '{joint}'. {suggest(joint, joints)}")
        if missing := [joint for joint in joints if joint not in settings.servos]:
            raise InputError(f"servos: give a servo for {', '.join(missing)}.")
        servos = [settings.servos[joint] for joint in joints]
        self._settings, self._open_port = settings, _bus_class(settings.bus)
        self._names = {
            servo.id: f"Servo {servo.id} ({joint})"
            for joint, servo in zip(joints, servos, strict=True)
        }
        self._zero = np.array([servo.zero for servo in servos])
        turns = np.array([servo.sign * servo.gear_ratio for servo in servos])
        self._counts_per_radian = turns * COUNTS_PER_TURN / (2 * math.pi)
        self._bus: ServoBus | None = None
        self.lower, self.upper = np.zeros((2, len(servos)))

    def open(self) -> None:
        """Open the port and look at every servo, changing nothing."""
        settings = self._settings
        with port_errors(settings.port):
            self._bus = self._open_port(settings.port, settings.baud, self._names)
            ends = self._to_angles(np.array([self._bus.travel(servo) for servo in self._names]).T)
        self.lower, self.upper = ends.min(axis=0), ends.max(axis=0)

    def hold(self) -> Floats:
        """Make the servos hold where they are, with torque on, and return those angles."""
        angles = self.read()
        for name, angle, lower, upper in zip(
            self._names.values(), angles, self.lower, self.upper, strict=True
        ):
            if not lower <= angle <= upper:
                raise BusError(f"{name} is outside its own position limits. Move it back by hand.")
        with port_errors(self._settings.port):
            for index, servo in enumerate(self._names):
                # Read again for each: a limp joint may sink while the ones before it are set up.
                angles[index] = self.read()[index]
                goal = self._goals(angles)[index]
                self._open_bus.hold(servo, goal, self._settings.watchdog)
        return angles

    def read(self) -> Floats:
        """Return the measured angles."""
        with port_errors(self._settings.port):
            return self._to_angles(np.array(self._open_bus.positions()))

    def write(self, angles: Floats) -> None:
        """Send goals, each kept within its servo's own limits."""
        with port_errors(self._settings.port):
            self._open_bus.move(self._goals(angles))

    def check(self, joint: int) -> None:
        """Raise ``BusError`` if a joint's servo has lost its torque or tripped its watchdog."""
        servo = list(self._names)[joint]
        with port_errors(self._settings.port):
            if not self._open_bus.obeys(servo):
                raise BusError(f"{self._names[servo]} has restarted or stopped taking goals.")

    def to_counts(self, angles: Floats) -> list[int]:
        """Return the servos' positions for the joints' angles."""
        return np.rint(self._zero + self._counts_per_radian * angles).astype(int).tolist()

    def close(self) -> None:
        """Close the port, if it is open."""
        bus, self._bus = self._bus, None
        if bus:
            bus.close()

    @property
    def _open_bus(self) -> ServoBus:
        if self._bus is None:
            raise BusError(f"The port {self._settings.port} is not open.")
        return self._bus

    def _to_angles(self, counts: Floats) -> Floats:
        return (counts - self._zero) / self._counts_per_radian

    def _goals(self, angles: Floats) -> list[int]:
        return self.to_counts(np.clip(angles, self.lower, self.upper))

"""Settings of the node that drives a bus of serial servos."""

from dataclasses import dataclass
from typing import Literal

from ..errors import InputError
from .base import Settings, setting
from .robot import RobotSettings


@dataclass(frozen=True)
class Servo(Settings):
    """The servo of one joint: counts = zero + sign x gear_ratio x angle x 4096 / 2 pi."""

    id: int = setting(1, "Its id on the bus.", low=0, high=252)
    zero: int = setting(
        2048, "Its position, in counts, when the joint is at 0.", low=-1e6, high=1e6
    )
    sign: Literal[1, -1] = setting(1, "-1 if its counts fall as the joint's angle rises.")
    gear_ratio: float = setting(1.0, "Its turns for one turn of the joint.", low=0.01, high=250)


@dataclass(frozen=True)
class ServoDriverSettings(Settings):
    """The bus and its servos."""

    port: str = setting("", "Serial port of the bus; empty means that the arm has no such bus.")
    bus: Literal["dynamixel", "feetech"] = setting(
        "dynamixel", "Dynamixel X series (protocol 2.0) or Feetech STS."
    )
    baud: int = setting(1_000_000, "Baud rate of the bus.", low=9600, high=4_000_000)
    rate: float = setting(100.0, "Reads and writes of all servos a second.", low=20, high=500)
    watchdog: float = setting(
        0.2, "Silence after which a Dynamixel stops by itself, s.", low=0.1, high=2.54
    )
    controller: str = setting("arm_controller", "The controller's name, as the bridge knows it.")
    servos: dict[str, Servo] = setting({}, "The servos by the robot's joint names.")
    robot: RobotSettings = setting(RobotSettings(), "The robot, for its joints and their limits.")

    def check(self) -> None:
        """Refuse two joints on one servo."""
        joints: dict[int, str] = {}
        for joint, servo in self.servos.items():
            if joints.setdefault(servo.id, joint) != joint:
                raise InputError(f"servos: {joints[servo.id]} and {joint} both have id {servo.id}.")

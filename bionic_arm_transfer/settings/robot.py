"""Which robot is driven, how a person's arm maps onto it, and what it must not touch."""

from dataclasses import dataclass
from typing import Literal

from ..errors import InputError, suggest
from ..names import JOINTS
from .base import Settings, setting

PARTS = ("base", "upper_arm", "forearm", "hand", "tool")


@dataclass(frozen=True)
class JointLimits(Settings):
    """Limits of one robot joint. They narrow the URDF's, or stand in where it has none."""

    range: tuple[float, ...] = setting((), "Lowest and highest angle, rad.", low=-100, high=100)
    velocity: float = setting(0.0, "Top speed, rad/s; 0 keeps the URDF's.", low=0)
    acceleration: float = setting(0.0, "Top acceleration, rad/s2; 0 keeps the URDF's.", low=0)
    jerk: float = setting(0.0, "Top jerk, rad/s3; 0 keeps the URDF's.", low=0)

    def check(self) -> None:
        """Refuse a range that is not two rising angles."""
        if self.range and (len(self.range) != 2 or self.range[0] >= self.range[1]):
            raise InputError("range: expected the lowest angle, then a higher one.")


@dataclass(frozen=True)
class RobotSettings(Settings):
    """Where the robot's description comes from, and caps on its limits."""

    urdf: str = setting("", "URDF or xacro file; empty is the shipped arm.", path=True)
    xacro_arguments: tuple[str, ...] = setting((), "Arguments for xacro, each as name:=value.")
    topic: str = setting("", "Topic to take the URDF from instead, usually robot_description.")
    base: str = setting("", "Link at which the arm starts; empty is the URDF's root.")
    tip: str = setting("", "Link at which the arm ends; needed if the URDF has several arms.")
    max_velocity: float = setting(5.0, "Cap on every joint's speed, rad/s.", low=0.01, high=50)
    max_acceleration: float = setting(
        40.0, "Cap on every joint's acceleration, rad/s2.", low=0.1, high=1e3
    )
    max_jerk: float = setting(2000.0, "Cap on every joint's jerk, rad/s3.", low=1, high=1e6)
    limits: dict[str, JointLimits] = setting({}, "Limits by the robot's joint names.")

    def check(self) -> None:
        """Refuse two descriptions, and arguments that xacro would not understand."""
        if self.urdf and self.topic:
            raise InputError("give either urdf or topic, not both.")
        for argument in self.xacro_arguments:
            if ":=" not in argument:
                raise InputError(f"xacro_arguments: expected name:=value, got '{argument}'.")


@dataclass(frozen=True)
class JointAdjustment(Settings):
    """What becomes of one of the person's angles: gain x angle + offset."""

    lock: bool = setting(False, "Ignore the person's angle and hold the offset.")
    gain: float = setting(1.0, "Factor on the person's angle.", low=-5, high=5)
    offset: float = setting(0.0, "Added after the gain, rad.", low=-3.1416, high=3.1416)


@dataclass(frozen=True)
class RetargetingSettings(Settings):
    """How the person's arm is laid onto the robot."""

    mounting: Literal["auto", "upright", "table", "shoulder"] = setting(
        "auto", "How the person's trunk sits in the base frame; auto works it out from the URDF."
    )
    turn: tuple[float, float, float] = setting(
        (0.0, 0.0, 0.0),
        "Further roll, pitch and yaw of the trunk about the base's axes, rad.",
        low=-6.2832,
        high=6.2832,
    )
    mirror: bool = setting(False, "Swap left and right, as in a mirror.")
    joints: dict[str, JointAdjustment] = setting({}, "Adjustments by the person's joint names.")

    def check(self) -> None:
        """Refuse joints that a person does not have."""
        for name in self.joints:
            if name not in JOINTS:
                raise InputError(f"joints: unknown joint '{name}'. {suggest(name, JOINTS)}")


@dataclass(frozen=True)
class KeepOutBox(Settings):
    """A box that no part of the arm may enter, in the base frame."""

    center: tuple[float, float, float] = setting((0.0, 0.0, 0.0), "Centre, m.", low=-50, high=50)
    size: tuple[float, float, float] = setting((0.0, 0.0, 0.0), "Edge lengths, m.", low=0, high=50)
    yaw: float = setting(0.0, "Turn about the base's Z axis, rad.", low=-6.2832, high=6.2832)

    def check(self) -> None:
        """Refuse a box whose size was left out."""
        if not any(self.size):
            raise InputError("size: give the box's three edge lengths in metres.")


@dataclass(frozen=True)
class CollisionSettings(Settings):
    """The arm's thickness and its surroundings."""

    radii: dict[str, float] = setting(
        {},
        f"Capsule radii of {', '.join(PARTS)}, m; by default in proportion to the arm.",
        low=0,
        high=0.5,
    )
    tool_length: float = setting(0.0, "How far a tool reaches beyond the tip, m.", low=0, high=3)
    margin: float = setting(0.01, "Distance at which the arm stops short, m.", low=0, high=0.5)
    table: tuple[float, ...] = setting(
        (),
        "Table height in the base frame, m; by default 0 for an arm that stands on its base.",
        low=-50,
        high=50,
    )
    boxes: dict[str, KeepOutBox] = setting({}, "Keep-out boxes by name.")

    def check(self) -> None:
        """Refuse unknown parts, and more than one table."""
        for name in self.radii:
            if name not in PARTS:
                raise InputError(f"radii: unknown part '{name}'. {suggest(name, PARTS)}")
        if len(self.table) > 1:
            raise InputError("table: expected one height.")

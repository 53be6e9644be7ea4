"""Settings of the bridge."""

import re
from dataclasses import dataclass
from typing import Literal

from ..errors import InputError
from .base import Settings, setting
from .robot import CollisionSettings, RetargetingSettings, RobotSettings

REDUCED_SPEED = 0.1

_ROS_NAME = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)


def simulated_topic(name: str) -> str:
    """Return the simulated arm's counterpart of a topic, which no real controller reads."""
    return f"sim/{name.lstrip('/')}"


@dataclass(frozen=True)
class BridgeSettings(Settings):
    """What the bridge follows, which arm it commands, and when it stops."""

    robot: RobotSettings = setting(RobotSettings(), "The arm and its limits.")
    retargeting: RetargetingSettings = setting(
        RetargetingSettings(), "How the person's arm maps to the robot's."
    )
    collision: CollisionSettings = setting(CollisionSettings(), "What the arm must not touch.")
    source: Literal["mocap", "mmg", "fallback"] = setting(
        "mocap",
        "The angles to follow; fallback is mocap, and MMG while the markers are lost. "
        "Changes only while disengaged.",
        live=True,
    )
    speed: float = setting(
        REDUCED_SPEED,
        "Fraction of full speed: 0.1 is 0.5 rad/s at the joints and 250 mm/s at elbow and hand, "
        "both in proportion; at 1 only the robot's limits apply.",
        low=0.02,
        high=1.0,
        live=True,
    )
    output: Literal["trajectory", "position"] = setting(
        "trajectory",
        "The kind of controller: joint_trajectory_controller, or a forward position controller, "
        "which stops abruptly if the bridge dies.",
    )
    controller: str = setting("arm_controller", "Name of the arm's controller.")
    gripper_controller: str = setting(
        "gripper_controller", "Name of the forward controller that gets gripper/command."
    )
    simulated: bool = setting(False, "Command the simulated arm, on the topics under sim/.")
    auto_engage: bool = setting(
        False, "Engage without an operator, at the start of each run. Simulated arm only."
    )
    deadman_button: int = setting(
        -1, "Index of the button on the topic joy that must be held; -1 for none.", low=-1, high=255
    )
    input_timeout: float = setting(
        0.1, "Age at which angles or the deadman count as lost, in s.", low=0.05, high=10.0
    )
    arm_timeout: float = setting(
        0.1, "Age at which the arm's joint_states count as lost, in s.", low=0.02, high=10.0
    )
    following_error: float = setting(
        0.15,
        "How far a joint may be from everything commanded in the last 0.3 s, in rad.",
        low=0.01,
        high=1.0,
    )

    def check(self) -> None:
        """Refuse what is safe only in simulation, and names that ROS would not take."""
        if self.auto_engage and not self.simulated:
            raise InputError("auto_engage: only the operator may engage a real arm.")
        if self.input_timeout > 0.5 and not self.simulated:
            raise InputError("input_timeout: a real arm allows at most 0.5 s.")
        for key in ("controller", "gripper_controller"):
            if not _ROS_NAME.fullmatch(getattr(self, key)):
                raise InputError(f"{key}: {getattr(self, key)!r} is not a ROS name.")

    def arm_topic(self, name: str) -> str:
        """Return a topic of the arm that is commanded, real or simulated."""
        return simulated_topic(name) if self.simulated else name

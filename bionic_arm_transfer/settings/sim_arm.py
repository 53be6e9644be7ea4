"""Settings of the simulated arm."""

from dataclasses import dataclass

from ..errors import InputError
from ..names import JOINTS
from .base import Settings, setting
from .robot import RobotSettings


@dataclass(frozen=True)
class SimArmSettings(Settings):
    """A robot with lagging servos behind a trajectory or forward position controller."""

    robot: RobotSettings = setting(RobotSettings(), "The arm and its limits.")
    controller: str = setting("arm_controller", "Name of the controller, under sim/.")
    lag: float = setting(0.02, "Time constant of the servos, in s.", low=0.0, high=2.0)
    rate: float = setting(100.0, "Rate of sim/joint_states, in Hz.", low=20.0, high=1000.0)
    start: tuple[float, ...] = setting(
        (), "Joint positions at the start, in rad; empty for the pose of a hanging arm."
    )

    def check(self) -> None:
        """Refuse a start pose of the wrong length."""
        if len(self.start) not in (0, len(JOINTS)):
            raise InputError(f"start: expected {len(JOINTS)} positions, got {len(self.start)}.")

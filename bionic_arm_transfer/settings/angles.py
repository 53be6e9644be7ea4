"""Settings of the step from markers to joint angles."""

from dataclasses import dataclass
from typing import Literal

from ..errors import InputError
from .base import Settings, setting


@dataclass(frozen=True)
class AnglesSettings(Settings):
    """Which arm is followed, by which method, and from which calibration."""

    method: Literal["fused", "geometric", "forest"] = setting(
        "fused",
        "fused follows through hidden markers, geometric needs them all, forest is the paper's.",
    )
    convention: Literal["signed", "paper"] = setting(
        "signed", "signed angles can drive a robot; paper gives its unsigned equations 6 to 12."
    )
    side: Literal["right", "left"] = setting("right", "The arm that wears the markers.")
    model: str = setting("", "The model file; empty for the shipped one.", live=True, path=True)
    elbow_zero: Literal["markers", "calibration"] = setting(
        "markers",
        "Where elbow flexion is zero: with its three markers in line, or as in the calibration.",
    )
    velocity_smoothing: float = setting(
        0.001, "Time constant of the joint velocities, in s.", low=0.001, high=0.5
    )
    calibration: str = setting(
        "",
        "The file that angles/calibrate saves and the node loads; empty for one under ROS_HOME.",
        path=True,
    )

    def check(self) -> None:
        """Refuse the paper's convention with the forest, which has learnt signed angles."""
        if self.convention == "paper" and self.method == "forest":
            raise InputError("the forest gives signed angles; convention 'paper' needs geometry.")

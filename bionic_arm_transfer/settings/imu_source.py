"""Settings of the node that reads WitMotion IMUs."""

from dataclasses import dataclass
from typing import Literal

from ..errors import InputError
from .base import Settings, setting


@dataclass(frozen=True)
class ImuSourceSettings(Settings):
    """Where the IMUs are plugged in, and on which arm they are worn."""

    port: str = setting("", "Serial port of the IMU on the upper arm; empty for no IMU.")
    forearm_port: str = setting("", "Serial port of a second IMU on the forearm, for the elbow.")
    side: Literal["right", "left"] = setting("right", "The arm that wears the IMUs.")
    delay: float = setting(
        0.0, "Seconds from a movement until the IMU sends it, taken off the stamps.", low=0, high=1
    )

    def check(self) -> None:
        """Refuse a forearm IMU that has no port of its own or no upper-arm IMU to refer to."""
        if self.forearm_port and self.port in ("", self.forearm_port):
            raise InputError("forearm_port: the upper arm's IMU needs another port; set port.")

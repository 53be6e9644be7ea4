"""Settings of the simulated person."""

from dataclasses import dataclass
from typing import Literal

from ..errors import InputError, suggest
from ..names import ROLES
from .base import Settings, setting
from .mocap_source import VRPN_PORT


@dataclass(frozen=True)
class SimPersonSettings(Settings):
    """Who is simulated, what they do, and where it is served."""

    source: Literal["mocap", "mmg", "both"] = setting(
        "mocap", "Serve markers over VRPN, accelerometers over LSL, or both."
    )
    port: int = setting(VRPN_PORT, "Port of the loopback VRPN server.", low=1, high=65535)
    seed: int = setting(0, "Chooses the person's build, habits and noise.", low=0)
    side: Literal["right", "left"] = setting("right", "Which arm moves.")
    rate: float = setting(100.0, "Frames a second.", low=25.0, high=1000.0)
    stream: str = setting("bionic_arm_simulated", "Name of the LSL stream.")
    occlusion: bool = setting(True, "Whether markers are briefly hidden now and then.", live=True)
    action: str = setting(
        "all", "One of the actions, 'all' of them in turn, 'calibration' or 'rest'.", live=True
    )
    hide: tuple[str, ...] = setting((), "Markers that the cameras do not see.", live=True)

    def check(self) -> None:
        """Refuse unknown markers."""
        for role in self.hide:
            if role and role not in ROLES:
                raise InputError(f"hide: unknown marker '{role}'. {suggest(role, ROLES)}")

"""Settings of the player node."""

from dataclasses import dataclass
from typing import Literal

from ..errors import InputError
from .base import Settings, setting
from .recording import RecordingSettings


@dataclass(frozen=True)
class PlayerSettings(Settings):
    """What to play, and how."""

    path: str = setting("", "The capture file or bag to play.", path=True)
    recording: RecordingSettings = setting(RecordingSettings(), "How to find the arm in it.")
    side: Literal["right", "left"] = setting("right", "The arm whose markers are played.")
    source: Literal["mocap", "mmg"] = setting("mocap", "Play markers, or accelerations.")
    rate: float = setting(1.0, "Seconds of recording played in a second.", low=0.01, high=100.0)
    loop: bool = setting(False, "Start again at the end.")
    start: float = setting(0.0, "Seconds to skip at the beginning.", low=0.0)
    paused: bool = setting(False, "Hold the playback.", live=True)
    wait_for: tuple[str, ...] = setting((), "Nodes that must be up before the playback starts.")
    clock: Literal["recording", "wall"] = setting(
        "recording",
        "Keep the recording's time in the stamps and publish it on /clock; or, for a real arm, "
        "stamp with the wall clock.",
    )

    def check(self) -> None:
        """Refuse a loop whose jump back the stamps would not show."""
        if self.loop and self.clock == "wall":
            raise InputError("a recording cannot loop on the wall clock: the arm would jump.")

"""How to find an arm in a capture file or a bag."""

from dataclasses import dataclass
from typing import Literal

from .base import Settings, setting
from .mocap_source import BodySettings


@dataclass(frozen=True)
class RecordingSettings(Settings):
    """What a recording does not say itself. The defaults work it out or ask."""

    markers: dict[str, str] = setting(
        {}, "The marker of a role, as NAME, or NAME+NAME for a midpoint; overrides any marker set."
    )
    marker_set: str = setting("", "A YAML file of 'role: marker' lines.", path=True)
    subject: str = setting("", "Whose markers to use, where a recording holds several people.")
    topic: str = setting("", "The topic to read, where a bag offers a choice.")
    up: Literal["auto", "y", "z"] = setting("auto", "The axis that points up in the recording.")
    unit: Literal["auto", "m", "cm", "mm"] = setting("auto", "The recording's unit of length.")
    bodies: BodySettings = setting(BodySettings(), "A bag's rigid bodies, to use as markers.")

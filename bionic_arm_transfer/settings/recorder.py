"""Settings of the recorder node."""

from dataclasses import dataclass

from .base import Settings, setting


@dataclass(frozen=True)
class RecorderSettings(Settings):
    """Where and when to record."""

    path: str = setting(
        "",
        "The bag's folder; later recordings get a number. Empty: named by the time, in ROS_HOME.",
        path=True,
    )
    autostart: bool = setting(True, "Record from the start, without a call of recorder/start.")
    settings_file: str = setting("", "A settings file to store in each bag.", path=True)

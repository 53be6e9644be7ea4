"""Settings of the node that brings in accelerometer samples."""

import re
from dataclasses import dataclass

from ..errors import InputError
from .base import Settings, setting


@dataclass(frozen=True)
class MmgSourceSettings(Settings):
    """Which Lab Streaming Layer (LSL) stream to read, or which file to replay."""

    stream: str = setting("Cometa", "Name of the LSL stream.")
    host: str = setting(
        "", "Name or IPv4 address of the computer that sends the stream; empty for this one."
    )
    sensors: tuple[str, ...] = setting(
        (), "Sensors or channels to publish, such as acc_1; empty for all accelerometers."
    )
    delay: float = setting(
        0.0, "Seconds from a movement to its LSL stamp, such as the radio's delay.", low=0, high=1
    )
    file: str = setting("", "A recording to replay in real time instead of a stream.", path=True)
    loop: bool = setting(False, "Start the file again when it ends.")

    def check(self) -> None:
        """Refuse a stream without a name, and a host that is not just a host."""
        if not self.stream and not self.file:
            raise InputError("stream: give the name of an LSL stream, or set file.")
        if not re.fullmatch(r"[\w.-]*", self.host):
            raise InputError(f"host: '{self.host}' is not a name or an IPv4 address. Give no port.")

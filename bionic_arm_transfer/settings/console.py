"""Settings of the operator's console."""

from dataclasses import dataclass

from ..errors import InputError
from .base import Settings, setting


@dataclass(frozen=True)
class ConsoleSettings(Settings):
    """Where the page is served, and which graph it shows."""

    host: str = setting(
        "127.0.0.1",
        "Address to serve on. Any but loopback opens the page, unencrypted, to that network.",
    )
    port: int = setting(
        8080, "Port to serve on, or the next free one; 0 is any.", low=0, high=65535
    )
    countdown: float = setting(
        5.0, "Time to take the calibration pose and hold it, in s.", low=3.5, high=60.0
    )
    settings_file: str = setting(
        "", "The graph's settings, for its robot and surroundings; the graph sets it.", path=True
    )
    nodes: tuple[str, ...] = setting((), "Nodes that should be running; the graph sets it.")

    def check(self) -> None:
        """Refuse an empty host, which a socket would take for every interface."""
        if not self.host.strip():
            raise InputError("host: give an address, such as 127.0.0.1.")

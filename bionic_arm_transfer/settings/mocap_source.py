"""Settings of the node that brings motion capture in."""

import re
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Literal

from ..errors import InputError
from ..marker_sets import role_named
from ..names import ROLES
from .base import Settings, setting

VRPN_PORT = 3883
DEFAULT_SENDERS = {role: f"Arm_{role}" for role in ROLES}
_TRUNK_ROLES = ("Sternum", "OtherShoulder")
SEGMENTS = ("upper_arm", "forearm", "hand")


@dataclass(frozen=True)
class BodySettings(Settings):
    """Rigid bodies on the arm, for systems that send no single markers."""

    upper_arm: str = setting("", "Sender or topic of the upper arm's rigid body.")
    forearm: str = setting("", "Sender or topic of the forearm's rigid body.")
    hand: str = setting("", "Sender or topic of the hand's rigid body.")
    origins: Literal["anywhere", "joints"] = setting(
        "anywhere",
        "Where the bodies' origins are: anywhere (the joints are found from motion), or in the "
        "joints (shoulder, elbow and wrist).",
    )
    fit: str = setting(
        "", "A saved fit of the bodies to the arm; empty fits them anew at each start.", path=True
    )

    @property
    def names(self) -> dict[str, str]:
        """The sender or topic of each segment; empty where markers are used instead."""
        return {segment: getattr(self, segment) for segment in SEGMENTS if getattr(self, segment)}

    def check(self) -> None:
        """Refuse an arm of which only a part has bodies."""
        if self.names and len(self.names) < len(SEGMENTS):
            raise InputError("rigid bodies are needed for all of upper_arm, forearm and hand.")


@dataclass(frozen=True)
class MocapSourceSettings(Settings):
    """Where markers come from, and how to read them."""

    input: Literal["vrpn", "topics"] = setting(
        "vrpn", "Read a VRPN server, or one PoseStamped topic for each marker or body."
    )
    host: str = setting("127.0.0.1", "Name or IPv4 address of the computer that serves VRPN.")
    port: int = setting(VRPN_PORT, "Port of the VRPN server.", low=1, high=65535)
    route: Literal["auto", "direct", "callback"] = setting(
        "auto", "Direct TCP, call-back with UDP, or whichever of them brings data."
    )
    unit: Literal["m", "cm", "mm"] = setting("m", "Unit of the positions that arrive.")
    up: Literal["z", "y"] = setting("z", "The capture system's up axis.")
    markers: dict[str, str] = setting(
        DEFAULT_SENDERS,
        "The marker's sender ('Name', or 'Name:3' for sensor 3) or its topic; empty for a Hip, "
        "Sternum or OtherShoulder that is not worn.",
    )
    bodies: BodySettings = setting(BodySettings(), "Rigid bodies to use instead of markers.")
    delay: float = setting(
        0.0, "Seconds from exposure to sending, taken off the stamps.", low=0.0, high=0.05
    )

    @property
    def names(self) -> dict[str, str]:
        """The sender or topic of each body, or else of each marker."""
        return self.bodies.names or self.markers

    def check(self) -> None:
        """Refuse unknown roles, one name for two things, and an address that no server has."""
        given = {role_named(role): name for role, name in self.markers.items()}
        object.__setattr__(self, "markers", {**DEFAULT_SENDERS, **given})
        used: dict[str, str] = {}
        for role, name in self.names.items():
            if not name and role not in ("Hip", *_TRUNK_ROLES):
                raise InputError(f"markers: {role} needs a sender or topic.")
            if name and used.setdefault(name, role) != role:
                raise InputError(f"'{name}' is given for both {used[name]} and {role}.")
        check_server_address(self.host)


def is_needed(role: str, name: str) -> bool:
    """Return whether a sender or topic must exist: all but the trunk's, unless those were named."""
    return bool(name) and not (role in _TRUNK_ROLES and name == DEFAULT_SENDERS[role])


def check_server_address(host: str) -> None:
    """Refuse what cannot be the address of one computer."""
    if not re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*", host, re.ASCII):
        raise InputError(
            f"host: '{host}' is not a computer's name or IPv4 address. "
            "The port and the senders' names are settings of their own."
        )
    try:
        address = ip_address(host)
    except ValueError:
        return
    if address.is_multicast or address.is_reserved:
        raise InputError(
            f"host: {host} is a multicast or broadcast address, on which no VRPN server answers. "
            "Give the capture computer's own address (in Motive, the 'Local Interface')."
        )

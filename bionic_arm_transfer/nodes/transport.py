"""Keeps a node off Fast DDS's shared memory.

Before Fast DDS first writes to another process's shared memory, it checks that process's health,
and may sleep for a third of a second over it, inside ``publish``. So any subscriber that joined
could stall the chain and stop the arm. UDP has no such check, and leaves no files behind.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from rclpy.utilities import get_rmw_implementation_identifier

from ..files import shipped

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_TRANSPORTS = "FASTDDS_BUILTIN_TRANSPORTS"
# The library of Kilted and of Jazzy, and the variable that names its profile.
_PROFILES = {
    "libfastdds.so": "FASTDDS_DEFAULT_PROFILES_FILE",
    "libfastrtps.so": "FASTRTPS_DEFAULT_PROFILES_FILE",
}


@contextmanager
def over_udp() -> Iterator[None]:
    """Set the environment in which to initialise rclpy and create a node, and restore it."""
    before = dict(os.environ)
    os.environ.update(_settings(before))
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


def _settings(environment: Mapping[str, str]) -> dict[str, str]:
    """Return the variables to set. A user's own transports, profile or peers stay in force."""
    if any(map(environment.get, _PROFILES.values())):
        return {}
    # For this range ROS adds shared memory whatever else is asked, so a profile takes its place.
    if environment.get(_RANGE) == "LOCALHOST" and not environment.get("ROS_STATIC_PEERS"):
        get_rmw_implementation_identifier()  # Loads the middleware.
        loaded = Path("/proc/self/maps").read_bytes()
        for library, variable in _PROFILES.items():
            if library.encode() in loaded:
                profile = shipped("config", "fastdds_localhost.xml")
                return {variable: str(profile), _RANGE: "SYSTEM_DEFAULT"}
    # A burst of discovery overflows the usual socket buffers.
    return {_TRANSPORTS: environment.get(_TRANSPORTS) or "UDPv4?sockets_size=2MB"}

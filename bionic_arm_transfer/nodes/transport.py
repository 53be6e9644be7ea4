"""Keeps a node off Fast DDS's shared memory.

Before Fast DDS first writes to another process's shared memory, it checks that process's health,
and may sleep for a third of a second over it, inside ``publish``. So any subscriber that joined
could stall the chain and stop the arm. UDP has no such check, and leaves no files behind.
"""

import os
from pathlib import Path

from rclpy.utilities import get_rmw_implementation_identifier

from ..files import shipped

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
# The library of Kilted and of Jazzy, and the variable that names its profile.
_PROFILES = {
    "libfastdds.so": "FASTDDS_DEFAULT_PROFILES_FILE",
    "libfastrtps.so": "FASTRTPS_DEFAULT_PROFILES_FILE",
}


def prefer_udp() -> None:
    """Call this before ``rclpy.init``. A user's own transports, profile or peers stay in force."""
    environment = os.environ
    if any(map(environment.get, _PROFILES.values())):
        return
    # A burst of discovery overflows the usual socket buffers.
    environment.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4?sockets_size=2MB")
    # For this range ROS adds shared memory whatever else is asked, so a profile takes its place.
    if environment.get(_RANGE) == "LOCALHOST" and not environment.get("ROS_STATIC_PEERS"):
        get_rmw_implementation_identifier()  # Loads the middleware.
        loaded = Path("/proc/self/maps").read_bytes()
        for library, variable in _PROFILES.items():
            if library.encode() in loaded:
                environment[variable] = str(shipped("config", "fastdds_localhost.xml"))
                environment[_RANGE] = "SYSTEM_DEFAULT"

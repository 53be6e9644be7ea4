"""The VRPN input of ``mocap_source``: a thread that reads the server and publishes at once."""

import math
import time
from collections.abc import Callable

from ..devices.vrpn_client import VrpnClient
from ..devices.vrpn_frames import VrpnFrames
from ..frames import PoseFrame
from ..settings.mocap_source import MocapSourceSettings
from .base import ERROR, OK, WARN, Health, StackNode
from .reader import ReaderThread

# Seconds. Two clocks read in turn disagree a little; by more, the ROS clock has been set.
_CLOCK_STEP = 0.001


class VrpnInput:
    """Delivers the server's frames with their capture times in the ROS clock."""

    def __init__(
        self, node: StackNode[MocapSourceSettings], deliver: Callable[[PoseFrame], None]
    ) -> None:
        settings = node.settings
        client = VrpnClient(settings.host, settings.port, settings.route)
        self._frames = VrpnFrames(client, settings.names)
        self._deliver, self._now = deliver, node.now
        self._ros_offset = math.inf
        self._reader = ReaderThread(node.loop, self._read)

    def health(self) -> Health:
        """Say why no frames come, or where they come from."""
        frames, client = self._frames, self._frames.client
        values = {"route": client.route, "dropped": frames.dropped}
        if fault := frames.explain_silence():
            return Health(ERROR if client.failed or client.connected else WARN, fault, values)
        return Health(OK, f"Receiving from {client.address} ({client.route}).", values)

    def close(self) -> None:
        """Hang up."""
        self._reader.close()
        self._frames.client.disconnect()

    def _read(self) -> None:
        frames = self._frames.read(0.05)
        if frames:
            self._follow_ros_clock()
        for captured, poses in frames:
            self._deliver(PoseFrame(captured + self._ros_offset, poses))

    def _follow_ros_clock(self) -> None:
        before, ros, after = time.monotonic(), self._now(), time.monotonic()
        if not ros - after - _CLOCK_STEP < self._ros_offset < ros - before + _CLOCK_STEP:
            self._ros_offset = ros - after

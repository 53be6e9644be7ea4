"""Fresh frames of the wanted markers or bodies from a VRPN server."""

import math
import time
from collections.abc import Mapping, Sequence

from ..errors import suggest
from ..frames import OLDEST, QUIET, FrameAssembler, PoseFrame
from ..settings.mocap_source import is_needed
from .marker_clock import CaptureClock
from .vrpn_client import VrpnClient

# After this long with nothing but old frames, only a new connection sheds the backlog.
_LONGEST_BACKLOG = 1.0
_MOST_SENSORS = 10_000
_MOST_LISTED = 100


def sensor_name(sender: str, sensor: int) -> str:
    """Return the name by which the settings select one sensor of a sender."""
    return f"{sender}:{sensor}" if sensor else sender


def find_sensor(name: str, senders: Sequence[str]) -> tuple[str, int] | None:
    """Return the sender and sensor that 'Name' or 'Name:3' selects.

    Letter case matters only where two senders differ in nothing else.
    """
    stem, _, number = name.rpartition(":")
    readings = [(name, 0), (stem, int(number))] if number.isdecimal() else [(name, 0)]
    for wanted, sensor in readings:
        if wanted in senders:
            return wanted, sensor
        alike = {sender for sender in senders if sender.casefold() == wanted.casefold()}
        if len(alike) == 1:
            return alike.pop(), sensor
    return None


def _explain_missing(role: str, name: str, known: Sequence[str]) -> str:
    """Say that a marker's or body's sender is not there, and list those that are."""
    return f"The VRPN server sends no '{name}' ({role}). {suggest(name, known[:_MOST_LISTED])}"


class VrpnFrames:
    """Reads frames whose times are those of capture, on ``time.monotonic``.

    No frame comes until every needed sender is listed, and every numbered sensor has reported.

    Args:
        client: Brings the poses.
        names: The sensor of each role or segment, in the order of a frame's slots.

    Attributes:
        dropped: How many frames were too old, or out of order.
    """

    def __init__(self, client: VrpnClient, names: Mapping[str, str]) -> None:
        self.client = client
        self.dropped = 0
        self._names = names
        self._last_report = self._last_wanted = self._newest = -math.inf
        self._heard: set[int] = set()
        self._all_found = False
        self._start_over()

    def explain_silence(self) -> str:
        """Say why there are no frames, or return "" if there are."""
        now, senders = time.monotonic(), self.client.senders
        if self.client.connected and senders:
            for role in self._unlisted(senders):
                return _explain_missing(role, self._names[role], senders)
        if now - self._last_report > QUIET or not self.client.route:
            return self.client.explain_silence()
        reporting = [sensor_name(*key) for key in list(self._slots)[:_MOST_LISTED]]
        for role in self._unheard(senders):
            return _explain_missing(role, self._names[role], reporting)
        if now - self._last_wanted > QUIET:
            return f"The arm's senders are silent. Poses come only from: {', '.join(reporting)}."
        if now - self._newest > QUIET:
            return f"Frames from {self.client.address} come too late to use. Check the network."
        return ""

    def read(self, timeout: float) -> list[PoseFrame]:
        """Wait for at most ``timeout`` seconds, and return the frames that are new and fresh."""
        reports = self.client.receive(min(timeout, self._assembler.deadline - time.monotonic()))
        now = time.monotonic()
        if reports:
            self._last_report = now
            if self.client.connections != self._connection:
                self._start_over()
        slots, add = self._slots, self._assembler.add
        for _, sender, sensor, stamp, pose in reports:
            key = sender, sensor
            slot = slots[key] if key in slots else self._assign(key)
            if slot is not None:
                add(slot, stamp, pose, now)
                self._last_wanted = now
        frames = self._assembler.take(now)
        if frames and not self._all_found:
            senders = self.client.senders
            self._all_found = not (self._unlisted(senders) or self._unheard(senders))
        return self._keep_fresh(frames, now) if frames and self._all_found else []

    def _start_over(self) -> None:
        self._connection = self.client.connections
        self._assembler = FrameAssembler(len(self._names))
        self._clock = CaptureClock()
        self._slots: dict[tuple[str, int], int | None] = {}
        self._senders: list[str] = []
        self._wanted: dict[tuple[str, int] | None, int] = {}
        self._all_found = False
        self._late_since = math.inf

    def _unlisted(self, senders: Sequence[str]) -> list[str]:
        needed = (role for role, name in self._names.items() if is_needed(role, name))
        return [role for role in needed if not find_sensor(self._names[role], senders)]

    def _unheard(self, senders: Sequence[str]) -> list[str]:
        """Return the roles whose sensor number may be wrong: servers list no sensors."""
        found = (find_sensor(name, senders) for name in self._names.values())
        numbered = (slot for slot, sensor in enumerate(found) if sensor and sensor[1])
        return [list(self._names)[slot] for slot in numbered if slot not in self._heard]

    def _assign(self, key: tuple[str, int]) -> int | None:
        if key[0] not in self._senders:
            self._senders = self.client.senders
            self._wanted = {
                find_sensor(name, self._senders): slot
                for slot, name in enumerate(self._names.values())
                if name
            }
        slot = self._wanted.get(key)
        if slot is not None:
            self._heard.add(slot)
        if len(self._slots) < _MOST_SENSORS:
            self._slots[key] = slot
        return slot

    def _keep_fresh(self, frames: list[PoseFrame], now: float) -> list[PoseFrame]:
        times = self._clock.map([frame.time for frame in frames], self._last_wanted)
        fresh = []
        for captured, frame in zip(times, frames, strict=True):
            if captured > self._newest and now - captured < OLDEST:
                self._newest = captured
                fresh.append(PoseFrame(captured, frame.poses))
        self.dropped += len(frames) - len(fresh)
        self._late_since = math.inf if fresh else min(self._late_since, now)
        if now - self._late_since > _LONGEST_BACKLOG:
            self.client.disconnect()
        return fresh

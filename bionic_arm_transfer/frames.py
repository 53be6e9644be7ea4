"""Whole frames from poses that arrive one by one, with nothing to mark a frame's end."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

# x, y, z in the capture system's unit and axes, then the quaternion x, y, z, w.
Pose = Sequence[float]

SHORTEST_WAIT = 0.002
# Seconds without a report after which a source is called silent.
QUIET = 0.5
# Seconds. Live, an older frame is dropped: an arm that catches up would replay the past.
OLDEST = 0.1
_USUAL_PERIOD = 0.01
_LONGEST_PERIOD = 0.1
# Stamps that differ by more than this share of a period belong to different frames.
_SPREAD = 0.75
# After a frame that came slowly, the wait falls back by this factor a frame.
_WAIT_DECAY = 0.98


class PoseFrame(NamedTuple):
    """The poses of one instant, by the slot of the marker or body. Silent slots are absent."""

    time: float
    poses: dict[int, Pose]


class FrameAssembler:
    """Groups reports into frames.

    A frame closes as soon as every slot of the frame before is in. If one has fallen silent, it
    closes after ``wait`` seconds, or later for a source whose frames take longer to arrive. A
    report that misses its frame is dropped, so that each frame comes out once.

    Attributes:
        closed: The frames that have closed and have not been taken.
        deadline: The arrival time at which ``take`` closes the open frame, or infinity.
        period: The measured seconds between frames.
    """

    def __init__(self, slots: int, wait: float = SHORTEST_WAIT) -> None:
        self.deadline = math.inf
        self.period = _USUAL_PERIOD
        self._shortest_wait = self._wait = wait
        self.closed: list[PoseFrame] = []
        self._open: dict[int, Pose] = {}
        self._expected = set(range(slots))
        self._stamp = self._last_stamp = -math.inf
        self._began = self._last_began = self._newest = 0.0

    def add(self, slot: int, stamp: float, pose: Pose, arrival: float) -> None:
        """Take one report, with its source's stamp and its arrival on any steady clock."""
        spread = _SPREAD * self.period
        if self._open and (slot in self._open or stamp - self._stamp > spread):
            self._close()
        since_last = abs(stamp - self._last_stamp)
        if since_last <= spread and slot not in self._expected and self._is_late(stamp):
            self._expected.add(slot)
            self._allow(arrival - self._last_began)
            return
        if not self._open:
            if slot in self._expected and 0 < since_last < _LONGEST_PERIOD:
                self.period += 0.1 * (since_last - self.period)
            self._stamp, self._began = stamp, arrival
            self.deadline = arrival + self._wait
        self._open[slot] = pose
        self._newest = arrival

    def take(self, now: float) -> list[PoseFrame]:
        """Return the frames that have closed by the arrival time ``now``, oldest first."""
        if self._open and (now >= self.deadline or self._open.keys() >= self._expected):
            self._close()
        frames, self.closed = self.closed, []
        return frames

    def _is_late(self, stamp: float) -> bool:
        return not self._open or abs(stamp - self._last_stamp) < abs(stamp - self._stamp)

    def _allow(self, took: float) -> None:
        self._wait = max(self._wait, min(1.5 * took, self.period))

    def _close(self) -> None:
        self.closed.append(PoseFrame(self._stamp, self._open))
        self._expected, self._open = set(self._open), {}
        self._last_stamp, self._last_began = self._stamp, self._began
        self._wait = max(self._shortest_wait, _WAIT_DECAY * self._wait)
        self._allow(self._newest - self._began)
        self.deadline = math.inf


def assemble(reports: Iterable[tuple[int, float, Pose]], slots: int) -> Iterator[PoseFrame]:
    """Yield the frames of recorded reports: slot, stamp and pose, in the order of their stamps."""
    assembler = FrameAssembler(slots)
    for slot, stamp, pose in reports:
        assembler.add(slot, stamp, pose, stamp)
        if assembler.closed:
            yield assembler.closed.pop()
    yield from assembler.take(math.inf)

"""Puts a capture computer's stamps on our steady clock."""

import math
from collections import deque
from collections.abc import Sequence

# Seconds of streaming over which the fastest frame is sought, and in which the offset follows it.
_WINDOW = 0.2
# The offset rises by at most this many seconds a second, so that a backlog still looks late.
_FASTEST_RISE = 0.2
# In all it rises by at most this many seconds, and this many more a second for the clocks' drift.
_MOST_RISE, _DRIFT = 0.02, 2e-3
# A silence counts as no more than this many seconds of streaming.
_LONGEST_GAP = 0.05


class CaptureClock:
    """Keeps the source's intervals, and takes the offset from the frames that came fastest.

    No frame arrives before it was captured, so the offset falls at once. It rises gradually and
    little, which follows drift but neither jitter nor a growing backlog. If the source's clock
    steps, time carries on.
    """

    def __init__(self) -> None:
        self._offset = self._highest = math.inf
        self._shift = 0.0
        self._stamp = -math.inf
        self._doubted = False
        self._arrival = -math.inf
        self._streamed = 0.0
        self._fastest: deque[tuple[float, float]] = deque()

    def map(self, stamps: Sequence[float], arrival: float) -> list[float]:
        """Return the times of frames that arrived together; NaN for one that is out of order."""
        elapsed = min(arrival - self._arrival, _LONGEST_GAP)
        self._arrival = arrival
        self._streamed += elapsed
        times = []
        for stamp in stamps:
            times.append(time := self._unwrap(stamp, arrival))
            if not math.isnan(time):
                self._note(arrival - time)
        fastest = self._fastest
        while len(fastest) > 1 and fastest[0][0] < self._streamed - _WINDOW:
            fastest.popleft()
        self._offset += elapsed * min((fastest[0][1] - self._offset) / _WINDOW, _FASTEST_RISE)
        self._highest = min(self._highest + _DRIFT * elapsed, self._offset + _MOST_RISE)
        self._offset = min(self._offset, self._highest)
        return [time + self._offset for time in times]

    def _unwrap(self, stamp: float, arrival: float) -> float:
        """Return the stamp on a scale that never steps back."""
        if stamp == self._stamp:
            return arrival - self._offset
        if stamp < self._stamp:
            # One old stamp is a datagram that was overtaken; two in a row are a clock step.
            if not self._doubted:
                self._doubted = True
                return math.nan
            self._shift = arrival - self._offset - stamp
        self._stamp, self._doubted = stamp, False
        return stamp + self._shift

    def _note(self, offset: float) -> None:
        self._offset = min(self._offset, offset)
        while self._fastest and self._fastest[-1][1] >= offset:
            self._fastest.pop()
        self._fastest.append((self._streamed, offset))

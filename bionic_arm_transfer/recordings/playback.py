"""When each item of a recording is due, at any rate, with pauses and loops."""

import numpy as np

from ..errors import InputError
from ..samples import Floats

# After a stall the playback slips rather than flooding its subscribers' queues.
_MOST_AT_ONCE = 5


class Playback:
    """Steps through the times of a recording. It reads no clock.

    Attributes:
        time: The place in the recording, on its own time axis.
        laps: How often it has started again.
    """

    def __init__(self, times: Floats, rate: float, start: float, loop: bool) -> None:
        # Where a recording's own time goes backwards, the playback goes straight on.
        self._elapsed = np.concatenate([[0.0], np.cumsum(np.maximum(np.diff(times), 0.0))])
        self._times, self._rate, self._loop = times, rate, loop
        self._first = self._next = int(np.searchsorted(self._elapsed, start - 1e-6))
        if self._first == len(times):
            raise InputError(f"start: {start:g} s is beyond the recording's {self.duration:g} s.")
        self._lap_pause = self.duration / (len(times) - 1) if self.duration else 0.01
        self.position = float(self._elapsed[self._first])
        self.time = float(times[self._first])
        self.laps = 0

    @property
    def duration(self) -> float:
        """The recording's length in seconds."""
        return float(self._elapsed[-1])

    @property
    def finished(self) -> bool:
        """Whether everything has been played, for good."""
        return self._next == len(self._times) and not self._loop

    def advance(self, seconds: float) -> range:
        """Let wall-clock time pass, and return the indices of the items that have come due."""
        if self.finished:
            return range(0)
        self.position += seconds * self._rate
        if self._next == len(self._times) and self.position >= self._due():
            self.position, self._next = float(self._elapsed[self._first]), self._first
            self.laps += 1
        begin = self._next
        self._next = max(begin, int(np.searchsorted(self._elapsed, self.position, "right")))
        if self._next - begin > _MOST_AT_ONCE:
            self._next = begin + _MOST_AT_ONCE
            self.position = float(self._elapsed[self._next - 1])
        last = self._next - 1
        self.time = float(self._times[last] + (self.position - self._elapsed[last]))
        return range(begin, self._next)

    def wait(self) -> float:
        """Return the wall-clock seconds until the next item is due."""
        return max(0.0, self._due() - self.position) / self._rate

    def _due(self) -> float:
        if self._next == len(self._times):
            return self.duration + self._lap_pause
        return float(self._elapsed[self._next])

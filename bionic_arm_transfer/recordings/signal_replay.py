"""A recording's signals, handed out in real time as a sensor would."""

import numpy as np

from ..samples import Signals

# Silence between laps, so that the jump from the last sample to the first is seen as a loss.
_PAUSE = 1.0


class SignalReplay:
    """Plays signals from the first call of ``step``, with their times moved to the caller's clock.

    Attributes:
        finished: Whether everything has been played, for good.
    """

    def __init__(self, signals: Signals, loop: bool) -> None:
        # Where a recording's own time goes backwards, the replay goes straight on.
        steps = np.maximum(np.diff(signals.times, prepend=signals.times[0]), 0.0)
        self._signals = signals._replace(times=np.cumsum(steps))
        self._loop = loop
        self._start: float | None = None
        self._next = 0
        self.finished = False

    def step(self, now: float) -> Signals | None:
        """Return the samples that have come due since the last call, if any."""
        times, values, channels = self._signals
        if self._start is None:
            self._start = now
        due = slice(self._next, int(np.searchsorted(times, now - self._start, "right")))
        if due.stop <= due.start:
            return None
        block = Signals(self._start + times[due], values[due], channels)
        self._next = due.stop
        if self._next == len(times) and self._loop:
            self._start, self._next = now + _PAUSE, 0
        self.finished = self._next == len(times)
        return block

"""Rate, latency and tracking error of a live run, in constant memory."""

import math
from collections import Counter
from collections.abc import Sequence

_LATENCY_STEP = 1e-5
_PAUSE = 0.25  # Commands further apart than this belong to different engagements.


class RunFigures:
    """Adds up what a run's commands and the arm's state show."""

    def __init__(self) -> None:
        self.commands = 0
        self._latencies: Counter[int] = Counter()
        self._last_command = -math.inf
        self._intervals, self._busy = 0, 0.0
        self._errors, self._squared_error = 0, 0.0

    def add_command(self, sent: float, latency: float | None) -> None:
        """Note a command that was sent at ``sent``, ``latency`` seconds after its input."""
        self.commands += 1
        if latency is not None:
            self._latencies[round(latency / _LATENCY_STEP)] += 1
        if sent - self._last_command < _PAUSE:
            self._intervals += 1
            self._busy += sent - self._last_command
        self._last_command = sent

    def add_pose(self, measured: Sequence[float], wanted: Sequence[float]) -> None:
        """Note where the arm is, and where it should be."""
        self._errors += len(measured)
        self._squared_error += math.dist(measured, wanted) ** 2

    @property
    def rate(self) -> float:
        """Commands a second while the arm was engaged."""
        return self._intervals / self._busy if self._busy else math.nan

    @property
    def tracking_error(self) -> float:
        """Root mean square over all joints, in rad."""
        return math.sqrt(self._squared_error / self._errors) if self._errors else math.nan

    def latency(self, share: float) -> float:
        """Return the latency, in s, that this share of the commands did not exceed."""
        seen = 0
        for steps, count in sorted(self._latencies.items()):
            seen += count
            if seen >= share * self.commands:
                return steps * _LATENCY_STEP
        return math.nan

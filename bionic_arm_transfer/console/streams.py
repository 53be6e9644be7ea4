"""The newest sample of each stream that the console draws, and the plots' recent past."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..names import ROLES
from ..samples import Floats

_FRESH = 0.3  # Seconds for which a sample stands for the present.
_ROWS_SENT = 25  # Enough for a page that skips some views; it keeps the older rows itself.
_FURTHEST = 1000.0  # Metres. No room is larger, and single precision would fail beyond.


class Streams:
    """Holds marker frames and named values, and forgets them when they grow old.

    The streams of values are "mocap" and "mmg" (the person's angles), "commanded" and "measured"
    (the robot's), and "envelopes". Those of markers are "markers" and "estimated".
    """

    def __init__(self) -> None:
        self._values: dict[str, tuple[float, dict[str, float]]] = {}
        self._markers: dict[str, tuple[float, Floats]] = {}
        self._rows: deque[dict[str, Any]] = deque(maxlen=_ROWS_SENT)

    def put_values(
        self, stream: str, names: Sequence[str], values: Sequence[float], now: float
    ) -> None:
        """Take a sample; values that are not numbers are left out."""
        pairs = zip(names, values, strict=False)
        self._values[stream] = now, {name: value for name, value in pairs if math.isfinite(value)}

    def put_markers(self, stream: str, points: np.ndarray, now: float) -> None:
        """Take a frame, (roles, 3)."""
        self._markers[stream] = now, np.where(np.abs(points) < _FURTHEST, points, np.nan)

    def values(self, stream: str, now: float) -> Mapping[str, float]:
        """Return a stream's present values; none if it has fallen silent."""
        heard, values = self._values.get(stream, (-math.inf, {}))
        return values if now - heard < _FRESH else {}

    def markers(self, stream: str, now: float) -> Floats:
        """Return a stream's present frame; NaN if it has fallen silent."""
        if stream in self._markers and now - self._markers[stream][0] < _FRESH:
            return self._markers[stream][1]
        return np.full((len(ROLES), 3), np.nan)

    def plot_rows(self, now: float) -> list[dict[str, Any]]:
        """Add a row of the present values, and return the latest rows."""
        row: dict[str, Any] = {"time": now}
        for stream in self._values:
            row[stream] = {
                name: round(value, 4) for name, value in self.values(stream, now).items()
            }
        self._rows.append(row)
        return list(self._rows)

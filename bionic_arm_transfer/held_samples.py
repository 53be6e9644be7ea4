"""From the rows of a file or stream to samples at the sensors' true rate.

Cometa puts accelerometers on the EMG's 2,000 Hz axis and holds each value until the next one
comes, often for 14 rows. Left in, the steps would pass for vibration that was never measured.
"""

import math

import numpy as np

from .samples import Floats, Signals

MAX_RATE = 1000.0

# A channel must have changed this often before its rhythm counts.
_FEWEST_CHANGES = 20
# A value held for longer is a switch or a stuck sensor, not a slower sampling rate.
_LONGEST_HOLD = 100
_ROWS_EXAMINED = 200_000


def find_hold(values: Floats) -> float | None:
    """Return for how many rows of ``values`` (n, channels) each sample is held: 1 if it is not.

    The fastest channel decides, so nothing measured is dropped. None means that no channel has
    changed often enough to tell.
    """
    changed = _changes(values)
    start = int(changed.any(axis=1).argmax()) if changed.size else 0
    gaps = [np.diff(np.flatnonzero(column)) for column in changed[start:][:_ROWS_EXAMINED].T]
    return min((_rhythm(rows) for rows in gaps if len(rows) >= _FEWEST_CHANGES), default=None)


def _changes(values: Floats) -> np.ndarray:
    """Return where a row differs from the one before it. A missing value is no change."""
    return (values[1:] > values[:-1]) | (values[1:] < values[:-1])


def _rhythm(gaps: np.ndarray) -> float:
    """Return the hold that explains the gaps, in rows, between a channel's changes."""
    # Lost packets and equal readings only lengthen gaps, so the short ones show the rate. A hold
    # that is no whole number of rows alternates between two lengths.
    shortest = np.sort(gaps)[len(gaps) // 20]
    regular = gaps[(gaps == shortest) | (gaps == shortest + 1)]
    if not 1 < shortest <= _LONGEST_HOLD or len(regular) < len(gaps) / 3:
        return 1.0
    hold = float(regular.mean())
    return float(shortest) if hold - shortest < 0.02 else hold


class TrueRate:
    """Drops held values, block by block; the result does not depend on the blocks' sizes.

    Samples that really come faster than ``MAX_RATE`` are averaged in groups, down to it.

    Attributes:
        rate: Samples a second that come out.
    """

    def __init__(self, row_rate: float, hold: float) -> None:
        self._fewest_rows, self._most_rows = math.floor(hold), math.ceil(hold)
        # A clock that is a little fast must not halve the rate.
        self._group = math.ceil(row_rate / hold / (1.05 * MAX_RATE))
        self.rate = row_rate / hold / self._group
        self._last_row: Floats | None = None
        self._waited = 0
        self._ungrouped: Floats | None = None

    def step(self, rows: Signals) -> Signals:
        """Return the new samples among the next rows; there may be none."""
        if self._most_rows > 1 and len(rows.times):
            keep = self._new_samples(rows.values)
            rows = Signals(rows.times[keep], rows.values[keep], rows.channels)
        return self._average(rows) if self._group > 1 else rows

    def _new_samples(self, values: Floats) -> list[int]:
        # One row of every hold has each sensor's value once, even if sensors change in turn.
        # Rows are taken while nothing changes too, so that a dead sensor shows as a constant.
        before = values[:1] if self._last_row is None else self._last_row
        changed = _changes(np.concatenate([before, values])).max(axis=1)
        if self._last_row is None:
            self._waited = (-1 - int(changed.argmax())) % self._most_rows
        keep = []
        last = -1 - self._waited
        while True:
            early = last + self._fewest_rows
            row = early if 0 <= early < len(values) and changed[early] else last + self._most_rows
            if row >= len(values):
                break
            keep.append(last := row)
        self._last_row, self._waited = values[-1:], len(values) - 1 - last
        return keep

    def _average(self, samples: Signals) -> Signals:
        table = np.column_stack([samples.times, samples.values])
        if self._ungrouped is not None:
            table = np.concatenate([self._ungrouped, table])
        whole = len(table) - len(table) % self._group
        self._ungrouped = table[whole:]
        groups = table[:whole].reshape(-1, self._group, table.shape[1])
        return Signals(groups[:, -1, 0], groups[:, :, 1:].mean(axis=1), samples.channels)

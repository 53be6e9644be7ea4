"""Envelope filters: equal first-order low-passes in series, which never overshoot."""

from collections.abc import Sequence

import numpy as np

from ..kernel import bare_kernel
from ..samples import Floats
from .integrity import Counts


class Envelopes:
    """Low-passes each of several tracks at each of several cut-offs."""

    def __init__(self, tracks: int, cutoffs: Sequence[float], order: int, rate: float) -> None:
        """Take the -3 dB ``cutoffs`` of the whole filter and the ``rate`` of the rows, in Hz."""
        corners = np.array(cutoffs) / np.sqrt(2 ** (1 / order) - 1)
        self._gains = 1 - np.exp(-2 * np.pi * corners / rate)
        self._stages = np.zeros((len(cutoffs), order, tracks))
        self._rate = rate

    @property
    def delays(self) -> Floats:
        """By how many seconds each filter delays a slow change."""
        return self._stages.shape[1] * (1 - self._gains) / self._gains / self._rate

    def step(self, levels: Floats, ages: Counts) -> Floats:
        """Filter ``levels`` (n, tracks) to (n, cutoffs, tracks).

        A row's age is 1 where the filters start afresh, and 0 where it is lost and gives NaN.
        """
        smooth = np.full((len(levels), len(self._gains), levels.shape[1]), np.nan)
        _smooth(np.ascontiguousarray(levels), ages, self._gains, self._stages, smooth)
        return smooth


@bare_kernel
def _smooth(levels: Floats, ages: Counts, gains: Floats, stages: Floats, smooth: Floats) -> None:
    for row in range(len(levels)):
        for cutoff in range(len(gains) if ages[row] else 0):
            # A young filter averages what it has seen, so that it need not rise from zero.
            gain = max(gains[cutoff], 2.0 / (ages[row] + 1))
            for track in range(levels.shape[1]):
                value = levels[row, track]
                for stage in range(stages.shape[1]):
                    value = gain * value + (1.0 - gain) * stages[cutoff, stage, track]
                    stages[cutoff, stage, track] = value
                smooth[row, cutoff, track] = value

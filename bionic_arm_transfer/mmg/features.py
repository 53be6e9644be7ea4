"""Accelerations to features, causally. Training, files and the node all use this one stream."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..samples import Floats, Progress, ignore_progress
from .envelopes import Envelopes
from .integrity import Counts, InputWatch
from .rectifier import FIRST_BAND, FIRST_MODE, SLOW, Rectifier

# Below, hardly any of the MMG band is real; above, no such sensor exists. Hz.
LOWEST_RATE, HIGHEST_RATE = 50.0, 20_000.0
MOST_CHANNELS = 108

# The fastest filter follows a change; the slower ones tell a level more exactly. Hz.
ENVELOPE_CUTOFFS = (2.5, 0.8, 0.25)
SLOW_CUTOFFS = (4.0, 1.0, 0.3)

# For how many seconds the input must have been good before an estimate is trusted.
SETTLING = 0.5

INPUTS = {"all": slice(None), "gravity": slice(0, 1), "vibration": slice(1, None)}

_CHUNK_SAMPLES = 20_000


class Features(NamedTuple):
    """A row for each hop, NaN where the input is lost; all in the signal's unit.

    Attributes:
        times: The time of the hop's last sample, s.
        ages: For how many seconds the input has been good; 0 where it is lost.
        slow: Gravity and limb motion, (n, cutoffs, channels).
        bands: Envelopes of the fixed bands, (n, cutoffs, channels, bands).
        modes: Envelopes of the ICEEMDAN modes that are MMG, (n, cutoffs, channels, modes).
    """

    times: Floats
    ages: Floats
    slow: Floats
    bands: Floats
    modes: Floats

    @property
    def mmg_envelope(self) -> Floats:
        """The fastest envelope of each channel's muscle vibration, (n, channels)."""
        return self.modes[:, 0].sum(axis=-1)

    def groups(self, inputs: str = "all") -> list[Floats]:
        """Return a model's ``INPUTS``, each (n, columns): of slow part, bands and modes.

        An envelope's noise grows with its level; the square root evens that out.
        """
        parts = (self.slow, np.sqrt(self.bands), np.sqrt(self.modes))[INPUTS[inputs]]
        return [part.reshape(len(part), math.prod(part.shape[1:])) for part in parts]

    def rows(self, which: slice | np.ndarray) -> "Features":
        """Return some of the rows."""
        return Features(*(field[which] for field in self))


def join(pieces: list[Features]) -> Features:
    """Return the rows of all pieces, one after another."""
    return Features(*map(np.concatenate, zip(*pieces, strict=True)))


class FeatureStream:
    """Gives the same features however the samples are cut into blocks.

    Attributes:
        watch: Says why the input is lost.
        hop_rate: Rows a second.
        delay: By how many seconds the fastest envelope lags the vibration.
    """

    def __init__(self, channels: tuple[str, ...], rate: float, envelope_order: int = 2) -> None:
        self.watch = InputWatch(channels, rate)
        self._rate = rate
        self._rectifier = Rectifier(len(channels), rate)
        self.hop_rate = rate / self._rectifier.hop
        vibrations = len(channels) * (self._rectifier.tracks - FIRST_MODE)
        self._envelopes = Envelopes(vibrations, ENVELOPE_CUTOFFS, envelope_order, self.hop_rate)
        self._slow = Envelopes(len(channels), SLOW_CUTOFFS, 2, self.hop_rate)
        self.delay = float(self._envelopes.delays[0]) + 0.5 / self.hop_rate

    def step(self, times: Floats, values: Floats) -> Features:
        """Take a block of samples, ``values`` (n, channels), and return the hops that it ends."""
        times, values = (np.require(given, float, ["C", "W"]) for given in (times, values))
        ages = self.watch.step(times, values)
        ends, levels = self._rectifier.step(values, ages)
        ages_at_ends = ages[ends] / self._rate
        hop_ages = self.hops_in(ages_at_ends)

        vibration = levels[..., FIRST_MODE:]
        hops, channels, tracks = vibration.shape
        smooth = self._envelopes.step(vibration.reshape(hops, channels * tracks), hop_ages)
        smooth = smooth.reshape(hops, len(ENVELOPE_CUTOFFS), channels, tracks)
        return Features(
            times=times[ends],
            ages=ages_at_ends,
            slow=self._slow.step(levels[..., SLOW], hop_ages),
            bands=smooth[..., FIRST_BAND - FIRST_MODE :],
            modes=smooth[..., : FIRST_BAND - FIRST_MODE],
        )

    def hops_in(self, ages: Floats) -> Counts:
        """Return how many hops, the first perhaps in part, rows of these ages have had."""
        return np.ceil(np.rint(ages * self._rate) / self._rectifier.hop).astype(np.int64)


def chunks(samples: int, progress: Progress = ignore_progress) -> Iterator[slice]:
    """Cut a recording into blocks of bounded size, and report how many are done."""
    for start in range(0, samples, _CHUNK_SAMPLES):
        yield slice(start, start + _CHUNK_SAMPLES)
        progress(min(1.0, (start + _CHUNK_SAMPLES) / samples))

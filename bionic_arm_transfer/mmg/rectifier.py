"""Splits each channel into modes and bands, and rectifies them: one row of levels a hop."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from ..kernel import bare_kernel, kernel
from ..samples import Floats, Floats32
from .bands import band_pass, design_band_pass, fixed_bands, mmg_band
from .iceemdan import centre_frequency, decompose_window, mean_and_spread, window_noise
from .integrity import Counts
from .sifting import LANES, SAMPLE, Records

# The caps that bound the work of a hop.
WINDOW_SECONDS = 0.25
MODES = 4
SIFTS = 5

# The columns of a channel's levels: its plain mean, the modes, and then the fixed bands.
SLOW, FIRST_MODE, FIRST_BAND = 0, 1, 1 + MODES

_LEAST_HOP_RATE = 60.0
# Sifting needs about this many samples in a cycle; any more are dropped to save work.
_SAMPLES_A_CYCLE = 4
# The noise that ICEEMDAN adds grows with the signal, so gravity's swing is kept out of it, Hz.
_SLOWEST_DECOMPOSED = 2.0
# Fewer hops than this are done sooner than threads are started.
_HOPS_FOR_THREADS = 100


class _Design(NamedTuple):
    hop: int
    stride: int
    window_rate: float
    lowest: float
    highest: float
    noise: Floats32


class _State(NamedTuple):
    """Each array has a row for each channel. The last filter feeds the window."""

    origin: Floats
    filters: Records
    window: Floats
    sums: Floats


class Rectifier:
    """Runs ICEEMDAN on a sliding window, and a bank of band-passes, on every channel.

    Attributes:
        hop: Samples from one row of levels to the next.
        tracks: Levels of each channel.
    """

    def __init__(self, channels: int, rate: float) -> None:
        lowest, highest = mmg_band(rate)
        stride = max(1, int(rate / (_SAMPLES_A_CYCLE * highest)))
        self.hop = stride * max(1, int(rate / stride / _LEAST_HOP_RATE))
        length = round(WINDOW_SECONDS * rate / stride)
        noise = window_noise(length, MODES, SIFTS)
        self._design = _Design(self.hop, stride, rate / stride, lowest, highest, noise)

        bands = fixed_bands(rate)
        filters = [
            design_band_pass(*band, rate) for band in (*bands, (_SLOWEST_DECOMPOSED, highest))
        ]
        self.tracks = FIRST_BAND + len(bands)
        self._state = _State(
            origin=np.zeros(channels),
            filters=np.tile(np.stack(filters), (channels, 1, 1)),
            window=np.zeros((channels, length)),
            sums=np.zeros((channels, self.tracks)),
        )
        self._count = 0

    def step(self, values: Floats, ages: Counts) -> tuple[slice, Floats]:
        """Take samples (n, channels) with their ages from ``InputWatch``.

        Returns:
            Which of the samples end a hop, and the levels there, (hops, channels, tracks), in the
            signal's unit. They are NaN where the input is lost.
        """
        count, channels = self._count, values.shape[1]
        self._count += len(values)
        hops = self._count // self.hop - count // self.hop
        levels = np.full((hops, channels, self.tracks), np.nan)

        def rectify(first: int, every: int) -> None:
            _rectify(values, ages, count, first, every, self._design, self._state, levels)

        if hops < _HOPS_FOR_THREADS:
            rectify(0, 1)
        else:
            threads = min(channels, os.cpu_count() or 1)
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(rectify, range(threads), [threads] * threads))
        return slice((-count - 1) % self.hop, None, self.hop), levels


@kernel
def _rectify(
    values: Floats,
    ages: Counts,
    count: int,
    first: int,
    every: int,
    design: _Design,
    state: _State,
    levels: Floats,
) -> None:
    """Advance the channels ``first``, ``first + every``, ... from sample number ``count``."""
    length = state.window.shape[1]
    samples, parts = np.zeros(length, SAMPLE), np.empty((MODES + 1, length))
    for channel in range(first, values.shape[1], every):
        filters, window, sums = state.filters[channel], state.window[channel], state.sums[channel]
        for index in range(len(values)):
            if ages[index] == 0:
                continue
            value, number = values[index, channel], count + index + 1
            if ages[index] == 1:
                state.origin[channel] = value
                _restart(filters, window, sums)
            sums[SLOW] += value
            value -= state.origin[channel]
            for band in range(len(filters) - 1):
                sums[FIRST_BAND + band] += abs(band_pass(filters[band], value))
            value = band_pass(filters[-1], value)
            if number % design.stride == 0:
                window[number // design.stride % length] = value
            if number % design.hop == 0:
                row = levels[number // design.hop - count // design.hop - 1, channel]
                for track in range(len(sums)):
                    row[track] = sums[track] / min(ages[index], design.hop)
                    sums[track] = 0.0
                for place in range(length):
                    parts[0, place] = window[(number // design.stride + 1 + place) % length]
                decompose_window(parts, design.noise, LANES, samples, SIFTS)
                for mode in range(MODES):
                    row[FIRST_MODE + mode] = _mode_level(parts[mode], design)


@bare_kernel
def _restart(filters: Records, window: Floats, sums: Floats) -> None:
    for band in range(filters.shape[0]):
        for index in range(filters.shape[1]):
            filters[band, index].first = filters[band, index].second = 0.0
    for place in range(len(window)):
        window[place] = 0.0
    for track in range(len(sums)):
        sums[track] = 0.0


@bare_kernel
def _mode_level(mode: Floats, design: _Design) -> float:
    """Return the newest hop's rectified mean without DC, or zero if the mode is not MMG."""
    if not design.lowest <= centre_frequency(mode, design.window_rate) <= design.highest:
        return 0.0
    centre, newest = mean_and_spread(mode)[0], design.hop // design.stride
    total = 0.0
    for place in range(len(mode) - newest, len(mode)):
        total += abs(mode[place] - centre)
    return total / newest

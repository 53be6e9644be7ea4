"""Improved complete ensemble EMD with adaptive noise (Colominas, Schlotthauer and Torres, 2014).

With E_k the k-th mode of plain EMD, M(x) = x - E_1(x) the local mean, w white noise of unit
variance, <.> the mean over the ensemble and r_0 the signal:

    r_k = <M(r_{k-1} + b_k E_k(w))>,    mode k = r_{k-1} - r_k,    b_k = NOISE std(r_{k-1}),

where E_1(w) is first scaled to unit variance. Every EMD makes a fixed number of sifts, so the work
depends on the length alone.
"""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ..kernel import bare_kernel
from ..samples import Floats, Floats32
from .sifting import LANES, SAMPLE, Records, first_modes, sift

NOISE = 0.2


def iceemdan(
    signal: Floats,
    modes: int = 8,
    members: int = 96,
    sifts: int = 10,
    seed: int = 0,
    threads: int | None = None,
) -> Floats:
    """Decompose a whole signal. The result does not depend on the number of threads.

    Args:
        signal: At least three finite samples.
        modes: How many modes to extract.
        members: Size of the ensemble. Each ``LANES`` of them are one thread's job.
        sifts: Sifts for each mode.
        seed: Seed of the noise.
        threads: How many threads to use; by default, one for every core.

    Returns:
        (modes + 1, samples): the modes, fastest first, then the residue. They sum to the signal.
    """
    random = np.random.default_rng(seed)
    counts = [min(LANES, members - first) for first in range(0, members, LANES)]
    noises = [random.standard_normal((len(signal), LANES), np.float32) for _ in counts]
    parts = np.empty((modes + 1, len(signal)))
    residue = parts[-1]
    residue[:] = signal
    own = threading.local()

    def make_working_space() -> None:
        own.samples = np.zeros(len(signal), SAMPLE)

    def local_means(noise: Floats32, count: int, first: bool) -> Floats:
        samples, total = own.samples, np.empty(len(signal))
        noise_mode = _take_noise_mode(noise, samples, sifts, first)
        _sum_local_means(residue, noise_mode, count, samples, sifts, total)
        return total

    with ThreadPoolExecutor(threads or os.cpu_count(), initializer=make_working_space) as pool:
        for mode in range(modes):
            mean = sum(pool.map(local_means, noises, counts, [mode == 0] * len(counts))) / members
            parts[mode] = residue - mean
            residue[:] = mean
    return parts


def window_noise(length: int, modes: int, sifts: int, seed: int = 0) -> Floats32:
    """Return the noise modes, (modes, length, LANES), that serve every window of one length."""
    noise = np.random.default_rng(seed).standard_normal((length, LANES), np.float32)
    samples = np.zeros(length, SAMPLE)
    return np.stack([_take_noise_mode(noise, samples, sifts, mode == 0) for mode in range(modes)])


@bare_kernel
def decompose_window(
    parts: Floats, noise: Floats32, members: int, samples: Records, sifts: int
) -> None:
    """Decompose a window in place, with its noise made beforehand and no allocation.

    Args:
        parts: (modes + 1, length), with the window in the first row; becomes modes and residue.
        noise: From ``window_noise``.
        members: Size of the ensemble, at most ``LANES``.
        samples: Working space: a ``SAMPLE`` for each sample.
        sifts: Sifts for each mode.
    """
    for mode in range(len(noise)):
        _sum_local_means(parts[mode], noise[mode], members, samples, sifts, parts[mode + 1])
        for index in range(len(samples)):
            parts[mode + 1, index] /= members
            parts[mode, index] -= parts[mode + 1, index]


@bare_kernel
def centre_frequency(mode: Floats, rate: float) -> float:
    """Return a mode's power-weighted frequency in Hz, from its correlation at a lag of one."""
    spread = mean_and_spread(mode)[1]
    if spread == 0.0:
        return 0.0
    steps = 0.0
    for index in range(1, len(mode)):
        steps += (mode[index] - mode[index - 1]) ** 2
    half_chord = np.sqrt(steps / (len(mode) - 1)) / (2 * spread)
    return np.arcsin(min(half_chord, 1.0)) * rate / np.pi


@bare_kernel
def mean_and_spread(values: Floats) -> tuple[float, float]:
    """Return the mean and the standard deviation."""
    total = squares = 0.0
    for index in range(len(values)):
        change = values[index] - values[0]
        total += change
        squares += change * change
    shift = total / len(values)
    return values[0] + shift, np.sqrt(max(squares / len(values) - shift * shift, 0.0))


def _take_noise_mode(noise: Floats32, samples: Records, sifts: int, first: bool) -> Floats32:
    """Remove the fastest mode from ``noise``, and return it."""
    mode = first_modes(noise, samples, sifts)
    noise -= mode
    return mode / np.maximum(mode.std(axis=0), 1e-12) if first else mode


@bare_kernel
def _sum_local_means(
    residue: Floats, noise: Floats32, members: int, samples: Records, sifts: int, total: Floats
) -> None:
    # Sifting is in single precision, so it gets the residue centred and scaled.
    centre, spread = mean_and_spread(residue)
    scale = 1.0 / spread if spread > 0.0 else 0.0
    for index in range(len(samples)):
        sample, value = samples[index], np.float32((residue[index] - centre) * scale)
        for lane in range(LANES):
            sample.value[lane] = value + np.float32(NOISE) * noise[index, lane]
    sift(samples, sifts)
    for index in range(len(samples)):
        sample, removed = samples[index], np.float32(0.0)
        for lane in range(members):
            removed += sample.value[lane] - np.float32(NOISE) * noise[index, lane]
        total[index] = members * residue[index] - spread * removed

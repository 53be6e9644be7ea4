"""Ways to take the MMG out of a whole signal, and the envelope entropy that compares them."""

import math

import numpy as np
from scipy.signal import butter, hilbert, sosfiltfilt
from scipy.special import entr

from ..samples import Floats
from .bands import mmg_band
from .iceemdan import NOISE, centre_frequency, iceemdan
from .sifting import LANES, SAMPLE, first_modes


def octave_modes(signal: Floats, rate: float) -> Floats:
    """Return ICEEMDAN modes, each about an octave lower, down to limb motion; then the residue."""
    return iceemdan(signal, modes=math.ceil(math.log2(rate / 4)))


def eemd(
    signal: Floats, modes: int, batches: int = 6, sifts: int = 10, noise: float = NOISE
) -> Floats:
    """Return the modes of ensemble EMD (Wu and Huang, 2009) with ``batches * LANES`` members."""
    random, samples = np.random.default_rng(0), np.zeros(len(signal), SAMPLE)
    total = np.zeros((modes, len(signal)))
    for _ in range(batches):
        added = noise * signal.std() * random.standard_normal((len(signal), LANES))
        residues = (signal - signal.mean())[:, None] + added
        for mode in total:
            found = first_modes(residues, samples, sifts)
            residues -= found
            mode += found.mean(axis=1)
    return total / batches


def emd(signal: Floats, modes: int, sifts: int = 10) -> Floats:
    """Return the modes of plain EMD."""
    return eemd(signal, modes, 1, sifts, noise=0.0)


def is_mmg(mode: Floats, rate: float) -> bool:
    """Return whether a mode is centred in the band of muscle vibration."""
    lowest, highest = mmg_band(rate)
    return lowest <= centre_frequency(mode, rate) <= highest


def extract_mmg(signal: Floats, modes: Floats, rate: float) -> dict[str, Floats]:
    """Return the MMG by each method, given the signal's ICEEMDAN ``modes`` without the residue."""
    count = len(modes)
    methods = {"ICEEMDAN": modes, "EEMD": eemd(signal, count), "EMD": emd(signal, count)}
    found = {
        name: parts[[is_mmg(mode, rate) for mode in parts]].sum(axis=0)
        for name, parts in methods.items()
    }
    sections = butter(4, mmg_band(rate), "bandpass", fs=rate, output="sos")
    return {**found, "band-pass": sosfiltfilt(sections, signal)}


def envelope_entropy(signal: Floats) -> float:
    """Return the entropy in bits of the Hilbert envelope, taken as a distribution over time.

    It is log2 of the length for a steady signal, and lower the more bursts stand out of noise.
    """
    envelope = np.abs(hilbert(signal))
    return float(entr(envelope / envelope.sum()).sum() / np.log(2)) if envelope.any() else np.nan

"""Butterworth band-pass filters, run one sample at a time.

They are designed here because importing SciPy's filter design takes longer than a node may take
to start.
"""

import numpy as np

from ..kernel import bare_kernel
from .sifting import Records

# Modes centred between these frequencies are muscle vibration, Hz.
MMG_BAND = (10.0, 100.0)

# Limb motion, then MMG in four parts, then two bands that grow with strong efforts, Hz.
_EDGES = (2.0, 10.0, 20.0, 40.0, 70.0, 100.0, 140.0, 180.0)
# A band narrower than this ratio of its edges rings for too long to be of use.
_NARROWEST = 1.2

# gain (1 - z^-2) / (1 + a1 z^-1 + a2 z^-2), with its two states in transposed direct form.
SECTION = np.dtype([(name, np.float64) for name in ("gain", "a1", "a2", "first", "second")])


def highest_frequency(rate: float) -> float:
    """Return the highest frequency in Hz that a signal of this true rate is taken to hold."""
    return 0.45 * rate


def mmg_band(rate: float) -> tuple[float, float]:
    """Return the part of ``MMG_BAND`` that is real at this rate."""
    return MMG_BAND[0], min(MMG_BAND[1], highest_frequency(rate))


def fixed_bands(rate: float) -> list[tuple[float, float]]:
    """Return the edges in Hz of the fixed bands that are real at this rate."""
    capped = [min(edge, highest_frequency(rate)) for edge in _EDGES[1:]]
    pairs = zip(_EDGES, capped, strict=False)
    return [(low, high) for low, high in pairs if high >= _NARROWEST * low]


def design_band_pass(low: float, high: float, rate: float) -> Records:
    """Return the two sections, at rest, of a band-pass with second-order flanks."""
    lower, upper = np.tan(np.pi * np.array([low, high]) / rate)
    shifted = np.exp(0.75j * np.pi) * (upper - lower) / 2
    analog = shifted + np.array([1, -1]) * np.sqrt(shifted**2 - lower * upper)
    poles = (1 + analog) / (1 - analog)
    sections = np.zeros(2, SECTION)
    sections["gain"] = (upper - lower) / np.abs(1 - analog) ** 2
    sections["a1"], sections["a2"] = -2 * poles.real, np.abs(poles) ** 2
    return sections


@bare_kernel
def band_pass(sections: Records, value: float) -> float:
    """Filter one sample."""
    for index in range(len(sections)):
        section = sections[index]
        entering = section.gain * value
        value = entering + section.first
        section.first = section.second - section.a1 * value
        section.second = -entering - section.a2 * value
    return value

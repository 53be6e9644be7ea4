"""What the stages pass to each other: metres, radians and seconds, Z up.

Marker positions are single precision from the moment they enter, as they are on the topics, so
that live and offline results are equal.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]

# Called with the fraction of a long job that is done, 0 to 1.
Progress = Callable[[float], None]

MARKER_FIELDS = ("x", "y", "z")
# `measured` is 1 where the position follows a measurement of this frame and 0 where it is coasted.
FILTERED_FIELDS = (*MARKER_FIELDS, "vx", "vy", "vz", "measured")

# Angles whose worst joint has at least this quality may drive an arm. Only they are published.
TRUSTED = 0.5


def ignore_progress(done: float) -> None:
    """Stand in where nobody watches a job."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """Return the progress of the part of a job that lies between two fractions of it."""
    return lambda done: progress(start + (end - start) * done)


def to_z_up(vectors: NDArray[np.floating], up: str) -> NDArray[np.floating]:
    """Return vectors (..., 3) of a right-handed room whose ``up`` is "y" or "z", with Z up."""
    return vectors[..., [2, 0, 1]] if up == "y" else vectors


class MarkerFrame(NamedTuple):
    """One frame of markers, a row for each of ``names.ROLES``, NaN where hidden.

    ``points`` has the columns ``MARKER_FIELDS`` from a source and ``FILTERED_FIELDS`` after the
    filter.
    """

    time: float
    points: Floats32


class MarkerTrack(NamedTuple):
    """Many marker frames: ``times`` (n,) and ``points`` (n, roles, columns)."""

    times: Floats
    points: Floats32


class AngleSample(NamedTuple):
    """Angles, velocities and a quality from 0 to 1, each (joints,). Lost angles are NaN."""

    time: float
    angles: Floats
    velocities: Floats
    quality: Floats

    @property
    def trusted(self) -> bool:
        """Whether the sample may drive an arm."""
        return min(self.quality.tolist()) >= TRUSTED


class AngleTrack(NamedTuple):
    """Many angle samples: ``times`` (n,), and the rest (n, joints)."""

    times: Floats
    angles: Floats
    velocities: Floats
    quality: Floats

    @property
    def trusted(self) -> NDArray[np.bool_]:
        """Which samples may drive an arm."""
        return self.quality.min(axis=1) >= TRUSTED


class Signals(NamedTuple):
    """Named channels on one time axis, a live block or a file: ``values`` is (n, channels)."""

    times: Floats
    values: Floats
    channels: tuple[str, ...]

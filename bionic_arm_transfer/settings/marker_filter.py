"""Settings of the Kalman filter on the markers."""

from dataclasses import dataclass

from .base import Settings, setting


@dataclass(frozen=True)
class MarkerFilterSettings(Settings):
    """How markers are smoothed, coasted and checked."""

    measurement_noise: float = setting(
        0.0005, "Standard deviation of a marker's position, in m.", low=1e-6, high=0.05
    )
    process_noise: float = setting(
        0.1,
        "Spectral density of a marker's acceleration, in m2/s3; less is smoother but later.",
        low=1e-6,
        high=1e6,
    )
    max_coast: float = setting(
        0.1, "How long a hidden marker keeps its last velocity, in s.", low=0.0, high=1.0
    )
    outlier_distance: float = setting(
        0.015,
        "How far a marker at rest may jump in a frame, in m; the allowance grows with its speed.",
        low=0.001,
        high=10.0,
    )

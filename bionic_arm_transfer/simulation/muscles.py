"""From an arm's motion to the torques at its joints, and from those to muscle vibration.

The figures are plausible for adults and were not fitted to any recording.
"""

import numpy as np
from scipy import signal

from ..samples import Floats

MUSCLES = ("anterior_deltoid", "middle_deltoid", "posterior_deltoid", "biceps")
LOAD = 2.0

# Upper arm, forearm and hand: share of the body's mass, and centre of mass along the segment.
_MASS_SHARES = np.array([0.027, 0.016, 0.006])
_CENTRES = np.array([0.56, 0.45, 0.7])

# The torque that each head of the deltoid gives, in the trunk's frame: -Y flexes, -X abducts.
_DELTOID_ACTIONS = np.array([[-0.42, -0.91, 0.0], [-0.94, -0.34, 0.0], [-0.5, 0.87, 0.0]])
# Newton-metres at full effort, for a body of 70 kg.
_STRENGTH = np.array([50.0, 45.0, 45.0, 50.0])
# How much of each muscle's vibration (column) reaches each sensor (row).
_CROSSTALK = np.array(
    [[1, 0.3, 0.1, 0.15], [0.3, 1, 0.3, 0.1], [0.1, 0.3, 1, 0.05], [0.15, 0.1, 0.05, 1]]
)


class Filter:
    """A Butterworth filter along the first axis that keeps its state between blocks."""

    def __init__(self, order: int, cutoff: float | tuple[float, float], rate: float) -> None:
        kind = "bandpass" if isinstance(cutoff, tuple) else "lowpass"
        self._b, self._a = signal.butter(order, cutoff, kind, fs=rate)
        self._state: Floats | None = None

    def __call__(self, block: Floats) -> Floats:
        """Filter the next block, as if its first value had always been the input before."""
        if self._state is None:
            self._state = np.multiply.outer(signal.lfilter_zi(self._b, self._a), block[0])
        filtered, self._state = signal.lfilter(self._b, self._a, block, axis=0, zi=self._state)
        return filtered


class Noise:
    """Gaussian noise of unit variance in a band, steady from its first sample."""

    def __init__(
        self,
        random: np.random.Generator,
        band: float | tuple[float, float],
        rate: float,
        *shape: int,
    ) -> None:
        self._random, self._shape = random.spawn(1)[0], shape
        self._filter = Filter(2, band, rate)
        lowest = band[0] if isinstance(band, tuple) else band
        impulse = np.zeros(round(4 * rate / lowest))
        impulse[1] = 1.0
        self._gain = 1 / np.linalg.norm(Filter(2, band, rate)(impulse))
        self.draw(len(impulse))

    def draw(self, count: int) -> Floats:
        """Return the next ``count`` samples."""
        return self._gain * self._filter(self._random.standard_normal((count, *self._shape)))


def mass_centres(segments: Floats) -> Floats:
    """Return the centres of mass, from the shoulder, of ``segments``: vectors (n, 3, 3)."""
    return np.cumsum(segments, axis=1) - (1 - _CENTRES)[:, None] * segments


def joint_torques(
    segments: Floats, specific_forces: Floats, body_mass: float
) -> tuple[Floats, Floats]:
    """Return the torques (n, 3) at shoulder and elbow, in N m, with ``LOAD`` kg in the hand.

    Args:
        segments: Upper arm, forearm and hand as vectors (n, 3, 3), each taken as a point mass.
        specific_forces: Acceleration minus gravity at their centres of mass, in m/s².
        body_mass: In kg.
    """
    masses = body_mass * _MASS_SHARES + [0.0, 0.0, LOAD]
    forces = masses[:, None] * specific_forces
    moments = np.cross(mass_centres(segments), forces)
    at_elbow = moments[:, 1:].sum(axis=1) - np.cross(segments[:, 0], forces[:, 1:].sum(axis=1))
    return moments.sum(axis=1), at_elbow


class Muscles:
    """One person's four muscles, which vibrate more, and faster, as they work harder.

    Attributes:
        body_mass: In kg.
    """

    def __init__(
        self, person: np.random.Generator, trial: np.random.Generator, rate: float
    ) -> None:
        count = len(MUSCLES)
        self.body_mass = person.uniform(52.0, 95.0)
        self._strength = _STRENGTH * self.body_mass / 70 * person.lognormal(0.0, 0.2, count)
        self._actions = _DELTOID_ACTIONS + person.normal(0.0, 0.1, (3, 3))
        self._co_contraction = person.uniform(0.05, 0.25)
        # RMS at full effort, in m/s². Fat under the skin damps it, differently in everyone.
        self._loudness = 0.8 * person.lognormal(0.0, 0.3) * person.lognormal(0.0, 0.2, count)
        self._exponent = person.uniform(0.7, 1.1, count)
        pitch = person.uniform(0.85, 1.15)
        fast_band = (28 * pitch, min(75 * pitch, 0.45 * rate))
        # The slow band reaches down to physiological tremor.
        self._slow_units = Noise(trial, (9 * pitch, 30 * pitch), rate, count, 3)
        self._fast_units = Noise(trial, fast_band, rate, count, 3)
        # The same torque is never shared out between muscles in the same way twice.
        self._sharing = Noise(trial, 0.3, rate, count)
        self._activation = Filter(1, 4.0, rate)

    def vibrate(self, at_shoulder: Floats, elbow_flexing: Floats) -> Floats:
        """Return the vibration (n, muscles, 3) in m/s² under each sensor, per axis.

        Args:
            at_shoulder: The shoulder's torque (n, 3), in the trunk's frame.
            elbow_flexing: The torque (n,) that bends the elbow.
        """
        count = len(at_shoulder)
        torques = np.column_stack([at_shoulder @ self._actions.T, elbow_flexing])
        bracing = self._co_contraction * np.linalg.norm(at_shoulder, axis=1, keepdims=True)
        resting_tone = 0.015
        effort = resting_tone + (np.maximum(torques, 0.0) + bracing) / self._strength
        effort *= np.exp(0.15 * self._sharing.draw(count))
        effort = self._activation(np.minimum(effort, 1.0))
        fast_share = (0.15 + 0.6 * effort)[..., None]
        noise = np.sqrt(1 - fast_share) * self._slow_units.draw(count)
        noise += np.sqrt(fast_share) * self._fast_units.draw(count)
        return _CROSSTALK @ ((self._loudness * effort**self._exponent)[..., None] * noise)

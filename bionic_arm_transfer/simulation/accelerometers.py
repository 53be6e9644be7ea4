"""Four tri-axial accelerometers on the skin of a simulated person who holds a weight.

Each reads gravity, the limb's acceleration and the muscles' vibration, through the errors of its
placement and of its electronics. All four are on the upper arm, so gravity says much about the
shoulder and little about the elbow. Skin and sway are modelled coarsely; clothes, sweat, fatigue
and knocks are not modelled at all.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from .. import arm
from ..channels import GRAVITY, SIMULATED_PREFIX
from ..names import JOINTS
from ..samples import Floats, Signals
from .exercises import EXERCISES, perform_exercises
from .muscles import MUSCLES, Filter, Muscles, Noise, joint_torques, mass_centres
from .person import Person

CHANNELS = tuple(f"{SIMULATED_PREFIX}{muscle}_{axis}" for muscle in MUSCLES for axis in "xyz")
# Chosen for the demo, and so not for scores: on person 0, this placement's biceps sensor tips
# enough to show the elbow. Many do not.
DEMO_PLACEMENT = 5

_ELBOW = JOINTS.index("elbow_flexion")
_UP = np.array([0.0, 0.0, 1.0])
# Where each sensor belongs: share of the way to the elbow, and angle from the front of the arm.
_ALONG = np.array([0.17, 0.22, 0.17, 0.62])
_AROUND = np.radians([-15, -90, -160, 0])
_ARM_RADIUS = 0.05
_HAND_PER_FOREARM = 0.45
# A sensor's X points out of the skin, where muscle vibrates most; Z points up the arm.
_VIBRATION_BY_AXIS = np.array([1.0, 0.6, 0.4])

# A common MEMS part: m/s² per root hertz, and 16 bits over 16 g either way.
_NOISE_DENSITY = 300e-6 * GRAVITY
_RESOLUTION = 16 * GRAVITY / 2**15
_SWAY = np.radians(1.5)
# Flesh does not pass on faster motion of the bones. It also lets the angles come in steps.
_FLESH_CUTOFF = 20.0


class Accelerometers:
    """The sensors on one person, for any motion, in blocks of any size.

    Args:
        person_seed: Chooses the build, as for ``Person.random``, and the muscles.
        trial_seed: Chooses the noise.
        rate: Samples a second, 100 or more.
        placement_seed: Chooses how the sensors were stuck on; another is another session.
    """

    def __init__(
        self, person_seed: int, trial_seed: int, rate: float = 1000, placement_seed: int = 0
    ) -> None:
        person = Person.random(person_seed)
        body, trial, session = (
            np.random.default_rng([person_seed, *key])
            for key in ((0, 1), (trial_seed, 2), (placement_seed, 3))
        )
        count = len(MUSCLES)
        self._rate = rate
        self._lengths = np.array(
            [person.upper_arm, person.forearm, _HAND_PER_FOREARM * person.forearm]
        )
        self._muscles = Muscles(body, trial, rate)
        # Skin turns less than the bone beneath, least of all near the shoulder and about the arm's
        # own axis. And the biceps swells under its sensor, which tips it either way.
        self._skin_follows = body.uniform((0.8, 0.8, 0.4), (0.95, 0.95, 0.6), (count, 3))
        self._skin_follows[-1] = 1.0, 1.0, body.uniform(0.6, 0.8)
        self._swelling = session.normal(0.0, 0.04)

        around = arm.rotations_about(_UP, _AROUND + session.normal(0.0, np.radians(8), count))
        along = _ALONG * person.upper_arm + session.normal(0.0, 0.01, count)
        self._places = _ARM_RADIUS * around[:, :, 0] - along[:, None] * _UP
        askew = Rotation.from_rotvec(session.normal(0.0, np.radians(5), (count, 3)))
        self._mounts = around @ askew.as_matrix()
        self._coupling = session.lognormal(0.0, 0.15, (count, 1)) * _VIBRATION_BY_AXIS
        self._gain = session.normal(1.0, 0.01, (count, 3))
        self._bias = session.normal(0.0, 0.02 * GRAVITY, (count, 3))

        self._sway = Noise(trial, 0.3, rate, 3)
        self._electronics = trial.spawn(1)[0]
        self._flesh = Filter(4, _FLESH_CUTOFF, rate)
        self._last_points: Floats | None = None

    def step(self, angles: Floats) -> Floats:
        """Return the readings (n, 12) in m/s² for the next joint angles (n, 7), one a sample."""
        count = len(angles)
        bones = arm.segment_rotations(angles)
        segments = self._lengths[:, None] * (bones @ arm.ALONG_SEGMENT)
        skin = self._skin_frames(angles)
        places = (skin @ self._places[..., None])[..., 0]
        # The trunk sways, which tips gravity in its frame and is not a joint's motion.
        gravity = GRAVITY * Rotation.from_rotvec(_SWAY * self._sway.draw(count)).apply(_UP)
        points = np.concatenate([places, mass_centres(segments)], axis=1)
        forces = self._accelerations(points) + gravity[:, None]
        on_sensors, on_segments = np.split(forces, [len(MUSCLES)], axis=1)

        at_shoulder, at_elbow = joint_torques(segments, on_segments, self._muscles.body_mass)
        flexing = np.sum(at_elbow * (bones[:, 0] @ arm.AXES[_ELBOW]), axis=1)
        readings = (on_sensors[:, :, None] @ skin @ self._mounts)[:, :, 0]
        readings += self._coupling * self._muscles.vibrate(at_shoulder, flexing)
        noise = self._electronics.normal(
            0, _NOISE_DENSITY * np.sqrt(self._rate / 2), readings.shape
        )
        readings = self._gain * readings + self._bias + noise
        return np.round(readings / _RESOLUTION).reshape(count, -1) * _RESOLUTION

    def _skin_frames(self, angles: Floats) -> Floats:
        """Return the frames (n, sensors, 3, 3) of the skin under the sensors."""
        followed = np.zeros((len(angles), len(MUSCLES), len(JOINTS)))
        followed[..., :3] = self._skin_follows * angles[:, None, :3]
        frames = arm.segment_rotations(followed)[:, :, 0]
        tip = arm.rotations_about(arm.AXES[_ELBOW], self._swelling * angles[:, _ELBOW])
        frames[:, -1] = frames[:, -1] @ tip
        return frames

    def _accelerations(self, points: Floats) -> Floats:
        points = self._flesh(points)
        before = points[[0, 0]] if self._last_points is None else self._last_points
        path = np.concatenate([before, points])
        self._last_points = path[-2:]
        return np.diff(path, n=2, axis=0) * self._rate**2


def simulate_trial(
    person_seed: int,
    trial_seed: int,
    exercises: Sequence[str] = EXERCISES,
    rate: float = 1000,
    placement_seed: int = 0,
) -> tuple[Signals, Floats]:
    """Return the readings and the true angles (n, 7) of one trial of ``exercises``."""
    times, angles = perform_exercises(person_seed, trial_seed, exercises, rate)
    sensors = Accelerometers(person_seed, trial_seed, rate, placement_seed)
    return Signals(times, sensors.step(angles), CHANNELS), angles

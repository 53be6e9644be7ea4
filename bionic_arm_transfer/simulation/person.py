"""A simulated person: the joint angles of an action, and the markers that a camera would see.

The trunk stands still, the segments are rigid, and the shoulder, elbow and wrist markers sit on
the joints' centres. Real skin markers are less kind.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .. import arm
from ..errors import InputError, suggest
from ..names import ELBOW, HIP, JOINTS, OTHER_SHOULDER, PALM1, PALM3, ROLES, STERNUM, WRIST
from ..samples import Floats, MarkerTrack
from .person_actions import ACTIONS, REST_POSE, STEPS, Step, min_jerk, mixed_steps, move, play

__all__ = ["ACTIONS", "NOISE", "REST_POSE", "Person", "min_jerk", "move"]

# Standard deviation of a marker coordinate, in metres.
NOISE = 0.0003
_GAP_SECONDS = (0.05, 0.5)
_TREMOR_FADE = 0.2
# The hand trembles most.
_TREMOR_BY_JOINT = np.array([0.2, 0.2, 0.3, 0.4, 1.0, 1.0, 0.7])
_HABIT_SPREAD = np.radians([6, 3, 4, 5, 6, 6, 4])

# In shares of the person's height. The palm markers are on the back of a right hand, in its frame.
_SHOULDER_HEIGHT = 0.818
_UPPER_ARM = 0.176
_FOREARM = 0.150
_PALM = np.array([[0.015, -0.013, -0.046], [0.0, -0.017, -0.030], [-0.016, -0.011, -0.042]])
_TRUNK = {HIP: (0, 0.01, -0.262), STERNUM: (0.04, 0.105, -0.03), OTHER_SHOULDER: (0, 0.21, 0)}


@dataclass(frozen=True, eq=False)
class Person:
    """One person's build, place in the room and way of moving, in metres and radians.

    Attributes:
        side: The arm that wears the markers, "right" or "left".
        heading: The direction that the person faces, from the room's X towards its Y.
        shoulder: That arm's shoulder in the room, (3,).
        upper_arm: Shoulder to elbow.
        forearm: Elbow to wrist.
        trunk: The trunk's markers from the shoulder, (roles, 3), as for a right arm; others are 0.
        palm: The palm markers from the wrist, in the hand's frame, (3, 3).
        habit: What the person adds to the poses of every action, (7,).
        tempo: What the person multiplies durations by.
        tremor: Amplitude of the tremor at the wrist.
        tremor_hz: Its frequency.
    """

    side: str
    heading: float
    shoulder: Floats
    upper_arm: float
    forearm: float
    trunk: Floats
    palm: Floats
    habit: Floats
    tempo: float
    tremor: float
    tremor_hz: float

    @classmethod
    def random(cls, seed: int, side: str = "right") -> "Person":
        """Return an adult of 1.55 to 1.90 m, somewhere in the room and facing any way."""
        random = np.random.default_rng(seed)
        height = random.uniform(1.55, 1.90)
        trunk = np.zeros((len(ROLES), 3))
        trunk[list(_TRUNK)] = height * random.uniform(0.93, 1.07) * np.array([*_TRUNK.values()])
        return cls(
            side=side,
            heading=random.uniform(-np.pi, np.pi),
            shoulder=np.array([*random.uniform(-1, 1, 2), _SHOULDER_HEIGHT * height]),
            upper_arm=_UPPER_ARM * height * random.uniform(0.95, 1.05),
            forearm=_FOREARM * height * random.uniform(0.95, 1.05),
            trunk=trunk,
            palm=_PALM * height + random.uniform(-0.004, 0.004, _PALM.shape),
            habit=_HABIT_SPREAD * random.uniform(-1, 1, len(JOINTS)),
            tempo=random.uniform(0.85, 1.08),
            tremor=np.radians(random.uniform(0.03, 0.15)),
            tremor_hz=random.uniform(8, 12),
        )

    def perform(self, action: str, seed: int = 0, rate: float = 100) -> tuple[Floats, Floats]:
        """Return times (n,) and angles (n, 7) of one repeat of one of ``ACTIONS``.

        It takes under ten seconds, and begins and ends still, exactly at ``REST_POSE``.
        """
        if action not in STEPS:
            raise InputError(f"There is no action '{action}'. {suggest(action, ACTIONS)}")
        return self._play(STEPS[action], np.random.default_rng([ACTIONS.index(action), seed]), rate)

    def improvise(self, seed: int = 0, rate: float = 100) -> tuple[Floats, Floats]:
        """Return times and angles of parts of all the actions, in a random order."""
        random = np.random.default_rng([len(ACTIONS), seed])
        return self._play(mixed_steps(random), random, rate)

    def points(self, angles: Floats) -> Floats:
        """Return the true markers in the room, (n, roles, 3), for angles (n, 7)."""
        frames = arm.segment_rotations(angles)
        upper_arm, forearm, _ = np.moveaxis(frames @ arm.ALONG_SEGMENT, 1, 0)
        hand = frames[:, -1]
        points = np.tile(self.trunk, (len(angles), 1, 1))
        points[:, ELBOW] = self.upper_arm * upper_arm
        points[:, WRIST] = points[:, ELBOW] + self.forearm * forearm
        points[:, PALM1 : PALM3 + 1] = points[:, WRIST, None] + self.palm @ hand.swapaxes(1, 2)
        if self.side == "left":
            points *= (1, -1, 1)
        turn = arm.rotations_about(np.array([0.0, 0.0, 1.0]), np.array(self.heading))
        return self.shoulder + points @ turn.T

    def markers(
        self,
        times: Floats,
        angles: Floats,
        seed: int = 0,
        noise: float = NOISE,
        occlusion: float = 0.0,
    ) -> MarkerTrack:
        """Return the markers of a motion as they would be captured.

        Args:
            times: Seconds, (n,).
            angles: Radians, (n, 7).
            seed: Chooses the noise and the gaps.
            noise: Standard deviation of each coordinate, in metres.
            occlusion: Mean number of gaps a second. Each hides one marker for 0.05 to 0.5 s,
                and none begins in the first half second.
        """
        random = np.random.default_rng(seed)
        points = self.points(angles)
        points += random.normal(0, noise, points.shape)
        first, last = min(times[0] + _GAP_SECONDS[1], times[-1]), times[-1]
        for start in random.uniform(first, last, random.poisson(occlusion * (last - first))):
            hidden = (times >= start) & (times < start + random.uniform(*_GAP_SECONDS))
            points[hidden, random.integers(len(ROLES))] = np.nan
        return MarkerTrack(times, points.astype(np.float32))

    def calibration_track(
        self, seconds: float = 1.0, rate: float = 100, noise: float = NOISE
    ) -> MarkerTrack:
        """Return the markers while the calibration pose is held."""
        pose = arm.CALIBRATION_POSE
        return self.markers(*move(pose, pose, seconds, rate), noise=noise)

    def _play(
        self, steps: Sequence[Step], random: np.random.Generator, rate: float
    ) -> tuple[Floats, Floats]:
        times, angles = play(steps, self.habit, self.tempo, random, rate)
        fade = min_jerk(np.minimum(times, times[-1] - times) / _TREMOR_FADE)
        hertz = self.tremor_hz * random.uniform(0.9, 1.1, len(JOINTS))
        waves = np.sin(2 * np.pi * (hertz * times[:, None] + random.random(len(JOINTS))))
        return times, angles + self.tremor * _TREMOR_BY_JOINT * waves * fade[:, None]

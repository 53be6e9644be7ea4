"""The simulated person without end: one action after another, and cameras that watch."""

from collections.abc import Collection, Iterator, Sequence
from itertools import count, cycle, islice, repeat

import numpy as np

from ..arm import CALIBRATION_POSE
from ..errors import InputError, suggest
from ..names import ROLES
from ..samples import Floats
from ..settings.mocap_source import DEFAULT_SENDERS
from .exercises import EXERCISES, perform_exercises
from .person import ACTIONS, NOISE, REST_POSE, Person, min_jerk
from .vrpn_server import Sensor

_POSES = {"rest": REST_POSE, "calibration": CALIBRATION_POSE}
# Seconds. The first rest lets an arm ramp in.
_FIRST_REST = 3.0
_CHANGE = 2.0
_BETWEEN_GAPS = (3.0, 8.0)
_GAP = (0.04, 0.2)
# What a moving arm hides from the cameras, and the fused estimator does without in any pose.
_OFTEN_HIDDEN = ("Elbow", "Hip", "Sternum")
# Nokov's "no data", in metres.
_NOT_SEEN = (9999.999,) * 3


class Performance:
    """A person's joint angles, frame after frame.

    Args:
        seed: Chooses the person, as in ``Person.random``.
        rate: Frames a second.
        action: What to do first: an action, an exercise, "all", "rest" or "calibration".
        exercises: Whether "all" means the MMG exercises instead of the five actions.
    """

    def __init__(self, seed: int, rate: float, action: str, exercises: bool = False) -> None:
        self._seed, self._rate = seed, rate
        self._all = EXERCISES if exercises else ACTIONS
        self._repeats = count()
        self._motion = self._begin(action, rest=_FIRST_REST)

    def step(self) -> Floats:
        """Return the next frame's angles."""
        return next(self._motion)

    def change(self, action: str) -> None:
        """Fade from what the person is doing to ``action``."""
        self._motion = _fade(self._motion, self._begin(action, _CHANGE), _CHANGE * self._rate)

    def _begin(self, action: str, rest: float) -> Iterator[Floats]:
        if action in _POSES:
            return repeat(_POSES[action])
        known = ("all", *ACTIONS, *EXERCISES, *_POSES)
        if action not in known:
            raise InputError(f"action: there is no '{action}'. {suggest(action, known)}")
        return self._perform(self._all if action == "all" else (action,), rest)

    def _perform(self, actions: Collection[str], rest: float) -> Iterator[Floats]:
        yield from repeat(REST_POSE, round(rest * self._rate))
        person = Person.random(self._seed)
        for action in cycle(actions):
            if action in EXERCISES:
                yield from perform_exercises(self._seed, next(self._repeats), [action], self._rate)[
                    1
                ]
            else:
                yield from person.perform(action, next(self._repeats), self._rate)[1]


def _fade(old: Iterator[Floats], new: Iterator[Floats], frames: float) -> Iterator[Floats]:
    for frame, before in enumerate(islice(old, round(frames))):
        yield before + min_jerk(frame / frames) * (next(new) - before)
    del old
    yield from new


class Cameras:
    """Sees a person's markers with noise, and now and then loses one for a moment."""

    def __init__(self, seed: int, side: str) -> None:
        self._person = Person.random(seed, side)
        self._random = np.random.default_rng(seed)
        self._plan_gap(after=_FIRST_REST)

    def see(
        self, time: float, angles: Floats, hide: Collection[str], occlusion: bool
    ) -> dict[Sensor, Sequence[float]]:
        """Return each sender's position in metres, ``time`` seconds after the start."""
        if time > self._gap_end:
            self._plan_gap(after=time)
        if occlusion and time >= self._gap_start:
            hide = (*hide, self._gap_role)
        points = self._random.normal(self._person.points(angles[None])[0], NOISE).tolist()
        return {
            DEFAULT_SENDERS[role]: _NOT_SEEN if role in hide else point
            for role, point in zip(ROLES, points, strict=True)
        }

    def _plan_gap(self, after: float) -> None:
        self._gap_start = after + self._random.uniform(*_BETWEEN_GAPS)
        self._gap_end = self._gap_start + self._random.uniform(*_GAP)
        self._gap_role = str(self._random.choice(_OFTEN_HIDDEN))

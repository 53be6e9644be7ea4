"""The three exercises of the MMG paper, done with a weight in the hand."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError, suggest
from ..samples import Floats
from .person import Person
from .person_actions import Step, play

_LOWERED = Step((2, 12, 5, 18, 15, 3, 0), 1.5, 0.3)
_RAISED = {
    "front_raise": Step((85, 10, 8, 16, 50, 0, 0), 1.5, 0.3),
    "elbow_curl": Step((8, 12, 2, 120, -40, 5, 0), 1.4, 0.3),
    "side_raise": Step((10, 76, 0, 20, 15, 0, 0), 1.5, 0.3),
}
EXERCISES = tuple(_RAISED)
_REPEATS = 3


def perform_exercises(
    person_seed: int, trial_seed: int, exercises: Sequence[str] = EXERCISES, rate: float = 100
) -> tuple[Floats, Floats]:
    """Return times (n,) and angles (n, 7) of three repeats of each exercise, about 11 s each.

    The motion begins and ends still at the person's ``REST_POSE``. No two repeats have the same
    height or pace.
    """
    for name in exercises:
        if name not in _RAISED:
            raise InputError(f"There is no exercise '{name}'. {suggest(name, EXERCISES)}")
    person = Person.random(person_seed)
    random = np.random.default_rng([person_seed, trial_seed])
    steps = [step for name in exercises for _ in range(_REPEATS) for step in _repeat(name, random)]
    return play(steps, person.habit, person.tempo, random, rate)


def _repeat(exercise: str, random: np.random.Generator) -> tuple[Step, Step]:
    raised, low = _RAISED[exercise], np.array(_LOWERED.pose)
    pose = low + random.uniform(0.8, 1.05) * (raised.pose - low)
    pace = random.uniform(0.85, 1.15)
    return (
        Step(tuple(pose), pace * raised.seconds, raised.stay),
        _LOWERED._replace(seconds=pace * _LOWERED.seconds),
    )

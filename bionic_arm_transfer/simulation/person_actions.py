"""The five actions of the paper's Table 1, as poses joined by minimum-jerk movements."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..samples import Floats


class Step(NamedTuple):
    """A movement to a pose, in degrees, that takes ``seconds``, and then a stay there.

    If ``circling``, the hand draws a circle during the stay.
    """

    pose: tuple[float, ...]
    seconds: float
    stay: float = 0.0
    circling: bool = False


# The arm hangs relaxed: away from the hip, and with the elbow well short of straight.
_REST = (2, 14, 5, 28, 15, 3, 0)
REST_POSE = np.radians(_REST)

# Flexion, elbow and deviation add up to about 90 degrees where a cup is held upright.
_BESIDE_CUP = (12, 16, 8, 80, 5, -12, -3)
_AT_CUP = (36, 14, 12, 50, 3, -16, 5)
_CUP_LIFTED = (38, 14, 12, 66, 3, -14, -12)

STEPS = {
    "drink_water": (
        Step(_AT_CUP, 1.2, 0.3),
        Step((36, 20, 30, 104, 12, -24, -18), 1.3),
        Step((50, 24, 36, 102, 32, -6, 10), 0.8, 0.9),
        Step((36, 20, 30, 102, 12, -24, -16), 0.7),
        Step(_AT_CUP, 1.2, 0.2),
    ),
    "pour_water": (
        Step(_AT_CUP, 1.1, 0.2),
        Step(_CUP_LIFTED, 0.7),
        Step((44, 24, 16, 62, 74, -8, 8), 1.1, 2.0),
        Step(_CUP_LIFTED, 1.0),
        Step(_AT_CUP, 0.7, 0.1),
    ),
    "draw_circle": (Step((36, 18, 12, 58, 45, -8, 0), 1.3, 4.6, circling=True),),
    "take_cup": (
        Step(_BESIDE_CUP, 0.9),
        Step((56, 12, 10, 30, 2, -14, 8), 1.1, 0.4),
        Step((14, 16, 12, 92, 3, -14, -14), 1.3, 0.6),
        Step(_AT_CUP, 1.0, 0.3),
    ),
    "move_cup": (
        Step((46, -2, 18, 44, 0, -14, 4), 1.3, 0.3),
        Step(_CUP_LIFTED, 0.8),
        Step((34, 42, -8, 54, -14, -18, 6), 1.1, 0.5),
        Step((40, 20, 6, 64, 0, -14, -12), 0.9),
        Step((46, -2, 18, 44, 0, -14, 4), 1.0, 0.2),
    ),
}
ACTIONS = tuple(STEPS)

_RETURN = Step(_REST, 1.2)
_PAUSE = 0.25
# How far one repeat's poses stray from the person's habit, at most, in radians.
_REPEAT_SPREAD = np.radians([4, 3, 4, 4, 5, 4, 3])
# Joints set off and arrive up to this share of a movement's time apart.
_STAGGER = 0.12
# Each joint's swing with the sine and with the cosine of the angle around the circle.
_CIRCLE_SINE = np.radians([0, 15, -7, 0, 0, 10, 0])
_CIRCLE_COSINE = np.radians([-13, 0, 0, 7, 0, 0, -6])


def min_jerk(phase: ArrayLike) -> Floats:
    """Return the share of a minimum-jerk movement done at ``phase``: 0 before 0, 1 after 1."""
    done = np.clip(np.asarray(phase, dtype=float), 0.0, 1.0)
    return done**3 * (10 - 15 * done + 6 * done**2)


def move(start: Floats, end: Floats, seconds: float, rate: float = 100) -> tuple[Floats, Floats]:
    """Return times (n,) and angles (n, joints) of a minimum-jerk movement between two poses."""
    times = np.arange(round(seconds * rate) + 1) / rate
    return times, start + min_jerk(times / times[-1])[:, None] * (end - start)


def mixed_steps(random: np.random.Generator) -> list[Step]:
    """Return about ten seconds of steps drawn from all actions, as in the paper's experiment."""
    poses = sorted({step.pose for steps in STEPS.values() for step in steps})
    return [Step(poses[index], 1.3, 0.05) for index in random.permutation(len(poses))[:6]]


def play(
    steps: Sequence[Step], habit: Floats, tempo: float, random: np.random.Generator, rate: float
) -> tuple[Floats, Floats]:
    """Return times (n,) and angles (n, 7) of one repeat of ``steps``, from rest and back to it.

    Args:
        steps: What to do.
        habit: What this person adds to every pose but rest, in radians.
        tempo: What this person multiplies the durations by.
        random: Varies poses and timing from one repeat to the next.
        rate: Samples a second.
    """
    steps = [*steps, _RETURN]
    durations = np.array([(step.seconds, step.stay) for step in steps])
    durations *= tempo * random.uniform(0.93, 1.07, durations.shape)
    times = np.arange(round((durations.sum() + 2 * _PAUSE) * rate) + 1) / rate
    angles = np.tile(REST_POSE, (len(times), 1))
    pose, start = REST_POSE, _PAUSE
    for step, (seconds, stay) in zip(steps, durations, strict=True):
        target = np.radians(step.pose)
        if step is not _RETURN:
            target += habit + _REPEAT_SPREAD * random.uniform(-1, 1, len(pose))
        # A joint may arrive after the next movement has begun, which rounds the corner.
        late = _STAGGER * random.uniform(0, 1, len(pose))
        angles += (target - pose) * min_jerk((times[:, None] - start) / seconds - late)
        if step.circling:
            around = 4 * np.pi * min_jerk((times[:, None] - start - seconds) / stay)
            swing = _CIRCLE_SINE * np.sin(around) + _CIRCLE_COSINE * (np.cos(around) - 1)
            angles += random.uniform(0.8, 1.1) * swing
        pose, start = target, start + seconds + stay
    return times, angles

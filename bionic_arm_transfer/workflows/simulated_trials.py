"""Trials of simulated people, which widen a mocap model beyond the recorded tasks."""

import numpy as np

from ..mocap.calibration import calibrate
from ..mocap.training import Trial
from ..samples import Floats
from ..simulation.person import ACTIONS, Person, min_jerk

# Clear of the low seeds that the demo, tests and benchmarks use, so those people stay unseen.
_FIRST_SEED = 1000
_RANGES = np.radians([(-30, 140), (-20, 70), (-50, 70), (20, 135), (-70, 80), (-55, 55), (-25, 25)])


def wander(seed: int, seconds: float = 8.0, rate: float = 100) -> tuple[Floats, Floats]:
    """Return times and angles of an arm whose joints move and pause independently."""
    random = np.random.default_rng(seed)
    times = np.arange(round(seconds * rate)) / rate
    angles = np.empty((len(times), len(_RANGES)))
    for joint, (low, high) in enumerate(_RANGES):
        angles[:, joint] = place = random.uniform(low, high)
        start = random.uniform(0, 1.5)
        while start < seconds:
            way, duration = random.uniform(low - place, high - place), random.uniform(0.6, 2.5)
            way *= random.uniform(0.2, 1.0)
            angles[:, joint] += way * min_jerk((times - start) / duration)
            place, start = place + way, start + duration + random.uniform(0, 1)
    return times, angles


def simulated_trials(people: int) -> list[Trial]:
    """Return for each person the paper's five actions, a mix of them, and two aimless motions."""
    trials = []
    for seed in range(_FIRST_SEED, _FIRST_SEED + people):
        person, name = Person.random(seed), f"simulated {seed}"
        calibration = calibrate(person.calibration_track(), person.side)
        motions = {action: person.perform(action, seed) for action in ACTIONS}
        motions["improvised"] = person.improvise(seed)
        motions |= {f"aimless_{index}": wander(2 * seed + index) for index in range(2)}
        trials += [
            Trial(person.markers(*motion, seed), calibration, name, f"{name}/{label}")
            for label, motion in motions.items()
        ]
    return trials

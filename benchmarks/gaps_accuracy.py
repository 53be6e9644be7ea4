"""Angles during simulated gaps in the real trials, on people left out of training.

Three models are trained, each without four of the twelve people, and a fourth also without one
task. To keep this to minutes their forests are small and untuned; the shipped model's are not.
Errors are against the same run with nothing hidden, with the paper's seven markers only.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bionic_arm_transfer.evaluation.gaps import hide, roles_named
from bionic_arm_transfer.mocap.model import MocapModel
from bionic_arm_transfer.mocap.training import Trial, train
from bionic_arm_transfer.samples import Floats
from bionic_arm_transfer.settings.swarm import SwarmSettings
from bionic_arm_transfer.workflows.simulated_trials import simulated_trials

from .arm_motion import angles_of, real_trials, seven_markers
from .harness import Figure

FOLDS, SIMULATED_PEOPLE, TASK_LEFT_OUT = 3, 4, "comb"
SWARM = SwarmSettings(trees=(40, 40), features=(0.4, 0.4))
# The most RMS error, in degrees, that each case may have in gaps of 0.5 s.
CASES = {
    "Elbow": 2.0,
    "Wrist": 2.0,
    "palm": 3.5,
    **dict.fromkeys(["Shoulder", "Hip", "Palm1", "Palm2", "Palm3"], 1.5),
    **dict.fromkeys(["Elbow+Wrist", "Shoulder+Elbow", "Wrist+palm"], None),
}


class Subject(NamedTuple):
    """A trial, a model that has not seen its person, and its angles with nothing hidden."""

    trial: Trial
    model: MocapModel
    truth: Floats


def measure() -> Iterator[Figure]:
    """Yield the errors and the trust for each case and length of gap."""
    trials, simulated = real_trials(), simulated_trials(SIMULATED_PEOPLE)
    people = sorted({trial.person for trial in trials})
    subjects = []
    for fold in range(FOLDS):
        unseen = people[fold::FOLDS]
        training = [trial for trial in trials if trial.person not in unseen]
        tested = seven_markers(trial for trial in trials if trial.person in unseen)
        model = train(training + simulated, SWARM)
        subjects += [
            Subject(each, model, angles_of(each, "fused", model).angles) for each in tested
        ]

    for seconds in (0.5, 0.1, 2.0):
        for case, most in CASES.items():
            yield from _score(
                f"{seconds} s", subjects, case, seconds, most if seconds == 0.5 else None
            )
    forests = [
        each._replace(truth=angles_of(each.trial, "forest", each.model).angles) for each in subjects
    ]
    apart = np.concatenate([a.truth - b.truth for a, b in zip(forests, subjects, strict=True)])
    yield Figure(
        "paper's forest, nothing hidden: RMS", np.degrees(np.sqrt(np.mean(apart**2))), "deg"
    )
    for case in ("Elbow", "Wrist", "palm", "Shoulder", "Palm1"):
        yield next(_score("paper's forest, 0.5 s", forests, case, 0.5, method="forest"))

    task = [each for each in subjects if each.model is model and TASK_LEFT_OUT in each.trial.name]
    naive = train([each for each in training if TASK_LEFT_OUT not in each.name] + simulated, SWARM)
    for case in ("Elbow", "Wrist", "palm"):
        yield next(_score(f"{TASK_LEFT_OUT} trained on", task, case, 0.5))
        without = [each._replace(model=naive) for each in task]
        yield from _score(f"{TASK_LEFT_OUT} left out", without, case, 0.5)


def _score(
    title: str,
    subjects: Sequence[Subject],
    case: str,
    seconds: float,
    most: float | None = None,
    method: str = "fused",
) -> Iterator[Figure]:
    columns = []
    for trial, model, truth in subjects:
        track, gap = hide(trial.track, roles_named(case.split("+")), seconds)
        result = angles_of(trial._replace(track=track), method, model)
        error = np.degrees(result.angles - truth)
        step = np.abs(np.diff(error, axis=0)).max(axis=1)[gap[:-1] & ~gap[1:]]
        columns.append((error[gap], result.trusted[gap], step))
    errors, trusted, steps = (np.concatenate(column) for column in zip(*columns, strict=True))
    worst, title = np.abs(errors).max(axis=1), f"{title}, {case} hidden"
    yield Figure(f"{title}: RMS", np.sqrt(np.mean(errors**2)), "deg", at_most=most)
    yield Figure(f"{title}: worst joint's p99", np.percentile(worst, 99), "deg")
    yield Figure(f"{title}: worst joint's maximum", worst.max(), "deg")
    yield Figure(f"{title}: trusted", 100 * trusted.mean(), "%")
    yield Figure(f"{title}: of those within 10 deg", 100 * np.mean(worst[trusted] <= 10), "%", 99)
    yield Figure(f"{title}: p99 of the step on return", np.percentile(steps, 99), "deg")

"""The paper's training set, simulated: one person repeats the five actions."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from bionic_arm_transfer.names import HIP, STERNUM
from bionic_arm_transfer.samples import Floats, MarkerTrack
from bionic_arm_transfer.simulation.person import ACTIONS, Person

# Not one of the simulated people that the shipped model is trained on.
PERSON = Person.random(500)


def seven_markers(track: MarkerTrack) -> MarkerTrack:
    """Return the track without the two trunk markers that the paper does not have."""
    points = track.points.copy()
    points[:, STERNUM:] = np.nan
    return MarkerTrack(track.times, points)


def repeats_of_actions(repeats: int, first_repeat: int = 0) -> Iterator[tuple[Floats, Floats]]:
    """Yield the times and true angles of each repeat of each action."""
    for repeat in range(first_repeat, first_repeat + repeats):
        yield from (PERSON.perform(action, repeat) for action in ACTIONS)


def paper_rows(repeats: int, first_repeat: int = 0) -> tuple[Floats, Floats, NDArray[np.int_]]:
    """Return each frame's seven markers from the hip (n, 21), its angles, and its trial."""
    features, targets, trials = [], [], []
    for trial, (times, angles) in enumerate(repeats_of_actions(repeats, first_repeat)):
        points = PERSON.markers(times, angles, seed=first_repeat + trial).points[:, :STERNUM]
        features.append((points - points[:, [HIP]]).reshape(len(times), -1))
        targets.append(angles)
        trials.append(np.full(len(times), trial))
    return np.concatenate(features, dtype=float), np.concatenate(targets), np.concatenate(trials)

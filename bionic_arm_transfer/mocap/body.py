"""The calibrated markers as kernels need them, and the check that a frame still fits them."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernel import bare_kernel
from ..names import ELBOW, OTHER_SHOULDER, PALM1, PALM2, PALM3, ROLES, SHOULDER, STERNUM, WRIST
from ..samples import Floats
from ..vectors import Axes, add, between, dot, norm, set_row, triad
from .calibration import PALM, TRUNK, Calibration, mirror

NOT_WORN = -1
NOWHERE = (math.nan, math.nan, math.nan)
# Stands in for a hand without markers, whose angles are never reported.
_PLAIN_HAND = np.array([[0.03, 0, -0.08], [0, 0, -0.09], [-0.03, 0, -0.08]])
_MARKERS = len(ROLES)
_PALM_BITS = 1 << PALM1 | 1 << PALM2 | 1 << PALM3
_CLEAR_ARCH = 0.006  # m

# How much skin and joint play may change the distance between two markers, in m. Each is well above
# the most seen in real recordings.
_PLAY = {
    (SHOULDER, ELBOW): 0.11,
    (ELBOW, WRIST): 0.06,
    **{(WRIST, palm): 0.06 for palm in (PALM1, PALM2, PALM3)},
    **dict.fromkeys(combinations((PALM1, PALM2, PALM3), 2), 0.03),
    **dict.fromkeys(combinations((SHOULDER, STERNUM, OTHER_SHOULDER), 2), 0.16),
}


class Body(NamedTuple):
    """One person's markers.

    Attributes:
        mirror: The factor on the room's Y that makes this arm a right one.
        marker: The marker that plays each role. A missing palm marker repeats a neighbour;
            without a hand, all three are ``NOT_WORN``.
        hand: The hand's axes, as rows, in the frame of ``palm_axes``.
        places: The markers with every angle zero, from the shoulder, (roles, 3).
        shortest: The least distance between two markers that is believed, (roles, roles).
        longest: The most; both are NaN for markers that no segment joins.
    """

    mirror: float
    marker: NDArray[np.int64]
    hand: Floats
    places: Floats
    shortest: Floats
    longest: Floats


def new_body(calibration: Calibration) -> Body:
    """Return the body of a calibration."""
    places = np.full((_MARKERS, 3), np.nan)
    places[SHOULDER : WRIST + 1] = 0.0
    places[[ELBOW, WRIST], 2] = -np.cumsum([calibration.upper_arm, calibration.forearm])
    places[PALM], places[TRUNK] = places[WRIST] + calibration.palm, calibration.trunk
    play = np.full((_MARKERS, _MARKERS), np.nan)
    for (first, second), most in _PLAY.items():
        play[first, second] = play[second, first] = most
    distances = np.linalg.norm(places[:, None] - places, axis=2)

    marker = np.arange(_MARKERS)
    if calibration.has_hand:
        for role, neighbour in ((PALM1, PALM2), (PALM2, PALM1), (PALM3, PALM2)):
            if np.isnan(places[role, 0]):
                marker[role], places[role] = neighbour, places[neighbour]
    else:
        marker[PALM], places[PALM] = NOT_WORN, places[WRIST] + _PLAIN_HAND
    hand = np.array(palm_axes(places)).T.copy()
    return Body(mirror(calibration.side), marker, hand, places, distances - play, distances + play)


@bare_kernel
def palm_axes(points: Floats) -> Axes:
    """Return the palm markers' frame: X from the wrist to their middle, Y towards the thumb."""
    along = add(between(points, WRIST, PALM1), between(points, WRIST, PALM2))
    return triad(add(along, between(points, WRIST, PALM3)), between(points, PALM3, PALM1))


@bare_kernel
def _arch(points: Floats) -> float:
    """Return the middle palm marker's height over the palm, which a swap of two names reverses."""
    return dot(palm_axes(points)[2], between(points, WRIST, PALM2))


@bare_kernel
def _misfit(body: Body, points: Floats, marker: int) -> float:
    """Return the share of a marker's distances to its neighbours that cannot be."""
    wrong = checked = 0
    for other in range(_MARKERS):
        if body.longest[marker, other] > 0:
            distance = norm(between(points, marker, other))
            checked += distance >= 0
            wrong += distance < body.shortest[marker, other]
            wrong += distance > body.longest[marker, other]
    return wrong / max(checked, 1)


@bare_kernel
def drop_misfits(body: Body, points: Floats) -> int:
    """Hide the markers that are not where the others allow, and return a bit for each."""
    dropped = 0
    while True:
        worst, culprits = 0.0, 0
        for marker in range(_MARKERS):
            misfit = _misfit(body, points, marker)
            if misfit > worst:
                worst, culprits = misfit, 0
            if misfit == worst > 0:
                culprits |= 1 << marker
        if not culprits and _arch(points) * _arch(body.places) < -(_CLEAR_ARCH**2):
            culprits = _PALM_BITS
        if not culprits:
            return dropped
        dropped |= culprits
        for marker in range(_MARKERS):
            if culprits >> marker & 1:
                set_row(points, marker, NOWHERE)

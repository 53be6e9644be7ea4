"""Works out a recording's unit and up axis from what it states and from the body in it."""

import math
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..marker_sets import name_key
from ..names import ELBOW, HIP, METRES_PER_UNIT, SHOULDER, WRIST
from ..samples import Floats, Floats32
from ..screening import likely_unit, likely_up
from ..settings.recording import RecordingSettings

_UNIT_WORDS = {
    word: unit
    for unit, prefix in (("m", ""), ("cm", "centi"), ("mm", "milli"))
    for word in (unit, *(prefix + end for end in ("meter", "meters", "metre", "metres")))
}
# A trunk that rises by this share more along another axis contradicts the stated one.
_CLEARLY_HIGHER = 0.3
_SAMPLED_FRAMES = 2000


class Room(NamedTuple):
    """The unit of length and the up axis of a recording."""

    unit: str
    up: str


def find_room(points: Floats32, settings: RecordingSettings, unit: str = "", up: str = "") -> Room:
    """Return the room of a recording.

    Args:
        points: The roles as recorded, (frames, roles, 3), NaN where hidden.
        settings: What the user says, which comes first.
        unit: The unit that the recording states, or "".
        up: The up axis that it states, or "".

    Raises:
        InputError: The unit does not give an arm of a person's size, or a guess would be needed.
    """
    return Room(_find_unit(points, unit, settings.unit), _find_up(points, up, settings.up))


def _segments(points: Floats32, start: int, end: int) -> Floats:
    """Return vectors from one role to another, of a sample of the frames that show both."""
    seen = np.flatnonzero(np.isfinite(points[:, start, 0]) & np.isfinite(points[:, end, 0]))
    seen = seen[:: len(seen) // _SAMPLED_FRAMES + 1]
    return points[seen, end].astype(float) - points[seen, start]


def usual_length(points: Floats32, start: int, end: int) -> float:
    """Return the median distance of two roles, or NaN if no frame shows both."""
    lengths = np.linalg.norm(_segments(points, start, end), axis=1)
    return float(np.median(lengths)) if len(lengths) else math.nan


def _find_unit(points: Floats32, stated: str, chosen: str) -> str:
    upper, lower = usual_length(points, SHOULDER, ELBOW), usual_length(points, ELBOW, WRIST)
    fitting = likely_unit((upper, 0, 0), (0, 0, 0), (0, lower, 0))
    if chosen == "auto" and stated and name_key(stated) not in _UNIT_WORDS:
        raise InputError(f"its unit '{stated[:40]}' is not m, cm or mm. Give it with --unit.")
    unit = chosen if chosen != "auto" else _UNIT_WORDS.get(name_key(stated), fitting)
    if unit is None:
        raise InputError("it states no unit, and the arm's size shows none. Give it with --unit.")
    if fitting not in (None, unit):
        length = (upper + lower) * METRES_PER_UNIT[unit]
        raise InputError(
            f"read in {unit}, the arm is {length:.4g} m long. The unit seems to be {fitting}: "
            f"if so, give --unit {fitting}."
        )
    return unit


def _find_up(points: Floats32, stated: str, chosen: str) -> str:
    """Trust the body before the file, since many writers state an axis whatever the data."""
    if chosen != "auto":
        return chosen
    trunks = _segments(points, HIP, SHOULDER)
    trunk = np.median(trunks, axis=0) if len(trunks) else np.zeros(3)
    if upright := likely_up(trunk.tolist()):
        return upright
    heights = dict(zip("yz", trunk[1:] / (np.linalg.norm(trunk) or 1.0), strict=True))
    if stated and max(heights.values()) - heights[stated] < _CLEARLY_HIGHER:
        return stated
    raise InputError(
        "neither the file nor a line from hip to shoulder shows clearly which axis is up. "
        "Give --up y or --up z."
    )

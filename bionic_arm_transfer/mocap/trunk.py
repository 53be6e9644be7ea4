"""The trunk's frame, from whichever of shoulder, sternum and other shoulder are seen.

Each set of markers gives a slightly different frame. When the set changes, the difference is kept
as slack, so the frame never steps; the slack is taken up once all the markers are back.
"""

import math
from typing import NamedTuple

import numpy as np

from ..kernel import kernel
from ..names import OTHER_SHOULDER, ROLES, SHOULDER, STERNUM
from ..samples import Floats
from .calibration import TRUNK, Calibration, mirror
from .vectors import (
    IDENTITY,
    UP,
    Axes,
    add,
    axes_of,
    between,
    compose,
    cross,
    norm,
    relative,
    row,
    scale,
    set_axes,
    set_row,
    subtract,
    to_local,
    to_parent,
    triad,
    unit,
)

# A sternum marker nearer than this (m) to the shoulders' line cannot show a forward lean: the
# shoulder's own shrug of a centimetre or two would pass for one.
LEAN_LEVER = 0.08
_SETTLING = 0.3  # s, the time constant with which slack is taken up
_MARKERS = (SHOULDER, STERNUM, OTHER_SHOULDER)
_UNSET = -1


class Trunk(NamedTuple):
    """The trunk's frame in the room, which is mirrored for a left arm."""

    axes: Floats  # (3, 3), as rows
    origin: Floats  # (1, 3), near the shoulder
    places: Floats  # (roles, 3): the calibrated markers in this frame, NaN if not worn
    slack: Floats  # (3, 3): this frame as seen from the one that the markers give
    shift: Floats  # (1, 3): the origin from the marker that carries it, in this frame
    used: np.ndarray  # (1,): a bit for each marker of the last frame


def new_trunk(calibration: Calibration) -> Trunk:
    """Return the frame as calibrated."""
    heading = calibration.heading * mirror(calibration.side)
    cosine, sine = math.cos(heading), math.sin(heading)
    places = np.full((len(ROLES), 3), np.nan)
    places[SHOULDER], places[TRUNK] = 0.0, calibration.trunk
    axes = np.array([[cosine, sine, 0], [-sine, cosine, 0], UP])
    origin = np.full((1, 3), np.nan)
    return Trunk(axes, origin, places, np.eye(3), np.zeros((1, 3)), np.full(1, _UNSET))


@kernel
def _measure(places: Floats, points: Floats, first: int, last: int, all_three: bool) -> Axes:
    """Return the turn that takes two calibrated markers, or three, to where they are now."""
    line, line_then = between(points, first, last), between(places, first, last)
    second = second_then = UP
    sternum = between(places, SHOULDER, STERNUM)
    if all_three and norm(cross(unit(line_then), sternum)) >= LEAN_LEVER:
        second, second_then = between(points, SHOULDER, STERNUM), sternum
    return compose(triad(line, second), relative(triad(line_then, second_then), IDENTITY))


@kernel
def follow_trunk(trunk: Trunk, points: Floats, dt: float) -> None:
    """Move the frame on to ``points`` (roles, 3), which are NaN where not measured."""
    worn = count = used = 0
    first = last = SHOULDER
    for marker in _MARKERS:
        if not math.isnan(trunk.places[marker, 0]):
            worn += 1
            if not math.isnan(points[marker, 0]):
                first, last = (first if count else marker), marker
                count, used = count + 1, used | 1 << marker
    fresh, changed = trunk.used[0] == _UNSET, used != trunk.used[0]
    if fresh and not count:
        return
    trunk.used[0] = used
    axes = axes_of(trunk.axes)
    if count > 1:
        measured = _measure(trunk.places, points, first, last, count == len(_MARKERS))
        slack = IDENTITY if fresh else relative(measured, axes) if changed else axes_of(trunk.slack)
        if count == worn:
            pull = dt / _SETTLING
            slack = triad(
                add(slack[0], scale(IDENTITY[0], pull)), add(slack[1], scale(IDENTITY[1], pull))
            )
        if not math.isnan(measured[2][0] + slack[2][0]):
            axes = compose(measured, slack)
            set_axes(trunk.slack, slack)
            set_axes(trunk.axes, axes)

    if fresh:
        set_row(trunk.shift, 0, scale(row(trunk.places, last), -1.0))
    elif changed and count:
        set_row(trunk.shift, 0, to_local(axes, subtract(row(trunk.origin, 0), row(points, last))))
    if fresh or last != SHOULDER:
        set_row(trunk.origin, 0, add(row(points, last), to_parent(axes, row(trunk.shift, 0))))

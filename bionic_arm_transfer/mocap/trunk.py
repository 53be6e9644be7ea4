"""The trunk's frame, from whichever of shoulder, sternum and other shoulder are seen.

Each set of markers gives a slightly different frame. When the set changes, the difference is kept
as slack, so the frame never steps; the slack is taken up once all the markers are back.
"""

import math
from typing import NamedTuple

import numpy as np

from ..kernel import bare_kernel
from ..names import OTHER_SHOULDER, ROLES, SHOULDER, STERNUM
from ..samples import Floats
from ..vectors import (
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
from .calibration import TRUNK, Calibration, mirror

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


@bare_kernel
def _measure(places: Floats, points: Floats, first: int, last: int, all_three: bool) -> Axes:
    """Return the turn that takes two calibrated markers, or three, to where they are now."""
    line, line_then = between(points, first, last), between(places, first, last)
    second = second_then = UP
    sternum = between(places, SHOULDER, STERNUM)
    if all_three and norm(cross(unit(line_then), sternum)) >= LEAN_LEVER:
        second, second_then = between(points, SHOULDER, STERNUM), sternum
    return compose(triad(line, second), relative(triad(line_then, second_then), IDENTITY))


@bare_kernel
def forget_trunk(trunk: Trunk) -> None:
    """Let the next frame set the trunk at once, with no slack."""
    trunk.used[0] = _UNSET


@bare_kernel
def _turn(trunk: Trunk, measured: Axes, changed: bool, pull: float) -> float:
    """Turn with the markers, take up a share of the slack, and return the angle that is left."""
    slack = relative(measured, axes_of(trunk.axes)) if changed else axes_of(trunk.slack)
    x, y = scale(slack[0], 1 - pull), scale(slack[1], 1 - pull)
    slack = triad(add(x, scale(IDENTITY[0], pull)), add(y, scale(IDENTITY[1], pull)))
    if math.isnan(measured[2][0] + slack[2][0]):
        return math.pi
    set_axes(trunk.slack, slack)
    set_axes(trunk.axes, compose(measured, slack))
    return math.acos(min(max((slack[0][0] + slack[1][1] + slack[2][2] - 1) / 2, -1.0), 1.0))


@bare_kernel
def follow_trunk(trunk: Trunk, points: Floats, dt: float) -> float:
    """Move the frame on to ``points`` (roles, 3), which are NaN where not measured.

    Returns:
        The angle by which the frame is known to be off, while slack is being taken up.
    """
    worn = count = used = 0
    first = last = SHOULDER
    for marker in _MARKERS:
        if not math.isnan(trunk.places[marker, 0]):
            worn += 1
            if not math.isnan(points[marker, 0]):
                first, last = (first if count else marker), marker
                count, used = count + 1, used | 1 << marker
    fresh, changed = trunk.used[0] == _UNSET, used != trunk.used[0]
    trunk.used[0] = used
    slack = 0.0
    if count > 1:
        measured = _measure(trunk.places, points, first, last, count == len(_MARKERS))
        pull = 1.0 if fresh else dt / (dt + _SETTLING) if count == worn else 0.0
        slack = _turn(trunk, measured, changed, pull)

    # The origin rides on a trunk marker, so that a hidden shoulder walks along with the body.
    if fresh:
        for marker in range(len(points) - 1, SHOULDER - 1, -1):
            if not math.isnan(points[marker, 0]):
                set_row(trunk.origin, 0, row(points, marker))
    if last != SHOULDER:
        axes, carrier = axes_of(trunk.axes), row(points, STERNUM if used >> STERNUM & 1 else last)
        if changed:
            set_row(trunk.shift, 0, to_local(axes, subtract(row(trunk.origin, 0), carrier)))
        set_row(trunk.origin, 0, add(carrier, to_parent(axes, row(trunk.shift, 0))))
    return slack if count == worn else 0.0

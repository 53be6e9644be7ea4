"""From a recording's own markers to the roles of one arm, in metres with Z up."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError, naming
from ..kernel import kernel
from ..marker_sets import Match, match_markers, name_key
from ..names import METRES_PER_UNIT, PALM1, PALM2, PALM3, ROLES
from ..samples import Floats, Floats32, MarkerTrack, Progress, to_z_up
from ..settings.recording import RecordingSettings
from .capture import Capture
from .digits import Integers
from .marker_file import given_markers
from .room import Room, find_room, usual_length

# "No data" constants are this large in the file's unit, or still beyond any room in metres.
_SENTINEL, _REACH = 999_999.0, 500.0
_SLOWEST_RATE, _FASTEST_RATE = 5.0, 10_000.0

log = logging.getLogger(__name__)


class Arm(NamedTuple):
    """The arm in a recording, and how it was found.

    Attributes:
        track: The roles in metres with Z up, NaN where hidden.
        sources: The markers or topics that each role came from.
        room: The recording's own unit and up axis.
        subject: Whose arm it is, or "".
        marker_set: The set that the names belong to, or "".
    """

    track: MarkerTrack
    sources: dict[str, list[str]]
    room: Room
    subject: str = ""
    marker_set: str = ""


def read_capture(
    path: Path, capture: Capture, settings: RecordingSettings, side: str, progress: Progress
) -> Arm:
    """Return the arm in an opened capture file."""
    given = given_markers(settings)
    with naming(path):
        match = match_markers(capture.names, side, given, settings.subject)
    indices = used_markers(match)
    times, markers = capture.read(indices, progress)
    points = to_roles(markers, match)
    with naming(path):
        _check_rate(times)
        room = find_room(points, settings, capture.unit, capture.up)
    _convert(
        points, to_z_up(np.arange(3.0), room.up).astype(int), METRES_PER_UNIT[room.unit], _REACH
    )
    return finish_arm(path, MarkerTrack(times, points), capture.names, match, room)


def used_markers(match: Match) -> list[int]:
    """Return the indices of the markers that the roles are made of."""
    return sorted({index for indices in match.roles.values() for index in indices})


def to_roles(markers: Floats32, match: Match) -> Floats32:
    """Return the roles of the ``used_markers``, in which every kind of gap becomes NaN."""
    _convert(markers, np.arange(3), 1.0, _SENTINEL)
    indices = used_markers(match)
    places = [[indices.index(index) for index in match.roles.get(role, ())] for role in ROLES]
    if places == [[role] for role in range(len(ROLES))]:
        return markers
    points = markers.take([parts[0] if parts else 0 for parts in places], axis=1)
    for role, parts in enumerate(places):
        if len(parts) != 1:
            points[:, role] = sum(markers[:, at] for at in parts) / len(parts) if parts else np.nan
    return points


def finish_arm(
    path: Path, track: MarkerTrack, names: Sequence[str], match: Match, room: Room
) -> Arm:
    """Put the thumb on its side, and warn of markers that are named but never seen."""
    points = track.points
    sources = {role: [names[index] for index in indices] for role, indices in match.roles.items()}
    # Labs disagree on whether WristIn is the thumb's side, but HandOut is the little finger's.
    thumb, finger = (name_key("".join(sources.get(role, ()))) for role in ("Palm1", "Palm2"))
    if (
        thumb.endswith("wristin")
        and finger.endswith("handout")
        and usual_length(points, PALM1, PALM2) < usual_length(points, PALM3, PALM2)
    ):
        points[:, [PALM1, PALM3]] = points[:, [PALM3, PALM1]]
        sources.update(Palm1=sources["Palm3"], Palm3=sources["Palm1"])
    for role, markers in sources.items():
        if np.isnan(points[:, ROLES.index(role), 0]).all():
            log.warning("%s: no frame shows %s (%s).", path, role, "+".join(markers))
    return Arm(track, sources, room, match.subject, match.marker_set)


@kernel
def _convert(points: Floats32, axes: Integers, scale: float, reach: float) -> None:
    """Reorder and scale points, and hide those that are not finite, out of reach or all zero."""
    for frame in range(points.shape[0]):
        for marker in range(points.shape[1]):
            x = scale * points[frame, marker, axes[0]]
            y = scale * points[frame, marker, axes[1]]
            z = scale * points[frame, marker, axes[2]]
            if not 0 < x * x + y * y + z * z < reach * reach:
                x = y = z = np.nan
            points[frame, marker, 0], points[frame, marker, 1], points[frame, marker, 2] = x, y, z


def _check_rate(times: Floats) -> None:
    step = float(np.median(np.diff(times))) if len(times) > 1 else 0.01
    if not _SLOWEST_RATE * step <= 1 + 1e-6 or not _FASTEST_RATE * step >= 1 - 1e-6:
        raise InputError(
            f"its frames are {step:.4g} s apart, which is not {_SLOWEST_RATE:g} to "
            f"{_FASTEST_RATE:g} Hz. If its times are milliseconds, name the column 'time (ms)'."
        )

"""Hiding markers on purpose, and finding the gaps in a recording."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, suggest
from ..names import ROLES
from ..samples import MarkerTrack

Mask = NDArray[np.bool_]

# Between two gaps made on purpose, the markers are seen for this many seconds.
_SEEN_SECONDS = 0.5
_GROUPS = {role.lower(): [role] for role in ROLES} | {"palm": ["Palm1", "Palm2", "Palm3"]}


def roles_named(names: Sequence[str]) -> list[str]:
    """Return the roles meant by names in any letter case; "palm" is all three palm markers."""
    for name in names:
        if name.lower() not in _GROUPS:
            raise InputError(f"There is no marker role '{name}'. {suggest(name.lower(), _GROUPS)}")
    return list(dict.fromkeys(role for name in names for role in _GROUPS[name.lower()]))


def hide(
    track: MarkerTrack, roles: Sequence[str], seconds: float = 0.5, period: float | None = None
) -> tuple[MarkerTrack, Mask]:
    """Return a copy with the roles hidden for the last ``seconds`` of every period, and when.

    Unless a ``period`` is given, the markers are seen for half a second between gaps.
    """
    period = period or seconds + _SEEN_SECONDS
    # The microsecond keeps rounding from moving a frame across the edge of a gap.
    frames = (track.times - track.times[0] + 1e-6) % period >= period - seconds
    points = track.points.copy()
    points[np.ix_(frames, [ROLES.index(role) for role in roles])] = np.nan
    return MarkerTrack(track.times, points), frames


def hidden_markers(track: MarkerTrack) -> Mask:
    """Return which markers are hidden in each frame, (n, roles). One never seen is not worn."""
    hidden = np.isnan(track.points[..., 0])
    return hidden & ~hidden.all(axis=0)


def stretches(mask: Mask) -> NDArray[np.intp]:
    """Return the first index and the one past the last of each run of True, (runs, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)

"""What one filtered frame shows of the arm, in the trunk's frame."""

import math
from typing import NamedTuple

import numpy as np

from ..kernel import bare_kernel
from ..names import HIP, PALM3, ROLES, SHOULDER
from ..samples import Floats, Floats32
from ..vectors import add, axes_of, row, set_row, subtract, to_local, to_parent
from .body import NOT_WORN, NOWHERE, Body, drop_misfits
from .kalman import MEASURED
from .trunk import Trunk

_ARM_BITS = (2 << PALM3) - (1 << SHOULDER)


class Sight(NamedTuple):
    """The markers of the latest frame."""

    room: Floats  # (roles, 3): as filtered, or as reconstructed
    local: Floats  # (roles, 3): in the trunk's frame
    unseen: Floats  # (roles,): seconds since each was measured and believed


def new_sight() -> Sight:
    """Return a sight of nothing."""
    room, local = np.full((2, len(ROLES), 3), np.nan)
    return Sight(room, local, np.zeros(len(ROLES)))


@bare_kernel
def look(sight: Sight, body: Body, frame: Floats32, dt: float) -> tuple[int, int]:
    """Put the believable measurements in ``local``, still in the room but mirrored.

    Returns:
        A bit for each of the arm's markers that is hidden, and for each marker that does not fit.
    """
    room, local, unseen = sight
    for role in range(len(ROLES)):
        marker = body.marker[role]
        x, y, z = NOWHERE if marker == NOT_WORN else row(frame, marker)
        usable = math.isfinite(x + y + z)
        if usable or role != HIP:
            set_row(room, role, (x, y, z) if usable else NOWHERE)
        measured = usable and frame[marker, MEASURED] > 0
        set_row(local, role, (x, y * body.mirror, z) if measured else NOWHERE)
    misfits, hidden = drop_misfits(body, local), 0
    for role in range(len(ROLES)):
        missing = math.isnan(local[role, 0])
        unseen[role] = unseen[role] + dt if missing else 0.0
        hidden |= missing << role
        if misfits >> role & 1:
            set_row(room, role, NOWHERE)
    return hidden & _ARM_BITS, misfits


@bare_kernel
def is_lost(hidden: int) -> bool:
    """Whether nothing beyond the shoulder is seen, so that any angles would be a guess."""
    return hidden | 1 << SHOULDER == _ARM_BITS


@bare_kernel
def localise(sight: Sight, body: Body, trunk: Trunk, hidden: int) -> None:
    """Put the arm's markers, but for ``hidden`` ones, in the trunk's frame. Coasted ones count."""
    axes, origin = axes_of(trunk.axes), row(trunk.origin, 0)
    for role in range(SHOULDER, PALM3 + 1):
        x, y, z = NOWHERE if hidden >> role & 1 else row(sight.room, role)
        set_row(sight.local, role, to_local(axes, subtract((x, y * body.mirror, z), origin)))


@bare_kernel
def show(sight: Sight, body: Body, trunk: Trunk, hidden: int) -> None:
    """Put the reconstructed markers back in the room."""
    axes, origin = axes_of(trunk.axes), row(trunk.origin, 0)
    for role in range(SHOULDER, PALM3 + 1):
        if hidden >> role & 1 and body.marker[role] != NOT_WORN:
            x, y, z = add(origin, to_parent(axes, row(sight.local, role)))
            set_row(sight.room, role, (x, y * body.mirror, z))

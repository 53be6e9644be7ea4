"""Tells measured poses from the many ways in which capture systems say "not seen"."""

import math
from collections.abc import Sequence

from .frames import Pose, PoseFrame
from .names import METRES_PER_UNIT

# No capture volume reaches this far, in metres; "no data" constants lie beyond it in every unit.
_REACH = 100.0
# A marker that was moving by this many metres a frame cannot be exactly still in the next.
_CLEAR_STEP = 0.001
# A still marker with rounded coordinates may repeat itself for this many seconds.
_LONGEST_REPEAT = 0.05
# Metres. The range spans a factor of ten, so that at most one unit fits.
_SHORTEST_SEGMENT, _LONGEST_SEGMENT = 0.08, 0.8
# Further from upright than this, a trunk does not show which way is up.
_MOST_LEAN = math.radians(40)


def likely_unit(upper: Pose, middle: Pose, lower: Pose) -> str | None:
    """Return the unit in which three points down an arm have an arm's size, if there is one."""
    first, second = math.dist(upper[:3], middle[:3]), math.dist(middle[:3], lower[:3])
    for unit, metres in METRES_PER_UNIT.items():
        if (
            _SHORTEST_SEGMENT < first * metres < _LONGEST_SEGMENT
            and _SHORTEST_SEGMENT < second * metres < _LONGEST_SEGMENT
        ):
            return unit
    return None


def likely_up(trunk: Sequence[float]) -> str | None:
    """Return "y" or "z" if the line from hip to shoulder rises along that axis."""
    for axis, height in zip("yz", trunk[1:], strict=True):
        if height > math.cos(_MOST_LEAN) * math.hypot(*trunk):
            return axis
    return None


class _History:
    """How the position of one slot has been changing."""

    __slots__ = ("changes", "position", "trusted_until", "was_moving")

    def __init__(self) -> None:
        self.position: Sequence[float] = (math.inf,) * 3
        self.trusted_until = -math.inf
        self.changes = 0
        self.was_moving = False


class PoseScreen:
    """Keeps the poses that are measurements: not NaN, zeros, a sentinel or a frozen last value.

    Args:
        slots: How many markers or bodies there are.
        unit: The unit of their positions.
        fixed: A slot that may hold a virtual point, and counts as frozen only if it once moved.

    Attributes:
        hidden: Why each slot of the last frame was not kept.
    """

    def __init__(self, slots: int, unit: str, fixed: int | None = None) -> None:
        self.hidden: dict[int, str] = {}
        self._histories = [_History() for _ in range(slots)]
        self._reach = _REACH / METRES_PER_UNIT[unit]
        self._clear_step = _CLEAR_STEP / METRES_PER_UNIT[unit]
        self._fixed = fixed

    def step(self, frame: PoseFrame) -> dict[int, Pose]:
        """Return the frame's measured poses."""
        time, poses = frame
        seen, hidden = {}, {}
        for slot, history in enumerate(self._histories):
            pose = poses.get(slot)
            if pose is None:
                hidden[slot] = "silent"
                continue
            position = pose[:3]
            if not 0 < math.hypot(*position) < self._reach:
                hidden[slot] = "marked as not seen"
            elif step := math.dist(position, history.position):
                history.position = position
                history.trusted_until = time + _LONGEST_REPEAT if step < self._clear_step else time
                history.changes += 1
                # A virtual point may be moved once, between takes.
                history.was_moving |= history.changes > 2
                seen[slot] = pose
            else:
                history.changes = 0
                virtual = slot == self._fixed and not history.was_moving
                if virtual or 0 < history.trusted_until - time <= _LONGEST_REPEAT:
                    seen[slot] = pose
                else:
                    hidden[slot] = "frozen"
        self.hidden = hidden
        return seen

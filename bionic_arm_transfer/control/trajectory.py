"""What ros2_control's joint_trajectory_controller makes of a trajectory.

The simulated arm and the servo driver both stand behind this model of the controller, set to
interpolate from its last command and to refuse a moving end, as the shipped settings do.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..samples import Floats

_LARGEST_END_VELOCITY = float(np.finfo(np.float32).eps)

# From the value and derivatives at both ends of a unit interval to polynomial coefficients:
# linear for positions alone, cubic with velocities, quintic with accelerations.
_HERMITE = {
    1: np.array([[1.0, 0], [-1, 1]]),
    2: np.array([[1.0, 0, 0, 0], [0, 1, 0, 0], [-3, -2, 3, -1], [2, 1, -2, 1]]),
    3: np.array(
        [
            [1, 0, 0, 0, 0, 0],
            [0, 1, 0, 0, 0, 0],
            [0, 0, 0.5, 0, 0, 0],
            [-10, -6, -1.5, 10, -4, 0.5],
            [15, 8, 1.5, -15, 7, -1],
            [-6, -3, -0.5, 6, -3, 0.5],
        ]
    ),
}


class Waypoint(NamedTuple):
    """A point of a trajectory, ``time`` seconds from its start. Derivatives may be empty."""

    time: float
    positions: Sequence[float]
    velocities: Sequence[float] = ()
    accelerations: Sequence[float] = ()


class _Knot(NamedTuple):
    time: float
    state: Floats  # A row for position and for each derivative that is known.


class TrajectoryController:
    """Turns trajectories into a command for any instant. Times are seconds of any one clock."""

    def __init__(self, joints: Sequence[str], positions: Floats) -> None:
        self._joints = list(joints)
        self._knots: list[_Knot] = []
        self.hold(positions)

    def hold(self, positions: Floats) -> None:
        """Drop the trajectory and command ``positions``."""
        self._knots = [_Knot(-np.inf, np.array([positions], dtype=float))]

    def accept(
        self, names: Sequence[str], points: Sequence[Waypoint], now: float, delay: float = 0.0
    ) -> None:
        """Replace the trajectory by one that starts ``delay`` seconds after ``now``.

        Raises:
            InputError: The real controller would reject it, or it holds a NaN, which the real one
                would pass on. The former trajectory stays in force.
        """
        self._check(names, points, delay)
        order = [list(names).index(joint) for joint in self._joints]
        knots = [_Knot(now, self.state(now))]
        for point in points:
            rows = [point.positions, point.velocities, point.accelerations]
            known = 1 if not len(rows[1]) else 2 if not len(rows[2]) else 3
            knots.append(_Knot(now + delay + point.time, np.array(rows[:known])[:, order]))
            if not np.isfinite(knots[-1].state).all():
                raise InputError("it holds a value that is not a number")
        self._knots = knots

    def sample(self, now: float) -> Floats:
        """Return the commanded positions."""
        return self.state(now)[0]

    def state(self, now: float) -> Floats:
        """Return the commanded positions, velocities and accelerations, shape (3, joints)."""
        knots = self._knots
        now = max(now, knots[0].time)
        for before, after in pairwise(knots):
            if now < after.time:
                return _interpolate(before, after, now)
        held = np.zeros((3, len(self._joints)))
        held[0] = knots[-1].state[0]
        return held

    def _check(self, names: Sequence[str], points: Sequence[Waypoint], delay: float) -> None:
        if sorted(names) != sorted(self._joints):
            raise InputError(f"its joints, {', '.join(names)}, are not {', '.join(self._joints)}")
        if not points:
            raise InputError("it has no points")
        if any(abs(velocity) > _LARGEST_END_VELOCITY for velocity in points[-1].velocities):
            raise InputError("its last point is not at rest")
        if delay and delay + points[-1].time < 0:
            raise InputError("it ends in the past")
        if any(late.time <= early.time for early, late in pairwise(points)):
            raise InputError("its times do not increase")
        for point in points:
            derivatives = {len(point.velocities), len(point.accelerations)}
            if len(point.positions) != len(names) or derivatives - {0, len(names)}:
                raise InputError("a point does not have one value for each joint")


def _interpolate(before: _Knot, after: _Knot, now: float) -> Floats:
    known = min(len(before.state), len(after.state))
    span = after.time - before.time
    scale = np.array([[1.0], [span], [span * span]])
    ends = np.concatenate([knot.state[:known] * scale[:known] for knot in (before, after)])
    s = (now - before.time) / span
    powers = np.array(
        [
            [1, s, s**2, s**3, s**4, s**5],
            [0, 1, 2 * s, 3 * s**2, 4 * s**3, 5 * s**4],
            [0, 0, 2, 6 * s, 12 * s**2, 20 * s**3],
        ]
    )
    return powers[:, : 2 * known] @ (_HERMITE[known] @ ends) / scale

"""A 7-joint arm: its names, limits and geometry."""

from dataclasses import dataclass

import numpy as np

from ..samples import Floats
from .kinematics import JOINT_COUNT, SHOULDER, Chain, point_speed, trace_points

# Less than this, in metres, is no offset from the base's origin.
_NEGLIGIBLE = 0.05


@dataclass(frozen=True, eq=False)
class Robot:
    """An arm as ``urdf.load_robot`` finds it. Every limit is finite, with shape (7,).

    Attributes:
        joints: The joints' names, from the base outwards.
        lower: Lowest angles, rad.
        upper: Highest angles, rad.
        velocity: Top speeds, rad/s.
        acceleration: Top accelerations, rad/s2.
        jerk: Top jerks, rad/s3.
        chain: The geometry, for kernels.
        notes: Sentences for the operator on limits that had to be assumed.
    """

    joints: tuple[str, ...]
    lower: Floats
    upper: Floats
    velocity: Floats
    acceleration: Floats
    jerk: Floats
    chain: Chain
    notes: tuple[str, ...]

    @property
    def stands(self) -> bool:
        """Whether the arm rises from its base on an upright first axis, as on a table."""
        upright = abs(self.chain.axes[0, 2]) > np.cos(np.radians(10))
        return bool(upright and self.chain.points[SHOULDER, 2] > _NEGLIGIBLE)

    @property
    def is_left(self) -> bool:
        """Whether the arm hangs on the left of a trunk."""
        return not self.stands and bool(self.chain.points[SHOULDER, 1] > _NEGLIGIBLE)

    def points(self, q: Floats) -> Floats:
        """Return shoulder, elbow, wrist and tip in the base frame, (..., 4, 3), for (..., 7)."""
        path = np.array(q, dtype=float, order="C").reshape(-1, JOINT_COUNT)
        return trace_points(self.chain, path).reshape(*np.shape(q)[:-1], 4, 3)

    def point_speed(self, q: Floats, v: Floats) -> float:
        """Return the speed of the fastest of elbow, wrist and tip, in m/s."""
        return point_speed(self.chain, q, v)

"""Forward kinematics of a chain of seven revolute joints, as kernels.

All geometry is given in the base frame with every joint at 0. Link ``k`` is what the first ``k``
joints carry, so link 0 is the base and link 7 the hand.
"""

from typing import NamedTuple

import numpy as np

from ..kernel import bare_kernel, kernel
from ..samples import Floats
from ..vectors import (
    IDENTITY,
    Vector,
    add,
    axes_of,
    cross,
    norm,
    row,
    set_axes,
    set_row,
    subtract,
    to_parent,
    turned,
)
from .turns import along

JOINT_COUNT = 7
SHOULDER, ELBOW, WRIST, TIP = range(4)
LINK_OF_POINT = (2, 4, 6, 7)
_SHIFT = 3


class Chain(NamedTuple):
    """An arm's geometry in metres.

    Attributes:
        axes: Each joint's unit axis, (7, 3).
        origins: A point on each axis, (7, 3).
        points: Shoulder, elbow, wrist and tip, (4, 3).
    """

    axes: Floats
    origins: Floats
    points: Floats


@bare_kernel
def carried(poses: Floats, link: int, vector: Vector) -> Vector:
    """Return where a direction that is fixed in a link points."""
    return to_parent(axes_of(poses[link]), vector)


@bare_kernel
def moved(poses: Floats, link: int, point: Vector) -> Vector:
    """Return where a point that is fixed in a link is."""
    return add(carried(poses, link, point), row(poses[link], _SHIFT))


@kernel
def link_poses(chain: Chain, q: Floats) -> Floats:
    """Return how each link has moved, (8, 4, 3): its turned X, Y and Z axes, then its shift."""
    poses = np.empty((JOINT_COUNT + 1, 4, 3))
    axes, shift = IDENTITY, (0.0, 0.0, 0.0)
    for link in range(JOINT_COUNT + 1):
        if link:
            origin = row(chain.origins, link - 1)
            pivot = add(to_parent(axes, origin), shift)
            axes = turned(axes, row(chain.axes, link - 1), q[link - 1])
            shift = subtract(pivot, to_parent(axes, origin))
        set_axes(poses[link], axes)
        set_row(poses[link], _SHIFT, shift)
    return poses


@bare_kernel
def point_at(chain: Chain, poses: Floats, point: int) -> Vector:
    """Return the position of the ``SHOULDER``, ``ELBOW``, ``WRIST`` or ``TIP``."""
    return moved(poses, LINK_OF_POINT[point], row(chain.points, point))


@bare_kernel
def joint_line(chain: Chain, poses: Floats, joint: int) -> tuple[Vector, Vector]:
    """Return a joint's axis, and a point on it."""
    axis, origin = row(chain.axes, joint), row(chain.origins, joint)
    return carried(poses, joint, axis), moved(poses, joint, origin)


@kernel
def point_speed(chain: Chain, q: Floats, v: Floats) -> float:
    """Return the speed of the fastest of elbow, wrist and tip, in m/s."""
    poses = link_poses(chain, q)
    fastest = 0.0
    for point in range(ELBOW, TIP + 1):
        position, velocity = point_at(chain, poses, point), (0.0, 0.0, 0.0)
        for joint in range(LINK_OF_POINT[point]):
            axis, pivot = joint_line(chain, poses, joint)
            velocity = along(velocity, cross(axis, subtract(position, pivot)), v[joint])
        fastest = max(fastest, norm(velocity))
    return fastest


@kernel
def trace_points(chain: Chain, path: Floats) -> Floats:
    """Return shoulder, elbow, wrist and tip, (n, 4, 3), for joint angles (n, 7)."""
    points = np.empty((len(path), TIP + 1, 3))
    for index in range(len(path)):
        poses = link_poses(chain, path[index])
        for point in range(TIP + 1):
            set_row(points[index], point, point_at(chain, poses, point))
    return points

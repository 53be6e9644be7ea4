"""Forward kinematics of a chain of seven revolute joints, as kernels.

All geometry is given in the base frame with every joint at 0. Link ``k`` is what the first ``k``
joints carry, so link 0 is the base and link 7 the hand.
"""

from typing import NamedTuple

import numpy as np

from ..kernel import kernel
from ..samples import Floats
from .vectors import Vector, along, cross, length, minus, put, rotated, row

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


@kernel
def turned(poses: Floats, link: int, vector: Vector) -> Vector:
    """Return where a direction that is fixed in a link points."""
    x, y, z = vector
    return (
        poses[link, 0, 0] * x + poses[link, 1, 0] * y + poses[link, 2, 0] * z,
        poses[link, 0, 1] * x + poses[link, 1, 1] * y + poses[link, 2, 1] * z,
        poses[link, 0, 2] * x + poses[link, 1, 2] * y + poses[link, 2, 2] * z,
    )


@kernel
def moved(poses: Floats, link: int, point: Vector) -> Vector:
    """Return where a point that is fixed in a link is."""
    x, y, z = turned(poses, link, point)
    return x + poses[link, _SHIFT, 0], y + poses[link, _SHIFT, 1], z + poses[link, _SHIFT, 2]


@kernel
def link_poses(chain: Chain, q: Floats) -> Floats:
    """Return how each link has moved, (8, 4, 3): its turned X, Y and Z axes, then its shift."""
    poses = np.empty((JOINT_COUNT + 1, 4, 3))
    for line in range(4):
        for column in range(3):
            poses[0, line, column] = 1.0 if line == column else 0.0
    for joint in range(JOINT_COUNT):
        axis = turned(poses, joint, row(chain.axes, joint))
        pivot = moved(poses, joint, row(chain.origins, joint))
        before, after = poses[joint], poses[joint + 1]
        for line in range(3):
            put(after, line, rotated(row(before, line), axis, q[joint]))
        put(after, _SHIFT, minus(pivot, turned(poses, joint + 1, row(chain.origins, joint))))
    return poses


@kernel
def point_at(chain: Chain, poses: Floats, point: int) -> Vector:
    """Return the position of the ``SHOULDER``, ``ELBOW``, ``WRIST`` or ``TIP``."""
    return moved(poses, LINK_OF_POINT[point], row(chain.points, point))


@kernel
def point_rate(chain: Chain, poses: Floats, point: int, joint: int) -> Vector:
    """Return how a point moves as one joint turns, in m/rad."""
    if joint >= LINK_OF_POINT[point]:
        return 0.0, 0.0, 0.0
    lever = minus(point_at(chain, poses, point), moved(poses, joint, row(chain.origins, joint)))
    return cross(turned(poses, joint, row(chain.axes, joint)), lever)


@kernel
def point_speed(chain: Chain, q: Floats, v: Floats) -> float:
    """Return the speed of the fastest of elbow, wrist and tip, in m/s."""
    poses = link_poses(chain, q)
    fastest = 0.0
    for point in range(ELBOW, TIP + 1):
        velocity = (0.0, 0.0, 0.0)
        for joint in range(JOINT_COUNT):
            velocity = along(velocity, point_rate(chain, poses, point, joint), v[joint])
        fastest = max(fastest, length(velocity))
    return fastest


@kernel
def trace_points(chain: Chain, path: Floats) -> Floats:
    """Return shoulder, elbow, wrist and tip, (n, 4, 3), for joint angles (n, 7)."""
    points = np.empty((len(path), TIP + 1, 3))
    for index in range(len(path)):
        poses = link_poses(chain, path[index])
        for point in range(TIP + 1):
            put(points[index], point, point_at(chain, poses, point))
    return points

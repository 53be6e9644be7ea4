"""Signed distances between capsules, a table and boxes, as kernels."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernel import bare_kernel, kernel
from ..samples import Floats
from ..vectors import (
    Vector,
    dot,
    norm,
    row,
    set_row,
    subtract,
)
from .kinematics import Chain, link_poses, moved
from .turns import along, rotated

CAPSULE, TABLE, BOX = range(3)

_GOLDEN = (math.sqrt(5) - 1) / 2
# Narrows the search to a millionth of a capsule's length.
_SEARCH_STEPS = 29


class Scene(NamedTuple):
    """Capsules and obstacles in the base frame, in metres.

    Attributes:
        chain: The arm that carries the capsules.
        links: The link that carries each end of each capsule, (capsules, 2).
        ends: Those ends with every joint at 0, (capsules, 2, 3).
        radii: Each capsule's radius.
        box_centers: Each box's centre, (boxes, 3).
        box_halves: Half of its edge lengths, (boxes, 3).
        box_yaws: Its turn about Z, rad.
        table: The table's height.
        margin: What is taken off every distance.
        pairs: What is checked, (pairs, 3): a capsule, the kind of the other thing, and its index.
        levers: Along any path, gap ``p`` changes by at most ``levers[p] @ abs(dq)``; (pairs, 7).
    """

    chain: Chain
    links: NDArray[np.int_]
    ends: Floats
    radii: Floats
    box_centers: Floats
    box_halves: Floats
    box_yaws: Floats
    table: float
    margin: float
    pairs: NDArray[np.int_]
    levers: Floats


@kernel
def _fraction(part: float, whole: float) -> float:
    return min(max(part / whole, 0.0), 1.0) if whole > 1e-18 else 0.0


@kernel
def segment_distance(start: Vector, end: Vector, other_start: Vector, other_end: Vector) -> float:
    """Return the shortest distance between two line segments."""
    own, other = subtract(end, start), subtract(other_end, other_start)
    apart = subtract(other_start, start)
    own_square, other_square, shared = dot(own, own), dot(other, other), dot(own, other)
    on_own = _fraction(
        dot(own, apart) * other_square - dot(other, apart) * shared,
        own_square * other_square - shared * shared,
    )
    on_other = _fraction(on_own * shared - dot(other, apart), other_square)
    on_own = _fraction(on_other * shared + dot(own, apart), own_square)
    return norm(subtract(along(start, own, on_own), along(other_start, other, on_other)))


@kernel
def _point_box_distance(point: Vector, halves: Vector) -> float:
    x, y, z = subtract((abs(point[0]), abs(point[1]), abs(point[2])), halves)
    return norm((max(x, 0.0), max(y, 0.0), max(z, 0.0))) + min(max(x, y, z), 0.0)


@kernel
def box_distance(start: Vector, end: Vector, halves: Vector) -> float:
    """Return a segment's signed distance from a box about the origin; negative is its depth.

    The distance is convex along the segment, so a golden-section search finds its minimum.
    """
    span = subtract(end, start)
    low, high, probe = 0.0, 1.0, _GOLDEN
    best = _point_box_distance(along(start, span, probe), halves)
    for _ in range(_SEARCH_STEPS):
        # `probe` is always the golden point nearer to `high`, which may lie below `low`.
        trial = high + _GOLDEN * (low - high)
        distance = _point_box_distance(along(start, span, trial), halves)
        if distance < best:
            high, probe, best = probe, trial, distance
        else:
            low, high = high, trial
    return min(best, _point_box_distance(start, halves), _point_box_distance(end, halves))


@bare_kernel
def _in_box_frame(scene: Scene, box: int, point: Vector) -> Vector:
    return rotated(
        subtract(point, row(scene.box_centers, box)), (0.0, 0.0, 1.0), -scene.box_yaws[box]
    )


@kernel
def measure_gaps(scene: Scene, q: Floats, gaps: Floats) -> float:
    """Fill ``gaps`` with each pair's signed distance less the margin, and return the smallest."""
    poses = link_poses(scene.chain, q)
    starts, ends = np.empty((len(scene.radii), 3)), np.empty((len(scene.radii), 3))
    for index in range(len(scene.radii)):
        set_row(starts, index, moved(poses, scene.links[index, 0], row(scene.ends[index], 0)))
        set_row(ends, index, moved(poses, scene.links[index, 1], row(scene.ends[index], 1)))
    smallest = math.inf
    for pair in range(len(scene.pairs)):
        own, kind, other = scene.pairs[pair, 0], scene.pairs[pair, 1], scene.pairs[pair, 2]
        start, end = row(starts, own), row(ends, own)
        if kind == CAPSULE:
            distance = segment_distance(start, end, row(starts, other), row(ends, other))
            distance -= scene.radii[other]
        elif kind == TABLE:
            distance = min(start[2], end[2]) - scene.table
        else:
            start, end = _in_box_frame(scene, other, start), _in_box_frame(scene, other, end)
            distance = box_distance(start, end, row(scene.box_halves, other))
        gaps[pair] = distance - scene.radii[own] - scene.margin
        smallest = min(smallest, gaps[pair])
    return smallest

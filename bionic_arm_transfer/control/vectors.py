"""Vector algebra for kernels, on tuples, which cost no allocation."""

import math

from ..kernel import kernel
from ..samples import Floats

Vector = tuple[float, float, float]


@kernel
def row(rows: Floats, index: int) -> Vector:
    """Return one row of an array (n, 3)."""
    return rows[index, 0], rows[index, 1], rows[index, 2]


@kernel
def put(rows: Floats, index: int, vector: Vector) -> None:
    """Set one row of an array (n, 3)."""
    rows[index, 0], rows[index, 1], rows[index, 2] = vector


@kernel
def along(start: Vector, direction: Vector, amount: float) -> Vector:
    """Return ``start + amount * direction``."""
    return (
        start[0] + amount * direction[0],
        start[1] + amount * direction[1],
        start[2] + amount * direction[2],
    )


@kernel
def minus(a: Vector, b: Vector) -> Vector:
    """Return ``a - b``."""
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def dot(a: Vector, b: Vector) -> float:
    """Return the scalar product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Vector, b: Vector) -> Vector:
    """Return the vector product."""
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def length(vector: Vector) -> float:
    """Return the Euclidean length."""
    return math.sqrt(dot(vector, vector))


@kernel
def rotated(vector: Vector, axis: Vector, angle: float) -> Vector:
    """Return a vector turned by ``angle`` about a unit axis (Rodrigues' formula)."""
    sideways = cross(axis, vector)
    inwards = cross(axis, sideways)
    return along(along(vector, sideways, math.sin(angle)), inwards, 1.0 - math.cos(angle))


@kernel
def angle_about(axis: Vector, start: Vector, end: Vector) -> float:
    """Return the turn about a unit axis that brings ``start`` nearest to ``end``."""
    return math.atan2(
        dot(axis, cross(start, end)), dot(start, end) - dot(axis, start) * dot(axis, end)
    )

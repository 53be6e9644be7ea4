"""Turning vectors about an axis, for kernels."""

import math

from ..kernel import kernel
from ..vectors import Vector, add, cross, dot, scale


@kernel
def along(start: Vector, direction: Vector, amount: float) -> Vector:
    """Return ``start + amount * direction``."""
    return add(start, scale(direction, amount))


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

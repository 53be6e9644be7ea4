"""Vectors and rotations as tuples, which kernels keep in registers."""

import math

from numpy.typing import NDArray

from .kernel import kernel

Vector = tuple[float, float, float]
# A rotation as its three columns: the X, Y and Z axes of a frame, seen from its parent.
Axes = tuple[Vector, Vector, Vector]

UP = (0.0, 0.0, 1.0)
IDENTITY = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), UP)


@kernel
def row(array: NDArray, index: int) -> Vector:
    """Return the first three numbers of a row."""
    return array[index, 0] + 0.0, array[index, 1] + 0.0, array[index, 2] + 0.0


@kernel
def set_row(array: NDArray, index: int, vector: Vector) -> None:
    """Store a vector at the start of a row."""
    array[index, 0], array[index, 1], array[index, 2] = vector


@kernel
def axes_of(array: NDArray) -> Axes:
    """Return the axes that are stored as the rows of a (3, 3) array."""
    return row(array, 0), row(array, 1), row(array, 2)


@kernel
def set_axes(array: NDArray, axes: Axes) -> None:
    """Store axes as the rows of a (3, 3) array."""
    for index in range(3):
        set_row(array, index, axes[index])


@kernel
def add(a: Vector, b: Vector) -> Vector:
    """Return a + b."""
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@kernel
def subtract(a: Vector, b: Vector) -> Vector:
    """Return a - b."""
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def scale(a: Vector, factor: float) -> Vector:
    """Return a times a number."""
    return a[0] * factor, a[1] * factor, a[2] * factor


@kernel
def dot(a: Vector, b: Vector) -> float:
    """Return the scalar product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Vector, b: Vector) -> Vector:
    """Return the vector product."""
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def norm(a: Vector) -> float:
    """Return the length."""
    return math.sqrt(dot(a, a))


@kernel
def unit(a: Vector) -> Vector:
    """Return the direction, which is NaN for a zero vector."""
    return scale(a, 1.0 / norm(a))


@kernel
def between(points: NDArray, start: int, end: int) -> Vector:
    """Return the vector from one row of ``points`` to another."""
    return subtract(row(points, end), row(points, start))


@kernel
def angle_between(a: Vector, b: Vector) -> float:
    """Return the unsigned angle, 0 to pi."""
    return math.atan2(norm(cross(a, b)), dot(a, b))


@kernel
def wrap(angle: float, period: float) -> float:
    """Return the equivalent of ``angle`` that is nearest to zero."""
    if abs(angle) > period / 2:
        return (angle + period / 2) % period - period / 2
    return angle


@kernel
def to_parent(axes: Axes, a: Vector) -> Vector:
    """Express a frame's vector in its parent."""
    return add(add(scale(axes[0], a[0]), scale(axes[1], a[1])), scale(axes[2], a[2]))


@kernel
def to_local(axes: Axes, a: Vector) -> Vector:
    """Express the parent's vector in a frame."""
    return dot(axes[0], a), dot(axes[1], a), dot(axes[2], a)


@kernel
def compose(outer: Axes, inner: Axes) -> Axes:
    """Return the product of two rotations."""
    return to_parent(outer, inner[0]), to_parent(outer, inner[1]), to_parent(outer, inner[2])


@kernel
def relative(base: Axes, other: Axes) -> Axes:
    """Return ``other`` as seen from ``base``."""
    return to_local(base, other[0]), to_local(base, other[1]), to_local(base, other[2])


@kernel
def triad(first: Vector, second: Vector) -> Axes:
    """Return the frame with X along ``first`` and Y towards ``second``."""
    x = unit(first)
    z = unit(cross(x, second))
    return x, cross(z, x), z


@kernel
def turned(axes: Axes, axis: Vector, angle: float) -> Axes:
    """Return a frame turned by ``angle`` about a unit ``axis`` of its own."""
    about, sine, cosine = to_parent(axes, axis), math.sin(angle), math.cos(angle)
    return (
        _turned_vector(axes[0], about, sine, cosine),
        _turned_vector(axes[1], about, sine, cosine),
        _turned_vector(axes[2], about, sine, cosine),
    )


@kernel
def _turned_vector(a: Vector, axis: Vector, sine: float, cosine: float) -> Vector:
    along = scale(axis, dot(axis, a) * (1.0 - cosine))
    return add(add(scale(a, cosine), scale(cross(axis, a), sine)), along)

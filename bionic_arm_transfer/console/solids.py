"""Balls, rods and boxes as arrays, and drawing them. All of the 3D view is made of these."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from viser import SceneApi
from viser.transforms import SO3

from ..samples import Floats

BALL, ROD, BOX = range(3)
_GAMMA = 2.2
_UNSEEN = 1e-6  # The size of a solid that has no place.

# Each kind at size 1: its outline from the bottom up, and its number of sides. A rod has rings
# close to its edges, which keep their shading sharp.
_ARC, _CORNER = np.linspace(0, np.pi, 13), np.sqrt(0.5)
_ROD_TOP = np.array([(0.5, 0.49), (0.5, 0.499), (0.49, 0.5), (0, 0.5)])
_OUTLINES: dict[int, tuple[ArrayLike, int]] = {
    BALL: (np.column_stack([np.sin(_ARC), -np.cos(_ARC)]) / 2, 24),
    ROD: (np.vstack([_ROD_TOP[::-1] * [1, -1], _ROD_TOP]), 24),
    BOX: ([(0, -0.5), (_CORNER, -0.5), (_CORNER, 0.5), (0, 0.5)], 4),
}


class Solids(NamedTuple):
    """Some solids. One whose position is NaN is not drawn.

    Attributes:
        kinds: ``BALL``, ``ROD`` or ``BOX``, (n,).
        rotations: Their axes as columns, (n, 3, 3); a rod lies along its Z.
        positions: Their centres, m, (n, 3).
        sizes: Their extents along their own axes, m, (n, 3).
        colours: Red, green and blue, 0 to 255, (n, 3).
    """

    kinds: NDArray[np.int_]
    rotations: Floats
    positions: Floats
    sizes: Floats
    colours: Floats


def solids(
    kind: int, positions: ArrayLike, sizes: ArrayLike, colours: ArrayLike, rotations: Any = None
) -> Solids:
    """Return solids of one kind, one at each position; the other arguments broadcast."""
    centres = np.reshape(positions, (-1, 3)).astype(float)
    count = len(centres)
    return Solids(
        np.full(count, kind),
        np.broadcast_to(np.eye(3) if rotations is None else rotations, (count, 3, 3)),
        centres,
        np.broadcast_to(np.asarray(sizes, float), (count, 3)),
        np.broadcast_to(np.asarray(colours, float), (count, 3)),
    )


def balls(centres: ArrayLike, radii: ArrayLike, colours: ArrayLike) -> Solids:
    """Return balls."""
    return solids(BALL, centres, 2 * np.reshape(radii, (-1, 1)), colours)


def rods(ends: Floats, radii: ArrayLike, colours: ArrayLike) -> Solids:
    """Return cylinders between pairs of points, (n, 2, 3)."""
    spans = np.nan_to_num(ends[:, 1] - ends[:, 0])
    lengths = np.linalg.norm(spans, axis=1)
    tilts = np.arctan2(np.hypot(spans[:, 0], spans[:, 1]), spans[:, 2])
    turns = np.arctan2(spans[:, 1], spans[:, 0])
    rotations = SO3.from_rpy_radians(np.zeros(len(ends)), tilts, turns).as_matrix()
    widths = np.broadcast_to(2 * np.asarray(radii), len(ends))
    sizes = np.column_stack([widths, widths, lengths])
    return solids(ROD, ends.mean(axis=1), sizes, colours, rotations)


def capsules(ends: Floats, radii: Floats, colour: ArrayLike) -> Solids:
    """Return rods with a ball on each end."""
    return joined(rods(ends, radii, colour), balls(ends, np.repeat(radii, 2), colour))


def joined(*groups: Solids) -> Solids:
    """Return several groups as one."""
    return Solids(*map(np.concatenate, zip(*groups, strict=True)))


class Layer:
    """Draws solids of one opacity, as one batch of each kind. Their number must not change."""

    def __init__(self, scene: SceneApi, name: str, opacity: float | None = None) -> None:
        self._scene, self._name, self._opacity = scene, name, opacity
        self._batches: dict[int, Any] = {}

    def draw(self, shown: Solids) -> None:
        """Move the solids to their new places."""
        placed = np.isfinite(shown.positions).all(axis=1, keepdims=True)
        arrays = {
            "batched_wxyzs": SO3.from_matrix(np.nan_to_num(shown.rotations)).wxyz.astype("f4"),
            "batched_positions": np.where(placed, shown.positions, 0).astype("f4"),
            "batched_scales": np.maximum(np.where(placed, shown.sizes, 0), _UNSEEN).astype("f4"),
            # The batches take linear light, unlike the rest of viser.
            "batched_colors": (255 * (shown.colours / 255) ** _GAMMA).astype(np.uint8),
        }
        for kind in set(shown.kinds.tolist()):
            batch = {key: array[shown.kinds == kind] for key, array in arrays.items()}
            if kind not in self._batches:
                self._batches[kind] = self._add(kind, batch)
            for key, array in batch.items():
                setattr(self._batches[kind], key, array)

    def _add(self, kind: int, batch: dict[str, Any]) -> Any:
        return self._scene.add_batched_meshes_simple(
            f"/{self._name}/{kind}",
            *_lathe(*_OUTLINES[kind]),
            **batch,
            lod="off",
            opacity=self._opacity,
            flat_shading=kind == BOX,
            cast_shadow=False,
            receive_shadow=False,
        )


def _lathe(outline: ArrayLike, sides: int) -> tuple[Floats, NDArray[np.int_]]:
    """Return the vertices and triangles of an outline (radius, height), turned about Z."""
    radii, heights = np.transpose(outline)[:, :, None]
    turns = 2 * np.pi * (np.arange(sides) + 0.5) / sides
    rings = np.broadcast_arrays(radii * np.cos(turns), radii * np.sin(turns), heights)
    own = np.arange(len(radii) * sides).reshape(-1, sides)
    following = np.roll(own, -1, axis=1)
    triangles = [(own[:-1], following[:-1], following[1:]), (own[:-1], following[1:], own[1:])]
    return np.stack(rings, axis=-1).reshape(-1, 3), np.moveaxis(np.array(triangles), 1, -1).reshape(
        -1, 3
    )

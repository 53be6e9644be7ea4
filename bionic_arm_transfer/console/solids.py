"""Balls, rods and boxes as arrays, and drawing them. All of the 3D view is made of these."""

from typing import Any, NamedTuple

import numpy as np
import trimesh
from numpy.typing import ArrayLike, NDArray
from viser import SceneApi
from viser.transforms import SO3

from ..samples import Floats

BALL, ROD, BOX = range(3)
_GAMMA = 2.2
_UNSEEN = 1e-6  # The size of a solid that has no place.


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
        if kind == BALL:
            mesh = trimesh.creation.icosphere(subdivisions=2, radius=0.5)
        elif kind == ROD:
            mesh = _rod_mesh()
        else:
            mesh = trimesh.creation.box()
        return self._scene.add_batched_meshes_simple(
            f"/{self._name}/{kind}",
            mesh.vertices,
            mesh.faces,
            **batch,
            lod="off",
            opacity=self._opacity,
            flat_shading=kind == BOX,
            cast_shadow=False,
            receive_shadow=False,
        )


def _rod_mesh() -> trimesh.Trimesh:
    """Return a cylinder with a ring just inside each edge, which keeps the edge's shading sharp."""
    half = [[0, 0.5], [0.49, 0.5], [0.5, 0.499], [0.5, 0.49]]
    outline = np.array([*np.multiply(half, [1, -1]), *half[::-1]])
    return trimesh.creation.revolve(outline, sections=32)

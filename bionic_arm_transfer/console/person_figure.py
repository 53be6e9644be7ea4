"""The person as solids: markers told apart by how well they are known, and the arm between them."""

from typing import Literal

import numpy as np

from ..arm import rotations_about, segment_directions
from ..names import (
    ELBOW,
    PALM1,
    PALM2,
    PALM3,
    ROLES,
    SHOULDER,
    WRIST,
)
from ..samples import Floats
from .solids import Solids, balls, capsules, joined, rods

Sight = Literal["seen", "reconstructed", "hidden", "absent"]

_COLOURS = {
    "seen": (52, 211, 153),
    "reconstructed": (251, 191, 36),
    "hidden": (248, 80, 80),
    "absent": (0, 0, 0),
}
_BONE, _BODY, _ARM = (226, 232, 240), (78, 96, 126), (150, 172, 205)
_BONES = [
    (SHOULDER, ELBOW),
    (ELBOW, WRIST),
    *((WRIST, palm) for palm in (PALM1, PALM2, PALM3)),
]
# Metres. Markers in doubt are drawn larger, so that colour is not all that tells them apart.
_MARKER_RADIUS, _DOUBTED_RADIUS, _BONE_RADIUS = 0.016, 0.028, 0.006
_SEGMENTS = np.array([[0.3], [0.27], [0.09]])
_LIMB_RADII = np.array([0.042, 0.034, 0.026])
# A plain figure to hang a right arm on, from its shoulder: each capsule's ends and its radius.
_TRUNK = np.array(
    [
        [[-0.02, 0.07, -0.03], [-0.02, 0.32, -0.03]],
        [[-0.055, 0.185, -0.11], [-0.055, 0.185, -0.42]],
        [[-0.03, 0.185, 0.0], [-0.03, 0.185, 0.1]],
        [[-0.01, 0.185, 0.14], [-0.01, 0.185, 0.18]],
        [[-0.02, 0.35, -0.04], [0.0, 0.4, -0.56]],
    ]
)
_TRUNK_RADII = np.array([0.05, 0.122, 0.04, 0.078, 0.034])
_STRAYED = 0.4  # How far the shoulder may move before the figure is put back beside the robot.
_UP = np.array([0.0, 0.0, 1.0])


class PersonFigure:
    """Stands the person at a given place, wherever in the room they are.

    Attributes:
        heading: Where the person faces in the room, rad, as the calibration says.
        sights: How each marker was known at the last ``see``. One never seen is "absent".
    """

    def __init__(self, side: str) -> None:
        self.heading = 0.0
        self.sights: list[Sight] = ["absent"] * len(ROLES)
        self._mirror = np.array([1, -1 if side == "left" else 1, 1])
        self._room = np.full((len(ROLES), 3), np.nan)
        self._anchor = np.full(3, np.nan)

    def see(self, measured: Floats, estimated: Floats) -> None:
        """Take the markers (roles, 3) as measured and as reconstructed, NaN where unknown."""
        for role, (seen, guessed) in enumerate(zip(measured, estimated, strict=True)):
            if np.isfinite(seen).all():
                self._room[role], self.sights[role] = seen, "seen"
            elif np.isfinite(guessed).all():
                self._room[role], self.sights[role] = guessed, "reconstructed"
            elif self.sights[role] != "absent":
                self.sights[role] = "hidden"
        known = self._room[np.isfinite(self._room).all(axis=1)]
        shoulder = (
            known[0] if self.sights[SHOULDER] == "absent" and len(known) else self._room[SHOULDER]
        )
        if not np.linalg.norm(shoulder - self._anchor) < _STRAYED:
            self._anchor = shoulder.copy()

    def solids(self, place: Floats, facing: float, angles: Floats | None) -> tuple[Solids, Solids]:
        """Return the markers on a plain figure, and its arm, which is to be seen through.

        Args:
            place: Where the shoulder is to be, m.
            facing: Where the figure is to face, rad from X towards Y.
            angles: Joint angles from which to draw the arm, for a person without markers.
        """
        turn = rotations_about(_UP, np.array(facing))
        unturn = rotations_about(_UP, np.array(-self.heading))
        points = (self._room - self._anchor) @ (turn @ unturn).T + place
        if angles is None:
            hand = points[PALM2] if self.sights[PALM2] != "absent" else points[WRIST]
            arm = np.array([*points[[SHOULDER, ELBOW, WRIST]], hand])
        else:
            steps = np.vstack([np.zeros(3), _SEGMENTS * segment_directions(angles)])
            arm = (steps.cumsum(axis=0) * self._mirror) @ turn.T + place
        radii = [_MARKER_RADIUS if sight == "seen" else _DOUBTED_RADIUS for sight in self.sights]
        markers = balls(points, radii, [_COLOURS[sight] for sight in self.sights])
        trunk = (_TRUNK * self._mirror) @ turn.T + arm[0]
        bones = rods(points[np.array(_BONES)], _BONE_RADIUS, _BONE)
        limbs = np.stack([arm[:-1], arm[1:]], axis=1)
        return (
            joined(markers, bones, capsules(trunk, _TRUNK_RADII, _BODY)),
            capsules(limbs, _LIMB_RADII, _ARM),
        )

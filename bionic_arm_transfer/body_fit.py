"""Finds where the arm's joints lie in rigid bodies whose origins and axes are arbitrary.

A joint is the one point that two neighbouring bodies have in common however they turn, which is
a linear least-squares problem. The hand's direction and thumb side come from the calibration pose.
"""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .errors import InputError
from .files import atomic_path, check_readable
from .samples import Floats

UPPER_ARM, FOREARM, HAND = range(3)
_VERSION = 1
_JOINTS = ("shoulder", "elbow", "wrist")
_EXERCISES = (
    "swing the arm forward, sideways and across",
    "bend and stretch the elbow",
    "circle the hand",
)
# One minus the mean cosine of the turn that a joint must show: a standard deviation of 8 degrees.
_LEAST_TURN = 0.01
# Metres, root mean square. A real shoulder moves with its blade.
_MOST_PLAY = (0.04, 0.02, 0.02)
_SEGMENT_LENGTHS = (0.15, 0.45)
_MOST_SLOPE = np.sin(np.radians(25))
_LEAST_STRAIGHTNESS = np.cos(np.radians(35))
# Palm1 to Palm3 from the wrist: metres along the hand, and towards the thumb.
_PALM = np.array([[0.08, 0.03], [0.05, 0.0], [0.08, -0.03]])


class BodyMotion(NamedTuple):
    """Upper arm, forearm and hand: ``origins`` (..., 3, 3) and ``rotations`` (..., 3, 3, 3)."""

    origins: Floats
    rotations: Floats

    def to_room(self, body: int, points: Floats) -> Floats:
        """Return where points (k, 3) of a body are, (..., k, 3)."""
        turned = points @ self.rotations[..., body, :, :].swapaxes(-1, -2)
        return self.origins[..., body, None, :] + turned

    def to_body(self, body: int, points: Floats) -> Floats:
        """Return the mean place in a body, (k, 3), of points (n, k, 3) of the room."""
        return ((points - self.origins[:, body, None]) @ self.rotations[:, body]).mean(axis=0)


class BodyFit(NamedTuple):
    """Points of the arm in each body's own frame, in metres.

    Attributes:
        upper_arm: Shoulder and elbow, (2, 3).
        forearm: Elbow and wrist, (2, 3).
        hand: The wrist and three palm points, (4, 3).
    """

    upper_arm: Floats
    forearm: Floats
    hand: Floats

    def save(self, path: Path) -> None:
        """Write the fit as JSON."""
        points = {name: values.tolist() for name, values in self._asdict().items()}
        with atomic_path(path) as temporary:
            temporary.write_text(json.dumps({"version": _VERSION, **points}))

    @classmethod
    def load(cls, path: Path) -> "BodyFit":
        """Read what ``save`` wrote."""
        check_readable(path, 100_000)
        try:
            stored = json.loads(path.read_bytes())
            if stored["version"] != _VERSION:
                raise InputError(f"{path} has version {stored['version']}; only 1 can be read.")
            fit = cls(*(np.array(stored[name], dtype=float) for name in cls._fields))
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            raise InputError(f"{path} is not a saved fit of rigid bodies.") from error
        shapes = [points.shape for points in fit]
        if shapes != [(2, 3), (2, 3), (4, 3)] or not (np.abs(np.vstack(fit)) < 10).all():
            raise InputError(f"{path} is damaged: its points are not those of an arm.")
        return fit


def find_joints(motion: BodyMotion) -> tuple[Floats, Floats]:
    """Find the joints from the way in which the bodies turn about each other.

    Returns:
        Both ends of upper arm and forearm in their bodies, (2, 2, 3), and the wrist in the hand.

    Raises:
        InputError: A joint has not moved enough, or the bodies do not turn about one point.
    """
    # The room comes first, as the body to which the shoulder joins the upper arm.
    count = len(motion.origins)
    origins = np.concatenate([np.zeros((count, 1, 3)), motion.origins], axis=1)
    rotations = np.concatenate([np.tile(np.eye(3), (count, 1, 1, 1)), motion.rotations], axis=1)
    # For each joint: inner @ (point in the inner body) - outer @ (point in the outer) = gap.
    inner, outer, gaps = rotations[:, :-1], rotations[:, 1:], np.diff(origins, axis=1)
    systems = np.concatenate([inner, -outer], axis=-1)
    normals = np.einsum("njra,njrb->jab", systems, systems) / count
    sides = np.einsum("njra,njr->ja", systems, gaps) / count
    inner_axes, steadiness, _ = np.linalg.svd(-normals[:, :3, 3:])

    # Turning about one axis leaves the point free along it, which only the elbow may do.
    turns = 1 - steadiness[range(3), (0, 1, 0)]
    if lazy := [_EXERCISES[joint] for joint in range(3) if turns[joint] < _LEAST_TURN]:
        raise InputError(f"keep the trunk still and {'; '.join(lazy)}")
    centres = np.zeros((3, 6))
    for joint in (0, 2):
        centres[joint] = np.linalg.solve(normals[joint], sides[joint])
    if 1 - steadiness[1, 0] < _LEAST_TURN:
        # Of a hinge's points, take the one that makes the upper arm square to its axis.
        axis = np.append(inner_axes[1, :, 0], np.zeros(3))
        normals[1] += np.outer(axis, axis)
        sides[1] += axis * (axis[:3] @ centres[0, 3:])
    centres[1] = np.linalg.solve(normals[1], sides[1])

    misses = np.einsum("njra,ja->njr", systems, centres) - gaps
    plays = np.sqrt((misses**2).sum(axis=-1).mean(axis=0))
    for name, play, most in zip(_JOINTS, plays, _MOST_PLAY, strict=True):
        if play > most:
            raise InputError(
                f"the {name} wanders by {100 * play:.0f} cm. Keep the trunk still; check that each "
                "body is firm and named for the right segment, and that no axis is flipped"
            )
    points = centres.reshape(6, 3)
    return points[1:5].reshape(2, 2, 3), points[5]


def joints_at_origins(motion: BodyMotion) -> tuple[Floats, Floats]:
    """Return what ``find_joints`` does, for bodies whose origins are the joints."""
    ends = [motion.to_body(body, motion.origins[:, body : body + 2]) for body in range(HAND)]
    return np.array(ends), np.zeros(3)


def fit_to_pose(held: BodyMotion, segments: Floats, wrist: Floats) -> BodyFit:
    """Complete the joints' places with a palm, from a moment in the calibration pose.

    Raises:
        InputError: The segments are no arm's, or the arm is not in the pose.
    """
    lengths = np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1)
    if not ((_SEGMENT_LENGTHS[0] < lengths) & (lengths < _SEGMENT_LENGTHS[1])).all():
        raise InputError(
            f"upper arm and forearm come out {lengths[0]:.2f} and {lengths[1]:.2f} m long. "
            "Check the bodies' names and the setting 'origins'"
        )
    upper, along = (
        np.diff(held.to_room(body, segments[body]).mean(axis=0), axis=0)[0] / lengths[body]
        for body in (UPPER_ARM, FOREARM)
    )
    if max(abs(upper[2]), abs(along[2])) > _MOST_SLOPE or upper @ along < _LEAST_STRAIGHTNESS:
        raise InputError("hold the arm straight and level (if it is, check the setting 'up')")
    thumb = np.array([0.0, 0.0, 1.0]) - along[2] * along
    directions = np.array([along, thumb / np.linalg.norm(thumb)])
    palm = held.to_room(HAND, wrist[None]) + _PALM @ directions
    return BodyFit(
        segments[UPPER_ARM], segments[FOREARM], np.vstack([wrist, held.to_body(HAND, palm)])
    )

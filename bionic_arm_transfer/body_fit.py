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
# One minus the mean cosine of the turn that a joint must show: spreads of 8 and 5 degrees.
_LEAST_TURN, _LEAST_WRIST_TURN = 0.01, 0.004
# Metres, root mean square. A real shoulder moves with its blade.
_MOST_PLAY = {"shoulder": 0.045, "elbow": 0.02, "wrist": 0.02}
_SEGMENT_LENGTHS = (0.15, 0.45)
# Generous, because people hold the pose with a bent elbow.
_MOST_SLOPE = np.sin(np.radians(35))
_LEAST_STRAIGHTNESS = np.cos(np.radians(55))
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


class _Joint:
    """The equations that say: a point of the inner body and one of the outer coincide.

    Attributes:
        turn: One minus the mean cosine of the turn that moves the steadiest axis.
        steadiest: That axis, in the outer body.
    """

    def __init__(self, name: str, motion: BodyMotion, inner: int) -> None:
        self._name = name
        origins, rotations = motion
        pair = np.concatenate([rotations[:, inner], -rotations[:, inner + 1]], axis=-1)
        self._system = pair.reshape(-1, 6) / np.sqrt(len(origins))
        self._gaps = (origins[:, inner + 1] - origins[:, inner]).ravel() / np.sqrt(len(origins))
        _, steadiness, axes = np.linalg.svd(self._system[:, :3].T @ self._system[:, 3:])
        self.turn, self.steadiest = 1 - steadiness[0], axes[0]

    def solve(self, level_with: Floats | None = None) -> Floats:
        """Return the point in both bodies, (2, 3); of a hinge, the one ``level_with`` another."""
        system, gaps = self._system, self._gaps
        if level_with is not None:
            system = np.vstack([system, [0, 0, 0, *self.steadiest]])
            gaps = np.append(gaps, self.steadiest @ level_with)
        points = np.linalg.lstsq(system, gaps, rcond=None)[0]
        if (play := np.linalg.norm(system @ points - gaps)) > _MOST_PLAY[self._name]:
            raise InputError(
                f"the {self._name} wanders by {100 * play:.0f} cm. Keep the trunk still; check "
                "that each body is firm and named for the right segment, and no axis is flipped"
            )
        return points.reshape(2, 3)


def find_joints(motion: BodyMotion) -> tuple[Floats, Floats]:
    """Find the joints from the way in which the bodies turn about each other.

    Returns:
        Both ends of upper arm and forearm in their bodies, (2, 2, 3), and the wrist in the hand.

    Raises:
        InputError: A joint has not moved enough, or the bodies do not turn about one point.
    """
    # The room comes first, as the body to which the shoulder joins the upper arm.
    count = len(motion.origins)
    chain = BodyMotion(
        np.concatenate([np.zeros((count, 1, 3)), motion.origins], axis=1),
        np.concatenate([np.tile(np.eye(3), (count, 1, 1, 1)), motion.rotations], axis=1),
    )
    shoulder, elbow, wrist = (_Joint(name, chain, inner) for inner, name in enumerate(_MOST_PLAY))
    if shoulder.turn < _LEAST_TURN:
        raise InputError("keep the trunk still, and swing the arm forward, sideways and across")
    if wrist.turn < _LEAST_WRIST_TURN:
        raise InputError("circle the hand, up, down and to both sides")
    in_forearm, in_hand = wrist.solve()
    elbows = elbow.solve(level_with=in_forearm if elbow.turn < _LEAST_TURN else None)

    # A real shoulder glides as the arm rises, which pulls its fitted centre sideways. The plane
    # in which the elbow bends does not suffer from that, and the upper arm lies in it.
    ends = motion.to_room(FOREARM, np.array([elbows[1], in_forearm]))
    forearms = (np.diff(ends, axis=1) @ motion.rotations[:, UPPER_ARM])[:, 0]
    spreads, axes = np.linalg.eigh(forearms.T @ forearms)
    if spreads[1] <= 2 * _LEAST_TURN * spreads.sum():
        raise InputError("bend and stretch the elbow")
    top, hinge = shoulder.solve()[1], axes[:, 0]
    top -= hinge * (hinge @ (top - elbows[0]))
    return np.array([[top, elbows[0]], [elbows[1], in_forearm]]), in_hand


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

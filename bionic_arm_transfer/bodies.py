"""Markers from rigid bodies on the upper arm, forearm and hand."""

import math
from collections import deque
from pathlib import Path

import numpy as np

from .body_fit import BodyFit, BodyMotion, find_joints, fit_to_pose, joints_at_origins
from .errors import InputError
from .names import ELBOW, HIP, PALM3, ROLES, SHOULDER, WRIST
from .samples import Floats
from .settings.mocap_source import BodySettings

_SAMPLE_PERIOD = 0.04
# In samples: the last 40 s of motion count, and the pose is held for 1 s.
_MOTION, _HOLD, _BETWEEN_FITS = 1000, 25, 5
# While the pose is held: metres, and elements of a rotation matrix.
_MOST_SWAY, _MOST_TURN = 0.03, 0.08
# Metres by which two bodies may disagree about the joint between them.
_MOST_DISAGREEMENT = 0.05
# The trunk is taken to be upright.
_HIP_FROM_SHOULDER = np.array([0.0, 0.0, -0.45])
_POSE = "hold the arm forward and still, wrist straight, thumb up"


def to_motion(poses: Floats) -> BodyMotion:
    """Return the motion of poses (..., 3, 7); NaN where the quaternion is no rotation."""
    matrices = []
    for x, y, z, w in poses[..., 3:].reshape(-1, 4).tolist():
        size = x * x + y * y + z * z + w * w
        s = 2 / size if 0.8 < size < 1.2 else math.nan
        matrices += [
            *(1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)),
            *(s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)),
            *(s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)),
        ]
    return BodyMotion(poses[..., :3], np.array(matrices).reshape(*poses.shape[:-1], 3, 3))


class BodyTracker:
    """Watches the bodies until it knows how they sit on the arm, then places markers on them.

    Until then, and whenever the bodies contradict the fit, every marker is hidden.

    Attributes:
        fit: How the bodies sit on the arm, once that is known.
        fault: What the operator has to do, or "".
    """

    def __init__(self, settings: BodySettings) -> None:
        self.fit = BodyFit.load(Path(settings.fit)) if settings.fit else None
        self.fault = "" if self.fit else "Fitting the rigid bodies: all three must be seen."
        self._find_joints = joints_at_origins if settings.origins == "joints" else find_joints
        self._samples: deque[BodyMotion] = deque(maxlen=_MOTION)
        self._sampled = -math.inf
        self._taken = 0

    def step(self, time: float, poses: Floats) -> Floats:
        """Return a point for each role, from poses (3, 7) in metres, Z up, NaN where hidden."""
        points = np.full((len(ROLES), 3), np.nan)
        motion = to_motion(poses)
        if not self.fit:
            self._watch(time, motion)
            return points
        upper_arm, forearm, hand = (motion.to_room(*pair) for pair in enumerate(self.fit))
        self.fault = ""
        for name, first, second in ("elbow", upper_arm, forearm), ("wrist", forearm, hand):
            if (gap := math.dist(first[1], second[0])) > _MOST_DISAGREEMENT:
                self.fault = (
                    f"The rigid bodies are {100 * gap:.0f} cm apart at the {name}: one has slipped "
                    "or flipped. If that lasts, fit them again (mocap_source/refit)."
                )
                return points
        points[SHOULDER : ELBOW + 1], points[WRIST : PALM3 + 1] = upper_arm, hand
        for role, spare in (ELBOW, forearm[0]), (WRIST, forearm[1]):
            if math.isnan(points[role, 0]):
                points[role] = spare
        points[HIP] = points[SHOULDER] + _HIP_FROM_SHOULDER
        return points

    def _watch(self, time: float, motion: BodyMotion) -> None:
        if abs(time - self._sampled) < 0.99 * _SAMPLE_PERIOD or np.isnan(motion.rotations).any():
            return
        self._sampled = time
        self._samples.append(motion)
        self._taken += 1
        if self._taken >= _HOLD and not self._taken % _BETWEEN_FITS:
            try:
                self.fit, self.fault = self._try_fit(), ""
            except InputError as missing:
                self.fault = f"Fitting the rigid bodies: {missing}."

    def _try_fit(self) -> BodyFit:
        motion = BodyMotion(*map(np.array, zip(*self._samples, strict=True)))
        segments, wrist = self._find_joints(motion)
        held = BodyMotion(motion.origins[-_HOLD:], motion.rotations[-_HOLD:])
        sway, turn = (np.ptp(part, axis=0).max() for part in held)
        if sway > _MOST_SWAY or turn > _MOST_TURN:
            raise InputError(_POSE)
        return fit_to_pose(held, segments, wrist)

"""Joint angles from the orientations of IMUs on the upper arm and the forearm.

Nothing is assumed about how a sensor is strapped on, nor that two sensors agree on north. The
hanging arm shows which way each segment runs through its sensor, but cannot show which way the
person faces: turning about the vertical leaves gravity as it was. Raising the arm forward does.
"""

import math
from collections import deque

import numpy as np

from .. import arm
from ..errors import InputError
from ..mocap.geometry import new_approach, solve
from ..names import JOINTS
from ..samples import AngleSample, Floats

_SHOULDER_JOINTS = 3
_UP = np.array([0.0, 0.0, 1.0])
# A pose counts as held if no sensor has turned by more than this during that many seconds.
_STILL_ANGLE, _STILL_SECONDS = math.radians(3.0), 0.5
# The raised arm must be within 40 degrees of level; nearer the vertical it shows no heading.
_LEVEL = math.radians(40.0)
_STRAIGHT_ELBOW = math.radians(20.0)
# After a longer silence, in seconds, the angles do not carry on from the last ones.
_LONGEST_STEP = 0.25
_VELOCITY_SMOOTHING = 0.02

_ZERO = "Let the arm hang straight, thumb forward, and call imu/zero."
_RAISE = "Raise the straight arm forward to shoulder height, and hold it there for a second."


class ImuAngles:
    """Turns orientations into the shoulder's angles and, with a second IMU, the elbow's.

    Args:
        sensors: 1 for the upper arm, 2 for it and the forearm.
        side: "right" or "left".

    Attributes:
        joints: The names of the angles that it gives.
        instruction: What the wearer must do next; empty once there are angles.
    """

    def __init__(self, sensors: int, side: str) -> None:
        self.joints = JOINTS[: _SHOULDER_JOINTS + sensors - 1]
        self._mirror = np.diag([1.0, -1.0 if side == "left" else 1.0, 1.0])
        self._recent: deque[tuple[float, Floats]] = deque()
        self.forget()
        # Compiles the kernel before the first frame.
        self._angles(np.tile(np.eye(3), (sensors, 1, 1)), 0.0)

    def forget(self) -> None:
        """Drop the zero, as when a sensor has restarted and may have another idea of north."""
        self.instruction = _ZERO
        self._hanging: Floats | None = None
        self._trunk: Floats | None = None
        self._restart()

    def _restart(self) -> None:
        self._last: AngleSample | None = None
        self._approach = new_approach()
        self._solution = np.full(len(JOINTS), np.nan)

    def zero(self) -> None:
        """Take the latest orientations as those of the hanging arm.

        Raises:
            InputError: The arm is not still. The old zero stands.
        """
        if not self._recent or not self._is_still():
            raise InputError(f"The arm is moving. {_ZERO}")
        self.forget()
        self._hanging, self.instruction = self._recent[-1][1], _RAISE

    def step(self, time: float, orientations: Floats) -> AngleSample | None:
        """Return the angles for the sensors' frames (sensors, 3, 3), or None until zeroed."""
        if self._recent and not 0 <= time - self._recent[-1][0] < _LONGEST_STEP:
            self._recent.clear()
            self._restart()
        self._recent.append((time, orientations))
        while len(self._recent) > 1 and time - self._recent[1][0] >= _STILL_SECONDS:
            self._recent.popleft()
        if self._hanging is None:
            return None
        turns = orientations @ self._hanging.swapaxes(1, 2)
        if self._trunk is None:
            self._find_heading(turns @ arm.ALONG_SEGMENT)
            return None
        return self._sample(time, self._trunk.swapaxes(1, 2) @ turns @ self._trunk)

    def _is_still(self) -> bool:
        frames = np.array([orientations for _, orientations in self._recent])
        traces = np.sum(frames * frames[-1], axis=(2, 3))
        return bool(traces.min() >= 1 + 2 * math.cos(_STILL_ANGLE))

    def _find_heading(self, directions: Floats) -> None:
        """Take the way that each segment points in its sensor's room as forward, if it is held."""
        slopes = np.arcsin(np.clip(directions[:, 2], -1.0, 1.0))
        held = self._recent[-1][0] - self._recent[0][0] >= _STILL_SECONDS
        if abs(slopes[0]) > _LEVEL or not held or not self._is_still():
            return
        if np.ptp(slopes) > _STRAIGHT_ELBOW:
            self.instruction = f"The elbow is bent. {_RAISE}"
            return
        headings = np.arctan2(directions[:, 1], directions[:, 0])
        self._trunk = arm.rotations_about(_UP, headings) @ self._mirror
        self.instruction = ""

    def _sample(self, time: float, segments: Floats) -> AngleSample:
        last = self._last
        dt = time - last.time if last else 0.0
        angles = self._angles(segments, dt)
        velocities = np.zeros_like(angles)
        if last:
            surprise = angles - last.angles - last.velocities * dt
            velocities = last.velocities + surprise / (dt + _VELOCITY_SMOOTHING)
        self._last = AngleSample(time, angles, velocities, np.ones_like(angles))
        return self._last

    def _angles(self, segments: Floats, dt: float) -> Floats:
        directions = segments @ arm.ALONG_SEGMENT
        x, y, z = map(tuple, segments[0].T.tolist())
        # The upper arm's X is where a forearm bent at a right angle would point. So the shoulder's
        # rotation comes from its own sensor, and is known with a straight elbow too.
        solve(tuple(directions[0].tolist()), x, (x, y, z), dt, self._approach, self._solution)
        # The angle between the segments does not suffer when the straps slip around the arm.
        elbow = np.arccos(np.clip(directions[1:] @ directions[0], -1.0, 1.0))
        return np.concatenate([self._solution[:_SHOULDER_JOINTS], elbow])

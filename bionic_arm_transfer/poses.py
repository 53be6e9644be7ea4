"""From a capture system's poses to marker frames, the same way live and from bags."""

import math
from array import array
from collections.abc import Iterator, Mapping

import numpy as np

from .bodies import BodyTracker
from .errors import InputError
from .frames import Pose, PoseFrame, assemble
from .names import ELBOW, HIP, METRES_PER_UNIT, ROLES, SHOULDER, WRIST
from .samples import Floats, Floats32, MarkerTrack, Progress, ignore_progress, to_z_up
from .screening import PoseScreen, likely_unit
from .settings.mocap_source import SEGMENTS, BodySettings

_NOT_SEEN = (math.nan,) * 7
_REPORTS_A_CHUNK = 10_000


class PoseConverter:
    """Turns frames of markers' or rigid bodies' poses into markers in metres, Z up.

    Attributes:
        slots: The role or segment that each slot of a frame stands for.
        screen: Knows which slots are hidden, and why.
        bodies: Places the markers on the rigid bodies, if those are used.
        fault: What is wrong with the unit, or "".
    """

    def __init__(self, unit: str, up: str, bodies: BodySettings | None = None) -> None:
        self.bodies = BodyTracker(bodies) if bodies else None
        self.slots: tuple[str, ...] = SEGMENTS if bodies else ROLES
        self.screen = PoseScreen(len(self.slots), unit, fixed=None if bodies else HIP)
        self.fault = ""
        self._unit = self._unit_seen = unit
        self._down_the_arm = (0, 1, 2) if bodies else (SHOULDER, ELBOW, WRIST)
        self._axes = [int(axis) for axis in to_z_up(np.arange(3.0), up)]
        self._metres = METRES_PER_UNIT[unit]

    def step(self, frame: PoseFrame) -> Floats32 | None:
        """Return a point for each role, NaN where hidden, or nothing if the unit is wrong."""
        self._check_unit(frame.poses)
        if self.fault:
            return None
        seen = self.screen.step(frame)
        (x, y, z), metres = self._axes, self._metres
        if self.bodies:
            poses = np.array([seen.get(slot, _NOT_SEEN) for slot in range(len(SEGMENTS))])
            poses = poses[:, [x, y, z, 3 + x, 3 + y, 3 + z, 6]]
            poses[:, :3] *= metres
            return self.bodies.step(frame.time, poses).astype(np.float32)
        # For nine points, plain Python is faster than NumPy.
        values = [math.nan] * (3 * len(ROLES))
        for slot, pose in seen.items():
            values[3 * slot : 3 * slot + 3] = metres * pose[x], metres * pose[y], metres * pose[z]
        return np.ndarray((len(ROLES), 3), np.float32, array("f", values))

    def _check_unit(self, poses: dict[int, Pose]) -> None:
        upper, middle, lower = (poses.get(slot, _NOT_SEEN) for slot in self._down_the_arm)
        unit = likely_unit(upper, middle, lower)
        if unit is None or unit == self._unit_seen:
            return
        self._unit_seen, self.fault = unit, ""
        if unit != self._unit:
            span = math.dist(upper[:3], middle[:3]) + math.dist(middle[:3], lower[:3])
            self.fault = (
                f"Read in {self._unit}, the arm is {span * METRES_PER_UNIT[self._unit]:.4g} m "
                f"long. The positions seem to be in {unit}: set 'unit: {unit}'."
            )


def assemble_track(
    streams: Mapping[str, tuple[Floats, Floats]],
    unit: str,
    up: str,
    bodies: BodySettings | None = None,
    progress: Progress = ignore_progress,
) -> MarkerTrack:
    """Return the markers that the live node would have made of recorded pose streams.

    Args:
        streams: Stamps (n,) and poses (n, 7) by role or, with ``bodies``, by segment.
        unit: The unit of the positions.
        up: The capture system's up axis.
        bodies: How the rigid bodies sit on the arm, if the streams are those of bodies.
        progress: Told the fraction done.

    Raises:
        InputError: The unit is wrong, or the bodies cannot be fitted to the arm.
    """
    converter = PoseConverter(unit, up, bodies)
    stamps = np.concatenate([times for times, _ in streams.values()])
    poses = np.concatenate([rows for _, rows in streams.values()])
    slots = np.repeat(
        [converter.slots.index(name) for name in streams],
        [len(times) for times, _ in streams.values()],
    )
    order = np.argsort(stamps, kind="stable")

    def reports() -> Iterator[tuple[int, float, Pose]]:
        for start in range(0, len(order), _REPORTS_A_CHUNK):
            rows = order[start : start + _REPORTS_A_CHUNK]
            yield from zip(*(part[rows].tolist() for part in (slots, stamps, poses)), strict=True)
            progress((start + len(rows)) / len(order))

    times, values = array("d"), bytearray()
    for frame in assemble(reports(), len(converter.slots)):
        points = converter.step(frame)
        if points is not None:
            times.append(frame.time)
            values += points.data
    if converter.fault:
        raise InputError(converter.fault)
    if converter.bodies and not converter.bodies.fit:
        raise InputError(
            "The recording does not show how the rigid bodies sit on the arm. Give a saved fit, "
            f"or record the fitting too. {converter.bodies.fault}"
        )
    return MarkerTrack(
        np.array(times), np.frombuffer(values, np.float32).reshape(-1, len(ROLES), 3)
    )

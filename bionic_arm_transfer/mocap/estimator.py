"""Filtered markers to joint angles, a frame at a time."""

import math

import numpy as np

from ..kernel import kernel
from ..names import ELBOW, JOINTS, PALM1, ROLES, SHOULDER, WRIST
from ..samples import AngleSample, AngleTrack, Floats, Floats32, MarkerFrame, MarkerTrack
from ..settings.angles import AnglesSettings
from .body import Body, new_body, palm_axes
from .calibration import Calibration, mirror
from .geometry import new_approach, solve
from .kalman import MEASURED
from .model import MocapModel
from .trunk import Trunk, follow_trunk, new_trunk
from .vectors import axes_of, between, compose, row, set_row, to_local, unit


def load_model(settings: AnglesSettings) -> MocapModel | None:
    """Return the model that the settings name, or None if their method needs none."""
    return None


class AngleEstimator:
    """Turns filtered markers into angles, velocities and qualities."""

    status = "following the markers"

    def __init__(
        self, calibration: Calibration, settings: AnglesSettings, model: MocapModel | None
    ) -> None:
        self.points = np.full((len(ROLES), 3), np.nan)
        memory = np.full((3, len(JOINTS)), np.nan)
        parts = new_body(calibration), new_trunk(calibration), new_approach(), memory, self.points
        self._parts = (mirror(calibration.side), *parts)

    def step(self, frame: MarkerFrame) -> AngleSample:
        """Estimate one frame."""
        track = self.run(MarkerTrack(np.array([frame.time], float), frame.points[None].copy()))
        return AngleSample(frame.time, track.angles[0], track.velocities[0], track.quality[0])

    def run(self, track: MarkerTrack) -> AngleTrack:
        """Estimate the next frames as ``step`` would."""
        out = np.empty((3, len(track.times), len(JOINTS)))
        _run(*self._parts, track.times, track.points, out)
        return AngleTrack(track.times, *out)


@kernel
def _run(
    flip: float,
    body: Body,
    trunk: Trunk,
    approach: Floats,
    memory: Floats,
    points: Floats,
    times: Floats,
    frames: Floats32,
    out: Floats,
) -> None:
    angles, velocities, clock, local = memory[0], memory[1], memory[2], points.copy()
    for frame in range(len(times)):
        dt, clock[0] = times[frame] - clock[0], times[frame]
        dt = dt if dt > 0 else 0.0
        quality = 1.0
        for role in range(len(points)):
            x, y, z = row(frames[frame], body.marker[role])
            set_row(points, role, (x, y, z))
            set_row(local, role, (x, y * flip, z))
            if SHOULDER <= role < PALM1 + 3 and not frames[frame, body.marker[role], MEASURED]:
                quality = 0.25
        follow_trunk(trunk, local, dt)
        for role in range(len(points)):
            set_row(local, role, to_local(axes_of(trunk.axes), row(local, role)))
        before = angles.copy()
        upper_arm, forearm = between(local, SHOULDER, ELBOW), between(local, ELBOW, WRIST)
        hand = compose(palm_axes(local), axes_of(body.hand))
        solve(unit(upper_arm), unit(forearm), hand, dt, approach, angles)
        for joint in range(len(angles)):
            change = (angles[joint] - before[joint] - velocities[joint] * dt) / (dt + 0.01)
            velocities[joint] = 0.0 if math.isnan(change) else velocities[joint] + change
            out[0, frame, joint], out[1, frame, joint] = angles[joint], velocities[joint]
            out[2, frame, joint] = 0.0 if math.isnan(angles[joint]) else quality

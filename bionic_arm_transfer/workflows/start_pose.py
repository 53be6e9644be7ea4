"""Where a robot must be to follow a recording from its first frame."""

import numpy as np

from ..control.retarget import Retargeter
from ..control.urdf import load_robot
from ..mocap.calibration import Calibration
from ..samples import MarkerTrack
from .angles import MocapJob

_FRAMES_SEARCHED = 500


def start_pose(
    job: MocapJob, track: MarkerTrack, calibration: Calibration, skip: float
) -> tuple[float, ...]:
    """Return the robot's joints at the first trusted pose after ``skip`` seconds, if any."""
    first = int(np.searchsorted(track.times, track.times[0] + skip))
    opening = slice(first, first + _FRAMES_SEARCHED)
    angles = job.estimate(MarkerTrack(track.times[opening], track.points[opening]), calibration)
    trusted = angles.angles[angles.trusted]
    if not len(trusted):
        return ()
    bridge = job.config.bridge
    retargeter = Retargeter(load_robot(bridge.robot), bridge.retargeting)
    return tuple(retargeter.solve(trusted[0], np.zeros_like(trusted[0]))[0].tolist())

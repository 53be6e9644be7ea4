"""A whole recording from markers to angles, by the same stages that run live."""

import numpy as np

from ..names import JOINTS
from ..samples import AngleTrack, MarkerTrack, Progress, ignore_progress
from ..settings.angles import AnglesSettings
from ..settings.marker_filter import MarkerFilterSettings
from .calibration import Calibration, arm_frames
from .estimator import AngleEstimator
from .kalman import MarkerFilter
from .model import MocapModel

_CHUNK = 20_000
# The smoother forgets within a second, so this many frames to either side stand for all the rest.
_MARGIN = 2_000


def estimate_angles(
    track: MarkerTrack,
    calibration: Calibration,
    filter_settings: MarkerFilterSettings,
    angle_settings: AnglesSettings,
    model: MocapModel | None,
    smooth: bool = False,
    progress: Progress = ignore_progress,
) -> AngleTrack:
    """Return a row of angles for each frame: as live, or with ``smooth`` after RTS smoothing.

    Raises:
        InputError: The arm's markers are never seen, or the unit is wrong.
    """
    arm_frames(track, calibration.side)
    count = len(track.times)
    marker_filter = MarkerFilter(filter_settings)
    estimator = AngleEstimator(calibration, angle_settings, model)
    columns = np.empty((3, count, len(JOINTS)))
    for start in range(0, count, _CHUNK):
        stop = min(start + _CHUNK, count)
        if smooth:
            first = max(start - _MARGIN, 0)
            wide = _cut(track, first, stop + _MARGIN)
            filtered = _cut(
                MarkerFilter(filter_settings).run(wide, smooth), start - first, stop - first
            )
        else:
            filtered = marker_filter.run(_cut(track, start, stop))
        columns[:, start:stop] = estimator.run(filtered)[1:]
        progress(stop / count)
    return AngleTrack(track.times, *columns)


def _cut(track: MarkerTrack, start: int, stop: int) -> MarkerTrack:
    return MarkerTrack(track.times[start:stop], track.points[start:stop])

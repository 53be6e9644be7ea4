"""The Kalman filter on each marker (the paper's equations 1 to 3) and its RTS smoother (4, 5).

A marker moves at constant velocity, disturbed by white acceleration. Its three axes have the same
noise and are seen together, so they share one 2 x 2 covariance.
"""

import math
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path
from typing import NamedTuple

import numpy as np

from ..kernel import bare_kernel, entry_point
from ..names import ROLES
from ..samples import FILTERED_FIELDS, Floats, Floats32, MarkerFrame, MarkerTrack
from ..settings.marker_filter import MarkerFilterSettings
from ..vectors import Vector

VELOCITY, MEASURED = FILTERED_FIELDS.index("vx"), FILTERED_FIELDS.index("measured")
START_SPEED = 3.0  # m/s, the standard deviation of a new marker's unknown velocity

_MARKERS = len(ROLES)
_NONE = -1
_NO_ROWS = np.empty((0, _MARKERS, 3))
_PP, _PV, _VV = range(3)  # A covariance: of position, of both, and of velocity.
_LONGEST_FRAME = 0.05  # s
_LEAP = 8.0  # Outlier distances; a marker accepted so far from its expected place is put there.
_ROOM = 1e6  # m; beyond it a number is a sentinel, not a position
_STAMP_SLACK = 5e-4  # s, so that the rounding of stamps cannot decide a marker's last frame
# What a real marker may do unforeseen: accelerate (m/s2), and change a share of its velocity.
_ACCELERATION, _SWERVE = 60.0, 0.6


class _Tuning(NamedTuple):
    noise_pp: float  # The process noise over one second.
    noise_pv: float
    noise_vv: float
    variance: float
    max_coast: float
    outlier_distance: float


class _State(NamedTuple):
    time: Floats  # (1,)
    motion: Floats  # (markers, 6): position and velocity, NaN for a marker that is not followed
    covariance: Floats  # (markers, 3)
    unseen: Floats  # Seconds since each marker was measured.
    surprise: Floats  # How far each was then from where it was expected.
    credit: Floats  # Seconds for which a marker has had its own name, less those with another's.
    source: np.ndarray  # The row of this frame that measures each marker.


@cache
def _white_noise_model() -> Callable[[int, float, float], Floats]:
    """Return filterpy's, from its own file: the whole package costs 0.4 s and 45 MB to import."""
    package = find_spec("filterpy")
    assert package and package.origin
    module = Path(package.origin).with_name("common") / "discretization.py"
    return run_path(str(module))["Q_continuous_white_noise"]


class MarkerFilter:
    """Smooths markers, coasts through short gaps, drops outliers and undoes swapped names.

    No marker stays locked out: one that has been refused for ``max_coast`` starts afresh where
    it is reported, and a swap is undone only for as long as the names had been right before.
    """

    def __init__(self, settings: MarkerFilterSettings) -> None:
        (pp, pv), (_, vv) = _white_noise_model()(2, 1.0, settings.process_noise).tolist()
        self._tuning = _Tuning(
            pp, pv, vv, settings.measurement_noise**2, settings.max_coast, settings.outlier_distance
        )
        self._state = _State(
            time=np.full(1, np.nan),
            motion=np.full((_MARKERS, 6), np.nan),
            covariance=np.zeros((_MARKERS, 3)),
            unseen=np.zeros(_MARKERS),
            surprise=np.zeros(_MARKERS),
            credit=np.zeros(_MARKERS),
            source=np.zeros(_MARKERS, np.int64),
        )
        frames = np.empty((0, _MARKERS, len(FILTERED_FIELDS)), np.float32)
        self._run = entry_point(
            _run, self._tuning, self._state, np.empty(0), frames, frames, _NO_ROWS
        )

    def step(self, frame: MarkerFrame) -> MarkerFrame:
        """Filter one frame; the result has the columns ``FILTERED_FIELDS``."""
        points = kernel_points(frame.points[None], 1, 3)
        filtered = np.empty((1, _MARKERS, len(FILTERED_FIELDS)), np.float32)
        self._run(
            self._tuning, self._state, np.array([frame.time], float), points, filtered, _NO_ROWS
        )
        return MarkerFrame(frame.time, filtered[0])

    def run(self, track: MarkerTrack, smooth: bool = False) -> MarkerTrack:
        """Filter the next frames as ``step`` would; with ``smooth``, then smooth them backwards."""
        times = np.require(track.times, float, ["C", "W"])
        points = kernel_points(track.points, len(times), 3)
        filtered = np.empty((len(times), _MARKERS, len(FILTERED_FIELDS)), np.float32)
        covariances = np.empty((len(times) if smooth else 0, _MARKERS, 3))
        self._run(self._tuning, self._state, times, points, filtered, covariances)
        if smooth:
            _smooth(self._tuning, times, filtered, covariances)
        return MarkerTrack(times, filtered)


def kernel_points(points: Floats32, frames: int, columns: int) -> Floats32:
    """Return markers (frames, roles, at least ``columns``) in the one form that kernels take."""
    if points.shape[:-1] != (frames, _MARKERS) or points.shape[-1] < columns:
        raise ValueError(
            f"expected markers of shape {frames, _MARKERS, columns}, got {points.shape}"
        )
    flags = points.flags
    if points.dtype == np.float32 and flags.c_contiguous and flags.writeable:
        return points
    return np.array(points, np.float32, order="C")


@bare_kernel
def _spread(tuning: _Tuning, pp: float, pv: float, vv: float, dt: float) -> Vector:
    """Return F P F' + Q."""
    return (
        pp + dt * (2 * pv + dt * (vv + dt * tuning.noise_pp)),
        pv + dt * (vv + dt * tuning.noise_pv),
        vv + dt * tuning.noise_vv,
    )


@bare_kernel
def _predict(tuning: _Tuning, state: _State, dt: float) -> None:
    motion, covariance = state.motion, state.covariance
    # A marker that has coasted to the limit may still be measured in the frame after it.
    longest = tuning.max_coast + _STAMP_SLACK + min(dt, _LONGEST_FRAME)
    for marker in range(_MARKERS):
        state.unseen[marker] += dt
        if not (dt >= 0 and state.unseen[marker] <= longest):
            motion[marker, 0] = np.nan
        for axis in range(3):
            motion[marker, axis] += dt * motion[marker, VELOCITY + axis]
        covariance[marker, _PP], covariance[marker, _PV], covariance[marker, _VV] = _spread(
            tuning, covariance[marker, _PP], covariance[marker, _PV], covariance[marker, _VV], dt
        )


@bare_kernel
def _distance(motion: Floats, marker: int, points: Floats32, source: int) -> float:
    """Return how far a reported point is from where a marker is expected; NaN without either."""
    squared = 0.0
    for axis in range(3):
        squared += (points[source, axis] - motion[marker, axis]) ** 2
    return math.sqrt(squared)


@bare_kernel
def _reach(tuning: _Tuning, state: _State, marker: int) -> float:
    """Return how far from its expected place a marker can really be."""
    squared_speed, unseen = 0.0, state.unseen[marker]
    for axis in range(3):
        squared_speed += state.motion[marker, VELOCITY + axis] ** 2
    unforeseen = unseen * (_SWERVE * math.sqrt(squared_speed) + _ACCELERATION * unseen / 2)
    # After a surprise the velocity is suspect: that measurement may have been the wrong one.
    doubt = 3 * (math.sqrt(state.covariance[marker, _PP]) + state.surprise[marker])
    return tuning.outlier_distance + unforeseen + doubt


@bare_kernel
def _assign(tuning: _Tuning, state: _State, points: Floats32) -> None:
    """Find the reported point of each marker: its own, a swapped one, or none."""
    motion, source = state.motion, state.source
    for marker in range(_MARKERS):
        size = abs(points[marker, 0]) + abs(points[marker, 1]) + abs(points[marker, 2])
        too_far = _distance(motion, marker, points, marker) > _reach(tuning, state, marker)
        source[marker] = marker if size < _ROOM and not too_far else _NONE
    for name in range(_MARKERS):
        own = _distance(motion, name, points, name)
        if own <= tuning.outlier_distance or math.isnan(points[name, 0]):
            continue
        for marker in range(_MARKERS):
            distance = _distance(motion, marker, points, name)
            if (
                distance < _reach(tuning, state, marker)
                and not own < 3 * distance
                and not _distance(motion, marker, points, marker) < 3 * distance
                and state.credit[marker] > 0
                and marker != name
            ):
                source[marker] = name
                if source[name] == name:
                    source[name] = _NONE
                break


@bare_kernel
def _update(tuning: _Tuning, state: _State, marker: int, points: Floats32, dt: float) -> None:
    motion, covariance, source = state.motion, state.covariance, state.source[marker]
    state.unseen[marker] = 0.0
    state.credit[marker] += dt if source == marker else -dt
    state.surprise[marker] = _distance(motion, marker, points, source)
    if math.isnan(motion[marker, 0]):
        state.surprise[marker] = state.credit[marker] = 0.0
        for column in range(MEASURED):
            motion[marker, column] = 0.0 if column >= VELOCITY else points[source, column]
        pp, pv, vv = tuning.variance, 0.0, START_SPEED**2
    elif state.surprise[marker] > _LEAP * tuning.outlier_distance:
        # Filtering a leap would ring through places where the marker never was.
        for axis in range(3):
            motion[marker, axis] = points[source, axis]
        pp, pv, vv = tuning.variance, 0.0, START_SPEED**2
    else:
        pp, pv, vv = covariance[marker, _PP], covariance[marker, _PV], covariance[marker, _VV]
        gain, velocity_gain = pp / (pp + tuning.variance), pv / (pp + tuning.variance)
        for axis in range(3):
            innovation = points[source, axis] - motion[marker, axis]
            motion[marker, axis] += gain * innovation
            motion[marker, VELOCITY + axis] += velocity_gain * innovation
        pp, pv, vv = (1 - gain) * pp, (1 - gain) * pv, vv - velocity_gain * pv
    covariance[marker, _PP], covariance[marker, _PV], covariance[marker, _VV] = pp, pv, vv


@bare_kernel
def _step(tuning: _Tuning, state: _State, time: float, points: Floats32, out: Floats32) -> None:
    dt, state.time[0] = time - state.time[0], time
    _predict(tuning, state, dt)
    _assign(tuning, state, points)
    motion = state.motion
    for marker in range(_MARKERS):
        measured = state.source[marker] != _NONE
        if measured:
            _update(tuning, state, marker, points, dt)
        elif state.unseen[marker] > tuning.max_coast + _STAMP_SLACK:
            motion[marker, 0] = np.nan
        for column in range(MEASURED):
            out[marker, column] = (
                np.nan if math.isnan(motion[marker, 0]) else motion[marker, column]
            )
        out[marker, MEASURED] = measured


@bare_kernel
def _run(
    tuning: _Tuning,
    state: _State,
    times: Floats,
    points: Floats32,
    out: Floats32,
    covariances: Floats,
) -> None:
    for frame in range(len(times)):
        _step(tuning, state, times[frame], points[frame], out[frame])
        if frame < len(covariances):
            for marker in range(_MARKERS):
                for entry in range(3):
                    covariances[frame, marker, entry] = state.covariance[marker, entry]


@bare_kernel
def _smooth(tuning: _Tuning, times: Floats, track: Floats32, covariances: Floats) -> None:
    """Run the Rauch-Tung-Striebel recursion in place, never across a marker's fresh start."""
    for frame in range(len(times) - 2, -1, -1):
        dt, now, after = times[frame + 1] - times[frame], track[frame], track[frame + 1]
        for marker in range(_MARKERS):
            fresh = covariances[frame + 1, marker, _PV] == 0.0
            if fresh or math.isnan(now[marker, 0] + after[marker, 0]):
                continue
            pp, pv, vv = covariances[frame, marker]
            next_pp, next_pv, next_vv = _spread(tuning, pp, pv, vv, dt)
            determinant = next_pp * next_vv - next_pv**2
            for axis in range(3):
                position, velocity = now[marker, axis], now[marker, VELOCITY + axis]
                moved = after[marker, axis] - position - dt * velocity
                sped = after[marker, VELOCITY + axis] - velocity
                # P F' inverse(F P F' + Q) times the surprise, from right to left.
                first = (next_vv * moved - next_pv * sped) / determinant
                second = (next_pp * sped - next_pv * moved) / determinant + dt * first
                now[marker, axis] += pp * first + pv * second
                now[marker, VELOCITY + axis] += pv * first + vv * second

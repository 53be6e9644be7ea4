"""The cost of one frame in the marker filter, beside filterpy, and in the angle estimator."""

from collections.abc import Callable, Iterator
from itertools import cycle

import numpy as np

from bionic_arm_transfer.evaluation.gaps import hide, roles_named
from bionic_arm_transfer.mocap.calibration import calibrate
from bionic_arm_transfer.mocap.estimator import AngleEstimator, load_model
from bionic_arm_transfer.mocap.kalman import MarkerFilter
from bionic_arm_transfer.names import STERNUM
from bionic_arm_transfer.samples import MarkerFrame, MarkerTrack
from bionic_arm_transfer.settings.angles import AnglesSettings
from bionic_arm_transfer.settings.marker_filter import MarkerFilterSettings
from bionic_arm_transfer.simulation.person import Person

from .harness import Figure, peer, side_by_side

FILTER = MarkerFilterSettings()


def measure() -> Iterator[Figure]:
    """Yield the times per frame, through ``step`` as the nodes call it."""
    person = Person.random(0)
    track = person.markers(*person.perform("drink_water"))
    times = side_by_side(
        {
            "ours, 9 markers": _stepping(MarkerFilter(FILTER).step, track),
            "filterpy, a filter for each of 7 markers": _stepping(_filterpy(STERNUM), track),
            "filterpy, one filter for all 7": _stepping(_filterpy(1), track),
        }
    )
    ours, *peers = times.values()
    yield from (Figure(f"Kalman step: {name}", 1e6 * time, "us") for name, time in times.items())
    yield Figure("Kalman step: faster than the better filterpy", min(peers) / ours, "x", at_least=5)

    calibration, settings = calibrate(person.calibration_track(), "right"), AnglesSettings()
    model = load_model(settings)
    for hidden in ([], ["Elbow"], ["palm"]):
        filtered = MarkerFilter(FILTER).run(hide(track, roles_named(hidden), 0.9, period=1)[0])
        estimator = AngleEstimator(calibration, settings, model)
        step, run = side_by_side(
            {
                "step": _stepping(estimator.step, filtered),
                "run": lambda estimator=estimator, filtered=filtered: estimator.run(filtered),
            }
        ).values()
        case = f"{hidden[0]} hidden 90 % of the time" if hidden else "all markers seen"
        yield Figure(f"fused, {case}: live", 1e6 * step, "us")
        yield Figure(f"fused, {case}: in a file", 1e6 * run / len(track.times), "us")


def _stepping(step: Callable[[MarkerFrame], object], track: MarkerTrack) -> Callable[[], object]:
    frames = cycle([MarkerFrame(*frame) for frame in zip(*track, strict=True)])
    return lambda: step(next(frames))


def _filterpy(count: int) -> Callable[[MarkerFrame], None]:
    """Return a step of the same model on seven markers, shared among ``count`` filters."""
    common, size = peer("filterpy.common"), 3 * STERNUM // count
    filters = [common.kinematic_kf(dim=size, order=1, dt=0.01, dim_z=size) for _ in range(count)]
    for each in filters:
        each.Q = common.Q_continuous_white_noise(2, 0.01, FILTER.process_noise, block_size=size)
        each.H = np.eye(2 * size)[::2]
        each.R = np.eye(size) * FILTER.measurement_noise**2

    def step(frame: MarkerFrame) -> None:
        for each, seen in zip(filters, frame.points[:STERNUM].reshape(count, -1), strict=True):
            each.predict()
            each.update(seen)

    return step

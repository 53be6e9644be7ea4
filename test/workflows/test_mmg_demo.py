import numpy as np
import pytest

from bionic_arm_transfer.mmg.estimator import DEMO_MODEL, estimate
from bionic_arm_transfer.mmg.model import MmgModel
from bionic_arm_transfer.samples import Signals
from bionic_arm_transfer.simulation.accelerometers import CHANNELS, DEMO_PLACEMENT, Accelerometers
from bionic_arm_transfer.simulation.vrpn_person import Performance
from bionic_arm_transfer.workflows.mmg_demo import labelled


def follow(action, seconds, placement=DEMO_PLACEMENT):
    """Return the demo model's track of the served person, and its errors in degrees."""
    performance = Performance(0, 1000, action, exercises=True)
    angles = np.array([performance.step() for _ in range(1000 * seconds)])
    readings = Accelerometers(0, 0, placement_seed=placement).step(angles)
    signals = Signals(np.arange(len(angles)) / 1000, readings, CHANNELS)
    track = estimate(MmgModel.load(DEMO_MODEL), signals)
    truth = labelled(signals, angles).values[np.searchsorted(signals.times, track.times)]
    return track, np.degrees(track.angles - truth)


@pytest.mark.parametrize(("action", "seconds"), [("all", 36), ("calibration", 3)])
def test_the_shipped_model_follows_the_demos_person(action, seconds):
    track, errors = follow(action, seconds)
    assert track.trusted[track.times > 0.55].all()
    assert (np.sqrt((errors[track.trusted] ** 2).mean(axis=0)) < [2, 2, 6]).all()


def test_it_does_not_trust_sensors_that_were_put_on_differently():
    assert follow("rest", 3, placement=1)[0].trusted.mean() < 0.05

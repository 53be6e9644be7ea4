import numpy as np
import pytest

from bionic_arm_transfer.arm import CALIBRATION_POSE
from bionic_arm_transfer.mocap.calibration import calibrate
from bionic_arm_transfer.mocap.estimator import load_model
from bionic_arm_transfer.mocap.pipeline import estimate_angles
from bionic_arm_transfer.samples import MarkerTrack
from bionic_arm_transfer.settings.angles import AnglesSettings
from bionic_arm_transfer.settings.marker_filter import MarkerFilterSettings
from bionic_arm_transfer.simulation.person import REST_POSE, Person
from bionic_arm_transfer.simulation.vrpn_person import Cameras, Performance


def test_the_person_never_jumps_however_the_action_is_changed():
    performance, angles = Performance(0, 100, "all"), []
    changes = {5000: "calibration", 5050: "elbow_curl", 5060: "rest", 5500: "calibration"}
    for frame in range(6000):
        if frame in changes:
            performance.change(changes[frame])
        angles.append(performance.step())
    assert np.ptp(angles[:5000], axis=0).min() > 0.3
    assert np.abs(np.diff(angles, axis=0)).max() * 100 < 5.0
    assert np.abs(np.diff(angles, 2, axis=0)).max() * 100**2 < 40.0
    np.testing.assert_allclose(angles[-1], CALIBRATION_POSE)


def test_gaps_are_brief_and_hide_one_marker_at_a_time():
    cameras = Cameras(0, "right")
    frames = [list(cameras.see(n / 50, REST_POSE, (), True).values()) for n in range(2000)]
    hidden = (np.array(frames)[..., 0] > 100).sum(axis=1)
    assert hidden.max() == 1
    assert np.convolve(hidden, np.ones(50)).max() <= 11


@pytest.mark.parametrize("exercises", [False, True])
def test_the_fused_estimator_rides_out_every_gap(exercises):
    performance, cameras = Performance(0, 100, "all", exercises), Cameras(0, "right")
    times = np.arange(4500) / 100
    points = np.array([[*cameras.see(t, performance.step(), (), True).values()] for t in times])
    points[points > 100] = np.nan
    calibration = calibrate(Person.random(0).calibration_track(), "right")
    track, settings = MarkerTrack(times, points.astype(np.float32)), AnglesSettings()
    model = load_model(settings)
    angles = estimate_angles(track, calibration, MarkerFilterSettings(), settings, model)
    assert np.isnan(points).any(axis=(1, 2)).sum() > 50
    assert angles.trusted[50:].all()

import numpy as np

from bionic_arm_transfer.arm import CALIBRATION_POSE
from bionic_arm_transfer.simulation.person import REST_POSE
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

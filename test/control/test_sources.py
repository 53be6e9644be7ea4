"""Following mocap, MMG, or one after the other."""

import numpy as np
import pytest

from benchmarks.bridge_rig import STILL, Rig
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.settings.bridge import BridgeSettings

POSE = np.array([0.5, 0.2, 0.1, 0.7, 0.3, 0.2, 0.1])
ESTIMATED = [3, 0]


def rig_for(source):
    return Rig(BridgeSettings(source=source, simulated=True, auto_engage=True, speed=1.0), POSE)


def stream(rig, seconds, mocap=None, mmg=None):
    """Stream mocap at 100 Hz, and an MMG that estimates two joints at 50 Hz."""
    for frame in range(round(seconds / 0.01)):
        rig.wait(0.01)
        rig.measure()
        if mocap is not None:
            rig.feed(mocap)
        if mmg is not None and frame % 2:
            rig.feed(mmg[ESTIMATED], source="mmg", joints=("elbow_flexion", "shoulder_flexion"))


def test_joints_that_mmg_does_not_estimate_hold_still_and_mocap_is_ignored():
    rig, expected = rig_for("mmg"), POSE.copy()
    expected[ESTIMATED] += 0.2
    stream(rig, 2.0, mocap=STILL, mmg=POSE + 0.2)
    assert rig.positions == pytest.approx(expected, abs=1e-4)
    with pytest.raises(InputError, match="Disengage"):
        rig.bridge.choose("mocap", rig.now)


def test_it_falls_back_and_returns_without_a_jump():
    rig, near = rig_for("fallback"), POSE + np.radians(9)
    stream(rig, 0.5, POSE, near)
    stream(rig, 1.5, None, near)
    assert "Following mmg" in rig.state
    assert rig.positions[ESTIMATED] == pytest.approx(near[ESTIMATED], abs=1e-3)
    assert rig.positions[1] == pytest.approx(POSE[1])
    stream(rig, 3.0, POSE - 0.2, near)
    assert "Following mocap" in rig.state
    assert rig.positions == pytest.approx(POSE - 0.2, abs=1e-3)
    assert max(np.abs(sent.start[1]).max() for sent in rig.sent) < 0.25


@pytest.mark.parametrize(
    ("source", "before", "last", "after"),
    [
        ("mocap", POSE, POSE, POSE),
        ("fallback", POSE + np.radians(11), POSE + np.radians(11), POSE),
        ("fallback", POSE + np.radians(11), POSE, POSE),
        ("fallback", None, POSE, POSE),
        ("fallback", POSE, POSE, POSE + 0.5),
        ("fallback", POSE, POSE, None),
    ],
    ids=["not chosen", "disagrees", "only just agrees", "only just came", "jumps", "lost too"],
)
def test_it_stops_if_mmg_cannot_be_relied_on(source, before, last, after):
    rig = rig_for(source)
    stream(rig, 0.4, POSE, POSE)
    stream(rig, 0.4, POSE, before)
    stream(rig, 0.1, POSE, last)
    assert rig.bridge.following
    stream(rig, 0.12, None, after)
    assert not rig.bridge.following


def test_a_fault_in_the_idle_source_leaves_the_arm_running():
    rig = rig_for("fallback")
    stream(rig, 0.3, POSE, POSE)
    rig.feed(POSE, source="mmg", late=5.0)
    stream(rig, 0.3, POSE, POSE * np.nan)
    assert rig.state == "following: Following mocap."

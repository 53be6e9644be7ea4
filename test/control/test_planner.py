"""The motion, as the controller interpolates it."""

import numpy as np
import pytest

from benchmarks.bridge_rig import STAMP_OFFSET, STILL, Rig, audit
from benchmarks.bridge_safety import arms, episode
from bionic_arm_transfer.control.urdf import load_robot
from bionic_arm_transfer.settings.base import changed
from bionic_arm_transfer.settings.bridge import BridgeSettings

FULL = BridgeSettings(simulated=True, auto_engage=True, speed=1.0)
RADII = {"collision.radii": {"upper_arm": 0.045, "forearm": 0.04, "hand": 0.03}}
FLEXION = np.eye(7)[0]
SHOULDER = load_robot(FULL.robot).points(STILL)[0]
WALL = {"center": SHOULDER + np.array([0.9, 0.0, 0.0]), "size": [1.0, 4.0, 4.0]}


def following(changes=None, start=STILL):
    rig = Rig(changed(FULL, {**RADII, **(changes or {})}), start)
    rig.hold(start, 0.05)
    assert rig.state.startswith("following")
    return rig


def assert_safe(worst):
    assert worst.pop("clearance") > 0
    assert max(worst.values()) <= 1, worst


def swing(seconds):
    """Return the angles and velocities of a person who starts from rest at zero."""
    senses = np.array([1, 1, -1, 1, 1, 1, 1])
    return senses * 0.4 * (1 - np.cos(5 * seconds)), senses * 2 * np.sin(5 * seconds)


@pytest.mark.parametrize("seed", range(4))
def test_nothing_that_happens_breaks_a_limit_or_enters_a_keep_out(seed):
    worst, counts = episode(BridgeSettings(), seed, 4000)
    assert_safe(worst)
    assert counts["at full speed"] > 100


def test_the_same_holds_for_other_makers_arms(data):
    for seed, settings in enumerate(arms().values()):
        assert_safe(episode(settings, seed, 1500)[0])


@pytest.mark.parametrize("step", [0.01, 0.3, 2.0])
def test_a_step_is_reached_quickly_without_overshoot(step):
    rig = following()
    rig.hold(step * FLEXION, 0.4 + step / 3)
    assert rig.positions == pytest.approx(step * FLEXION, abs=1e-3)
    assert max(positions[0] for _, positions in rig.reports) < step + 0.003
    assert_safe(audit(rig))


def test_the_ramp_in_keeps_to_reduced_speed_to_its_very_end():
    rig, pose = Rig(FULL), np.array([1.2, 0.4, 0.3, 1.0, 1.5, 0.3, 0.2])
    rig.hold(pose, 1.0)
    assert rig.state.startswith("ramping")
    rig.hold(pose, 6.0)
    assert rig.state.startswith("following")
    path = np.array([positions for _, positions in rig.reports])
    assert 0.45 < np.abs(np.diff(path, axis=0)).max() / 0.01 <= 0.5
    assert (
        0.22 < np.linalg.norm(np.diff(rig.robot.points(path), axis=0), axis=-1).max() / 0.01 <= 0.25
    )


def test_raising_the_speed_does_not_let_a_trailing_arm_dash():
    rig = following({"speed": 0.1})
    rig.hold(FLEXION, 0.3)
    rig.set_speed(1.0)
    rig.hold(FLEXION, 0.5)
    assert rig.state.startswith("ramping")
    assert audit(rig)["velocity"] <= 0.1


def test_a_joint_brakes_before_its_limit_while_the_others_go_on():
    rig = following({"robot.limits.wrist_deviation.range": [-0.5, 0.5]})
    for frame in range(1, 63):
        rig.wait(0.01)
        rig.measure()
        rig.feed(*swing(frame * 0.01))
        assert rig.positions[:4] == pytest.approx(swing(frame * 0.01)[0][:4], abs=0.03)
    assert 0.495 < rig.positions[6] <= 0.5
    assert_safe(audit(rig))


def test_an_arm_just_outside_its_range_only_moves_inwards():
    rig = Rig(changed(FULL, {"robot.limits.shoulder_flexion.range": [-0.5, 0.5]}), 0.55 * FLEXION)
    rig.hold(FLEXION, 1.0)
    assert max(positions[0] for _, positions in rig.reports) <= 0.55
    assert rig.positions[0] <= 0.5


def test_bursts_leave_one_smooth_curve_by_the_stamps():
    rig, rng = following(), np.random.default_rng(0)
    start, rig.reports = rig.now, []
    for frame in range(1, 300):
        held_up = 0.07 if frame % 40 == 0 else rng.uniform(0, 0.003)
        captured = start + frame * 0.01
        rig.wait(max(captured + held_up - rig.now, 1e-4))
        rig.measure()
        rig.feed(*swing(frame * 0.01), late=rig.now - captured)
    assert rig.state.startswith("following")
    assert_safe(audit(rig))
    frames = {round((stamp - STAMP_OFFSET - start) / 0.01, 3): q for stamp, q in rig.reports}
    path = np.array([frames[frame] for frame in range(1, 300)])
    for order, limit in enumerate([5, 40, 2000], start=1):
        assert np.abs(np.diff(path, order, axis=0)).max() / 0.01**order <= limit


@pytest.mark.parametrize("rate", [20, 50, 500])
def test_it_settles_at_any_input_rate(rate):
    rig = following()
    for _ in range(2 * rate):
        rig.wait(1 / rate)
        rig.measure()
        rig.feed(0.2 * FLEXION)
    assert rig.positions == pytest.approx(0.2 * FLEXION, abs=1e-4)


@pytest.mark.parametrize("speed", [0.1, 1.0])
def test_it_stops_short_of_a_wall_and_leaves_freely(speed):
    rig = following({"collision.boxes.wall": WALL, "speed": speed})
    rig.hold(1.2 * FLEXION, 3.0)
    assert "box 'wall'" in rig.bridge.follower.obstacle
    assert 0.009 < audit(rig)["clearance"] < 0.02
    rig.hold(STILL, 0.8 / speed**0.7)
    assert rig.positions == pytest.approx(STILL, abs=1e-3)
    assert not rig.bridge.follower.obstacle


def test_a_thin_wall_is_not_jumped_at_full_speed():
    sheet = {"center": SHOULDER + np.array([0.7, 0.0, -0.1]), "size": [0.5, 4.0, 0.001]}
    rig = following({"collision.boxes.sheet": sheet}, start=-1.5 * FLEXION)
    rig.hold(2.8 * FLEXION, 1.5)
    assert audit(rig)["velocity"] > 0.9 and audit(rig)["clearance"] < 0.02
    assert_safe(audit(rig, samples=33))


def test_an_arm_that_starts_in_a_keep_out_may_only_leave_it():
    rig = Rig(changed(FULL, {"collision.boxes.wall": WALL}), 0.65 * FLEXION)
    clearance = rig.bridge.follower.collisions.clearance
    inside = clearance(rig.positions)
    assert inside < -0.02
    rig.hold(1.2 * FLEXION, 0.5)
    assert min(clearance(positions) for _, positions in rig.reports) >= inside - 0.002
    rig.hold(STILL, 3.0)
    assert rig.positions == pytest.approx(STILL, abs=1e-3)

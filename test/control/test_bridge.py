"""When the arm may move, and what stops it."""

import numpy as np
import pytest

from benchmarks.bridge_rig import STILL, Rig, audit
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.settings.bridge import BridgeSettings

POSE = np.array([0.8, 0.2, 0.0, 0.5, 0.0, 0.0, 0.0])


def engaged(start=STILL, replay=False, **settings):
    """Return a rig whose arm is on its way to POSE."""
    rig = Rig(BridgeSettings(**settings), start, replay)
    rig.hold(POSE, 0.05)
    rig.bridge.on_deadman([1], rig.now)
    rig.bridge.engage(rig.now)
    rig.hold(POSE, 0.05)
    return rig


def refusal(rig):
    with pytest.raises(InputError) as error:
        rig.bridge.engage(rig.now)
    return str(error.value)


def assert_stays_stopped(rig, words):
    assert not rig.bridge.following and words in rig.state
    rig.hold(POSE, 0.3)
    sent = len(rig.sent), len(rig.reports)
    rig.hold(POSE, 1.0)
    assert (len(rig.sent), len(rig.reports)) == sent
    assert not rig.bridge.engaged(rig.now)
    assert rig.reports[-1][1] == pytest.approx(rig.positions)


def test_it_is_silent_until_engaged_and_needs_both_inputs():
    rig = Rig(BridgeSettings())
    assert "No fresh angles on mocap/joint_angles" in refusal(rig)
    rig.feed(POSE)
    assert "No fresh positions from the arm on joint_states" in refusal(rig)
    rig.hold(POSE, 0.5)
    assert not rig.sent and not rig.reports


def test_every_engagement_starts_from_the_measured_positions():
    rig = engaged()
    rig.bridge.disengage(rig.now)
    rig.hold(POSE, 0.5)
    rig.controller.hold(np.full(7, -0.1))
    rig.hold(POSE, 0.2)
    rig.bridge.engage(rig.now)
    rig.hold(POSE, 0.01)
    assert rig.reports[-1][1] == pytest.approx(np.full(7, -0.1))


def test_a_sagging_arm_is_engaged_again_without_a_jolt():
    rig = engaged()
    rig.bridge.disengage(rig.now)
    for frame in range(120):
        rig.wait(0.01)
        rig.measure(rig.positions - 0.04)
        if frame == 100:
            rig.bridge.engage(rig.now)
        rig.feed(POSE)
    assert rig.bridge.following
    assert audit(rig)["reduced joint speed"] <= 1


@pytest.mark.parametrize("every", [1, 10, 50])
def test_a_second_publisher_of_joint_states_never_gives_the_start(every):
    rig = Rig(BridgeSettings(), STILL)
    for frame in range(200):
        rig.wait(0.01)
        rig.measure()
        if frame % every == 0:
            rig.bridge.on_measured(0.0, JOINTS, POSE.tolist(), rig.now)
            assert rig.sent or "two publishers" in rig.bridge.refusal(rig.now) or not frame
        rig.feed(POSE)
        if not rig.bridge.refusal(rig.now):
            rig.bridge.engage(rig.now)
    assert bool(rig.sent) == (every == 50)
    assert not rig.sent or audit(rig)["reduced joint speed"] <= 1


@pytest.mark.parametrize("output", ["trajectory", "position"])
def test_engaging_while_braking_waits_for_the_arm_to_rest(output):
    rig = engaged(output=output)
    rig.bridge.disengage(rig.now)
    assert rig.state.startswith("braking")
    rig.bridge.engage(rig.now)
    sent = len(rig.sent)
    for _ in range(50):
        rig.hold(POSE, 0.01)
        if output == "position":
            rig.bridge.commanded(rig.now)
    assert rig.bridge.following and not rig.sent[sent].start[1:].any()


@pytest.mark.parametrize("held_up", [False, True])
def test_an_accelerating_arm_is_slower_100_ms_after_a_stop(held_up):
    rig = engaged(POSE, speed=1.0)
    rig.hold(POSE + np.eye(7)[0], 0.06)
    speed, acceleration = rig.controller.state(rig.now)[1:, 0]
    assert acceleration > 30
    rig.held_up = held_up
    rig.bridge.stop(rig.now)
    rig.held_up = False
    rig.wait(0.1)
    assert rig.controller.state(rig.now)[1, 0] < speed
    assert_stays_stopped(rig, "stopped")
    assert max(audit(rig)[limit] for limit in ("velocity", "acceleration", "jerk")) <= 1


def test_a_stop_latches_until_reset():
    rig = engaged()
    rig.bridge.stop(rig.now)
    assert_stays_stopped(rig, "stopped")
    assert "bridge/reset" in refusal(rig)
    rig.bridge.reset()
    assert_stays_stopped(rig, "disengaged")
    rig.bridge.engage(rig.now)


@pytest.mark.parametrize(
    ("deliver", "words"),
    [
        (lambda rig, n: None, "stale or lost"),
        (lambda rig, n: rig.feed(POSE * np.nan), "NaN"),
        (lambda rig, n: rig.feed(POSE, POSE + np.inf), "NaN"),
        (lambda rig, n: rig.feed(np.degrees(POSE)), "radians"),
        (lambda rig, n: rig.feed(POSE[:1], joints=("knee",)), "none of the person's joints"),
        (lambda rig, n: rig.feed(POSE[:3]), "one value for each name"),
        (lambda rig, n: rig.feed(POSE, late=0.01 * n), "same stamp"),
        (lambda rig, n: rig.feed(POSE, late=4.0), "back in time"),
        (lambda rig, n: rig.feed(POSE, late=-4.0), "jumped ahead"),
    ],
)
def test_bad_input_stops_the_arm_within_120_ms(deliver, words):
    rig = engaged()
    for frame in range(1, 12):
        rig.wait(0.01)
        rig.measure()
        deliver(rig, frame)
    assert rig.bridge.fault
    assert_stays_stopped(rig, words)


def test_one_bad_frame_is_passed_over():
    rig = engaged()
    rig.feed(POSE * np.nan)
    rig.hold(POSE, 0.3)
    assert rig.bridge.following


def test_input_that_arrives_ever_later_is_stale_and_stays_so():
    rig = engaged()
    for frame in range(300):
        rig.wait(0.01)
        rig.measure()
        rig.feed(POSE, late=0.002 * frame)
        assert rig.bridge.following == (frame < 46) or 44 < frame < 52
    assert "s late" in refusal(rig)


@pytest.mark.parametrize("step", [4.0, -4.0, 0.5])
def test_after_a_clock_step_the_operator_can_engage_again(step):
    rig = engaged()
    for _ in range(100):
        rig.wait(0.01)
        rig.measure()
        rig.feed(POSE, late=step)
    assert not rig.bridge.following
    rig.bridge.engage(rig.now)


def test_a_slowly_drifting_clock_is_no_fault():
    rig = engaged(POSE)
    for frame in range(8000):
        rig.wait(0.05)
        rig.measure()
        rig.feed(POSE, late=frame * 0.05 * 4e-4)
    assert rig.bridge.following


def test_a_real_arm_refuses_a_recording_that_plays_too_fast():
    rig = Rig(BridgeSettings())
    for frame in range(200):
        rig.wait(0.005)
        rig.measure()
        rig.feed(POSE, late=-0.005 * frame)
        assert frame < 25 or "faster than real time" in refusal(rig)


@pytest.mark.parametrize("timer_first", [False, True])
def test_a_frozen_bridge_does_not_act_on_its_queue(timer_first):
    rig = engaged()
    sent = len(rig.sent)
    rig.now += 0.5
    if timer_first:
        rig.bridge.tick(rig.now)
    for frame in range(50):
        rig.measure()
        rig.feed(POSE, late=0.49 - 0.01 * frame)
        rig.wait(1e-4)
        assert "held up" in refusal(rig)
    assert len(rig.sent) == sent
    assert_stays_stopped(rig, "stalled for 0.5")


@pytest.mark.parametrize("stall", [0.07, 0.5])
def test_a_forward_controller_gets_no_jump_after_a_stall(stall):
    rig, sent = engaged(output="position"), []
    for frame in range(100):
        rig.now += stall * (frame == 40)
        rig.hold(POSE, 0.01)
        if (positions := rig.bridge.commanded(rig.now)) is not None:
            sent.append(positions.copy())
            rig.controller.hold(positions)
    assert 0.001 < np.abs(np.diff(sent, axis=0)).max() <= 0.005
    assert (len(sent), rig.bridge.following) == ((100, True) if stall < 0.1 else (40, False))


@pytest.mark.parametrize("rate", [0.5, 5.0])
def test_a_replay_gives_the_same_commands_at_any_rate(rate):
    def commands(rate):
        rig = Rig(BridgeSettings(simulated=True, auto_engage=True, speed=1.0), replay=True)
        for frame in range(100):
            rig.wait(0.01 / rate)
            rig.measure(rig.reports[-1][1] if rig.reports else STILL)
            angles = (POSE * frame / 100).tolist()
            rig.bridge.on_angles("mocap", 5 + frame * 0.01, JOINTS, angles, [], rig.now)
        return np.array([positions for _, positions in rig.reports])

    assert commands(rate) == pytest.approx(commands(1.0), abs=1e-9)
    assert commands(rate)[-1, 0] > 0.2


def test_auto_engage_acts_again_after_a_rewind_but_not_after_the_operator():
    rig = engaged(simulated=True, auto_engage=True)
    rig.feed(POSE, late=4.0)
    assert not rig.bridge.following
    rig.hold(POSE, 0.02)
    assert rig.bridge.following
    rig.bridge.disengage(rig.now)
    rig.feed(POSE, late=4.0)
    assert_stays_stopped(rig, "operator")


def test_what_suits_a_simulation_is_refused_for_a_real_arm():
    with pytest.raises(InputError, match="only the operator"):
        BridgeSettings(auto_engage=True)
    with pytest.raises(InputError, match="simulated arm only"):
        Rig(BridgeSettings(), replay=True)
    assert BridgeSettings(simulated=True).arm_topic("/arm/commands") == "sim/arm/commands"


def test_a_silent_arm_stops_the_bridge():
    rig = engaged()
    for _ in range(11):
        rig.wait(0.01)
        rig.feed(POSE)
    assert_stays_stopped(rig, "No fresh positions")


def test_a_stuck_joint_is_named():
    rig = engaged()
    for _ in range(200):
        rig.wait(0.01)
        rig.measure(rig.positions * [1, 1, 1, 0, 1, 1, 1])
        rig.feed(POSE)
    assert_stays_stopped(rig, "elbow_flexion is not following")


def test_the_arms_joints_are_matched_by_name_among_others():
    rig = Rig(BridgeSettings(), POSE / 2)
    rig.feed(POSE)
    rig.bridge.on_measured(0.0, ["a", "b"], [0.0, 0.0], rig.now)
    assert "lacks shoulder_flexion" in refusal(rig) and "it names a, b" in refusal(rig)
    rig.bridge.on_measured(0.0, ["finger", *JOINTS[::-1]], [np.nan, *POSE[::-1] / 2], rig.now)
    rig.bridge.engage(rig.now)
    rig.wait(0.01)
    rig.feed(POSE)
    assert rig.reports[0][1] == pytest.approx(POSE / 2)


def test_an_arm_far_outside_its_range_is_refused():
    rig = Rig(BridgeSettings(), -2 * np.eye(7)[3])
    rig.hold(POSE, 0.02)
    assert "elbow_flexion is at -2.00 rad" in refusal(rig)


@pytest.mark.parametrize(
    ("buttons", "words"), [([0], "released"), ([], "only 0"), (None, "silent")]
)
def test_the_deadman_stops_the_arm_and_the_gripper(buttons, words):
    rig = engaged(deadman_button=0)
    assert rig.bridge.passes_gripper([0.04], rig.now)
    assert not rig.bridge.passes_gripper([np.nan], rig.now)
    if buttons is None:
        rig.hold(POSE, 0.06)
    else:
        rig.bridge.on_deadman(buttons, rig.now)
    assert not rig.bridge.passes_gripper([0.04], rig.now)
    assert_stays_stopped(rig, words)

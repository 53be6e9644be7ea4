"""How long the bridge takes to answer a frame, and `simulate` to go through an hour."""

import time
from collections.abc import Iterator
from itertools import count

import numpy as np

from bionic_arm_transfer.control.follower import Follower
from bionic_arm_transfer.control.urdf import load_robot
from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.samples import AngleTrack, Floats
from bionic_arm_transfer.settings.bridge import BridgeSettings
from bionic_arm_transfer.workflows.simulate import Simulation

from .harness import Figure, peer, side_by_side

SETTINGS = BridgeSettings(simulated=True, auto_engage=True, speed=1.0)
PERIOD = 0.01


def waving(frames: int) -> AngleTrack:
    """Return a person who swings every joint, starting from rest at zero."""
    times = np.arange(frames) * PERIOD
    rates = np.linspace(2.0, 4.0, len(JOINTS))
    phases = times[:, None] * rates
    angles = 0.4 * (1 - np.cos(phases))
    return AngleTrack(times, angles, 0.4 * rates * np.sin(phases), np.ones_like(angles))


def measure() -> Iterator[Figure]:
    """Time the live path at 100 Hz, the planner in a loop, and a long file."""
    hour, simulation = waving(360_000), Simulation(SETTINGS)
    simulation.run(waving(10))
    start = time.perf_counter()
    simulation.run(hour)
    yield Figure("commands for an hour at 100 Hz", time.perf_counter() - start, "s")
    yield from _live(waving(600))
    yield from _beside_ruckig(hour)


def _live(track: AngleTrack) -> Iterator[Figure]:
    """Pause between frames as in real use, since a cold processor is several times slower."""
    peer("rclpy")
    from bionic_arm_transfer.control.bridge import Bridge
    from bionic_arm_transfer.graph.processes import end_processes, start_node
    from bionic_arm_transfer.nodes.bridge_output import BridgeOutput
    from bionic_arm_transfer.nodes.probe import Probe

    sent: list[float] = []

    class TimedOutput(BridgeOutput):
        def send_plan(self, waypoints: Floats, duration: float, now: float) -> bool:
            planned = time.monotonic()
            in_time = super().send_plan(waypoints, duration, now)
            sent.extend([planned - now, time.monotonic() - now])
            return in_time

    probe, arm = Probe("bridge_speed"), start_node("sim_arm", {}, "bridge_speed")
    try:
        output = TimedOutput(probe, JOINTS, SETTINGS)
        bridge = Bridge(load_robot(SETTINGS.robot), SETTINGS, output)
        probe.wait_for(output.controller.get_subscription_count)
        names = list(JOINTS)
        for angles, velocities in zip(track.angles, track.velocities, strict=True):
            sample = names, angles.tolist(), velocities.tolist()
            bridge.on_measured(0.0, names, sample[1], time.monotonic())
            time.sleep(PERIOD)
            now = time.monotonic()
            bridge.on_angles("mocap", now, *sample, now)
    finally:
        end_processes([arm])
        probe.close()
    planned, published = 1e6 * np.reshape(sent, (-1, 2)).T
    yield Figure("angles to proven plan at 100 Hz, median", np.median(planned), "us")
    yield Figure("angles to trajectory published, median", np.median(published), "us", at_most=150)
    yield Figure("of which the publish call, median", np.median(published - planned), "us")
    yield Figure("angles to trajectory published, p99", np.percentile(published, 99), "us")


def _beside_ruckig(track: AngleTrack) -> Iterator[Figure]:
    ruckig = peer("ruckig")
    robot = load_robot(SETTINGS.robot)
    follower, ours, theirs = Follower(robot, SETTINGS), count(), count()
    follower.place(track.angles[0], ramping=False)
    generator = ruckig.Ruckig(len(JOINTS), PERIOD)
    asked, answer = ruckig.InputParameter(len(JOINTS)), ruckig.OutputParameter(len(JOINTS))
    asked.max_velocity, asked.max_acceleration = robot.velocity, robot.acceleration
    asked.max_jerk = robot.jerk

    def follow() -> None:
        frame = next(ours)
        follower.follow(track.angles[frame], track.velocities[frame], 0.0, frame * PERIOD)

    def update() -> None:
        asked.target_position = track.angles[next(theirs)].tolist()
        generator.update(asked, answer)
        answer.pass_to_input(asked)

    taken = side_by_side({"ours": follow, "ruckig": update})
    yield Figure("one plan with retargeting, tail and collision proof", 1e6 * taken["ours"], "us")
    yield Figure("one Ruckig update, which has none of the three", 1e6 * taken["ruckig"], "us")

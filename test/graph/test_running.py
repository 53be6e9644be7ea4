"""The commands that run a whole graph, as separate processes on real DDS."""

import os
import re
import signal
import socket

import numpy as np
import psutil
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from live import is_alive
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.workflows.angles import MocapJob


def real_controller(graph):
    """Listen where a real arm would."""
    heard = graph.collect(JointTrajectory, "arm_controller/joint_trajectory")
    graph.subscriber = graph.create_subscription(
        Float64MultiArray, "arm_controller/commands", heard.append, qos.SUBSCRIBE
    )
    return heard


def travel(states):
    return np.ptp([state.position for state in states], axis=0).max() if states else 0.0


@pytest.mark.parametrize(("source", "number"), [("mocap", signal.SIGINT), ("mmg", signal.SIGTERM)])
def test_the_demo_moves_only_the_simulated_arm_and_ends_cleanly(graph, source, number):
    heard = real_controller(graph)
    reliable = graph.collect(JointState, f"{source}/joint_angles", qos.PUBLISH)
    demo = graph.run("demo", "--headless", "--source", source)
    graph.reaches("ramping", "following")
    graph.keep_engaged(lambda: graph.states[-1].name == "following")
    arm = graph.collect(JointState, "sim/joint_states")
    graph.keep_engaged(lambda: travel(arm) > 0.3)
    nodes = psutil.Process(demo.pid).children()
    assert len(nodes) >= 5

    os.killpg(demo.pid, number)
    assert graph.ends(timeout=10) == 0
    assert not [node for node in nodes if node.is_running()]
    assert re.search(
        r"rate .* Hz.*latency .* ms.*tracking error .* deg", graph.output("command"), re.S
    )
    assert reliable
    assert not heard


def test_ctrl_c_during_start_up_leaves_no_process_and_no_traceback(graph):
    demo = graph.run("demo", "--headless")
    nodes = graph.wait_for(psutil.Process(demo.pid).children)
    os.killpg(demo.pid, signal.SIGINT)
    assert graph.ends(timeout=10) == 0
    assert not [node for node in nodes if node.is_running()]


def test_closing_the_terminal_lets_the_nodes_end_in_order(graph):
    demo = graph.run("demo", "--headless")
    graph.reaches("ramping", "following")
    graph.keep_engaged(lambda: graph.states[-1].name == "following")
    os.killpg(demo.pid, signal.SIGHUP)
    assert graph.ends(timeout=10) == 0
    graph.wait_for(lambda: graph.states[-1].name == "disengaged", 5)


def test_nodes_do_not_outlive_a_killed_command(graph):
    demo = graph.run("demo", "--headless")
    graph.reaches("ramping", "following")
    nodes = psutil.Process(demo.pid).children()
    demo.kill()
    graph.wait_for(lambda: not [node for node in nodes if is_alive(node)], 10)


def replayed(graph, motion, pose):
    heard = real_controller(graph)
    angles = graph.collect(JointState, "mocap/joint_angles", qos.PUBLISH)
    arm = graph.collect(JointState, "sim/joint_states")
    graph.run("replay", motion, "--calibration", pose, "--headless")
    assert graph.ends() == 0
    assert not heard
    offline = MocapJob(calibration=pose).angles(motion)
    np.testing.assert_allclose([state.position for state in angles], offline.angles, atol=1e-6)
    assert travel(arm) == pytest.approx(np.ptp(offline.angles, axis=0).max(), abs=0.05)


def test_a_replay_gives_the_offline_angles_and_moves_only_the_simulated_arm(graph, trial):
    replayed(graph, trial.motion, trial.pose)


def test_a_real_persons_arm_drives_the_simulated_robot(graph, data):
    person = data / "arm_motion" / "s09"
    replayed(graph, person / "reach_across_1.trc", person / "static.trc")


def test_teleoperation_without_a_server_says_so_and_cannot_be_engaged(graph):
    heard = real_controller(graph)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        graph.run("teleop", "--headless", "--set", f"mocap_source.port={port}")
        graph.reaches("disengaged")
        graph.wait_for(lambda: f"127.0.0.1:{port}" in graph.output("command"))
        assert not graph.call("bridge/engage").success
    assert not heard


def test_a_broken_model_ends_the_command_with_one_message(graph, tmp_path):
    (tmp_path / "broken.npz").write_bytes(b"PK\x03\x04 and no more")
    graph.run("demo", "--headless", "--model", tmp_path / "broken.npz")
    assert graph.ends() == 2
    assert graph.output("command").count("broken.npz") == 1

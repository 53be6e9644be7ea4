"""The launch files under the real launch_ros, where it and the colcon-built package are present."""

import os
import shutil
import signal

import psutil
import pytest

pytest.importorskip("launch_ros", reason="launch_ros is not installed")

from ament_index_python import get_packages_with_prefixes
from live import is_alive
from trajectory_msgs.msg import JointTrajectory

from bionic_arm_transfer.files import PACKAGE

pytestmark = pytest.mark.skipif(
    not shutil.which("ros2") or PACKAGE not in get_packages_with_prefixes(),
    reason="needs ros2 and a sourced colcon build of this package",
)


def launch(graph, name, *arguments):
    common = ["headless:=true", f"namespace:={graph.namespace}"]
    return graph.spawn(["ros2", "launch", PACKAGE, f"{name}.launch.py", *common, *arguments])


@pytest.mark.parametrize("name", ["demo", "mmg", "replay"])
def test_a_launched_simulation_moves_only_the_simulated_arm(graph, trial, name):
    real = graph.collect(JointTrajectory, "arm_controller/joint_trajectory")
    simulated = graph.collect(JointTrajectory, "sim/arm_controller/joint_trajectory")
    recording = [f"recording:={trial.motion}", f"calibration:={trial.pose}", "loop:=true"]
    process = launch(graph, name, *(recording if name == "replay" else ()))
    graph.reaches("ramping", "following")
    graph.keep_engaged(lambda: len(simulated) > 100)
    process.send_signal(signal.SIGINT)
    assert graph.ends(20) == 0
    assert not real


def test_launched_teleoperation_takes_settings_and_ends_with_its_bridge(graph, tmp_path):
    settings = tmp_path / "lab.yaml"
    settings.write_text(
        "mocap_source: {input: topics, markers: {Elbow: 'on'}}\nbridge: {speed: 0.05}"
    )
    bag = tmp_path / "bag"
    settings.write_text(settings.read_text() + f"\nrecorder: {{path: {bag}}}")
    launch(graph, "teleop", f"config:={settings}", "record:=true")
    state = graph.reaches("disengaged")
    assert {pair.key: pair.value for pair in state.values}["speed"] == "0.05"
    graph.wait_for(bag.exists)
    graph.says("mocap_source")
    os.kill(graph.pid("bridge"), signal.SIGKILL)
    graph.ends(20)
    assert "bridge" in graph.output("command").split("process has died")[0].splitlines()[-1]


def test_launched_nodes_do_not_outlive_a_killed_launch(graph):
    process = launch(graph, "demo")
    graph.reaches("ramping", "following")
    nodes = psutil.Process(process.pid).children()
    process.kill()
    graph.wait_for(lambda: not any(map(is_alive, nodes)), 10)
    assert len(nodes) >= 6

from pathlib import Path

import psutil
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from sensor_msgs.msg import JointState


def test_a_node_talks_over_loopback_udp_alone(graph):
    states = graph.collect(JointState, "sim/joint_states")
    node = psutil.Process(graph.start("sim_arm").pid)
    graph.wait_for(lambda: states)
    assert {socket.laddr.ip for socket in node.net_connections()} == {"127.0.0.1"}
    assert "/dev/shm/fast" not in Path(f"/proc/{node.pid}/maps").read_text()

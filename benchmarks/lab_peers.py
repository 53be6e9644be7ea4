"""Other programs in a lab: ``python -m benchmarks.lab_peers ROLE NAMESPACE``."""

import os
import signal
import sys
import time

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import HistoryPolicy, QoSProfile
from sensor_msgs.msg import JointState, Joy, PointCloud2
from trajectory_msgs.msg import JointTrajectory

from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.nodes.probe import Probe

CHAIN = {
    "mocap/markers": PointCloud2,
    "mocap/markers_filtered": PointCloud2,
    "mocap/joint_angles": JointState,
    "arm_controller/joint_trajectory": JointTrajectory,
    "joint_states": JointState,
    "/diagnostics": DiagnosticArray,
    "bridge/command": JointState,
}


def deadman(node: Probe) -> None:
    """Report a held button at 50 Hz."""
    joy, parent = node.create_publisher(Joy, "joy", qos.PUBLISH), os.getppid()
    while os.getppid() == parent:
        joy.publish(Joy(buttons=[1]))
        time.sleep(0.02)


def deaf(node: Probe) -> None:
    """Ask for every message of the chain, reliably, and never take one."""
    for topic, kind in CHAIN.items():
        node.create_subscription(kind, topic, print, QoSProfile(history=HistoryPolicy.KEEP_ALL))
    signal.pause()


if __name__ == "__main__":
    {"deadman": deadman, "deaf": deaf}[sys.argv[1]](Probe(sys.argv[2]))

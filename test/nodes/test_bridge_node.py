"""The bridge and the simulated arm as real processes on real DDS."""

import signal
import time

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import JointState, Joy
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.nodes.messages import JointPublisher, status_values, to_stamp

POSE = np.array([0.2, 0.1, 0.0, 0.25, 0.0, 0.1, 0.0])
# A busy machine must not trip the watchdog, whose timing is tested without a real clock.
PATIENT = {"input_timeout": 0.5, "arm_timeout": 2.0}


class Operator:
    """Streams a pose, and watches what the bridge says."""

    def __init__(self, graph):
        self.graph = graph
        self.pose, self.streaming = POSE, True
        self.states = graph.collect(DiagnosticStatus, "bridge/state", qos.LATCHED)
        self.commands = graph.collect(JointState, "bridge/command")
        self.stamps = set()
        self._angles = JointPublisher(graph, "mocap/joint_angles", JOINTS)
        graph.loop.every(0.01, self._send)

    def _send(self):
        if self.streaming:
            stamp = to_stamp(time.time())
            self.stamps.add((stamp.sec, stamp.nanosec))
            self._angles.publish(stamp, self.pose)

    def sees(self, state, words=""):
        def seen():
            return (
                self.states and self.states[-1].name == state and words in self.states[-1].message
            )

        self.graph.wait_for(seen)
        return status_values(self.states[-1])

    def engage(self):
        """Engage, again if the machine held the bridge up, until the ramp-in is over."""

        def following():
            self.graph.observe(0.02)
            return self.graph.call("bridge/engage").message.startswith("Following")

        self.graph.wait_for(following)

    def refused(self, words):
        def answer():
            response = self.graph.call("bridge/engage")
            assert not response.success
            return words in response.message

        self.graph.wait_for(answer)


def test_the_simulated_arm_follows_and_a_real_controller_gets_nothing(graph):
    operator = Operator(graph)
    real = graph.collect(JointTrajectory, "arm_controller/joint_trajectory")
    plans = graph.collect(JointTrajectory, "sim/arm_controller/joint_trajectory")
    measured = graph.collect(JointState, "sim/joint_states")
    graph.start("sim_arm")
    bridge = graph.start("bridge", {**PATIENT, "simulated": True, "auto_engage": True})

    graph.says("bridge")
    assert operator.sees("following")["engaged"] == "True"
    graph.wait_for(lambda: measured and np.allclose(measured[-1].position, POSE, atol=0.002))
    assert status_values(graph.says("sim_arm"))["rejected"] == "0"
    assert all(plan.header.stamp.sec == 0 and not any(plan.points[-1].velocities) for plan in plans)
    stamp = operator.commands[0].header.stamp
    assert (stamp.sec, stamp.nanosec) in operator.stamps
    assert not graph.configure("bridge", {"source": "mmg"}).successful

    assert graph.call("bridge/stop").success
    operator.refused("bridge/reset")
    assert graph.call("bridge/reset").success
    assert operator.sees("disengaged")["engaged"] == "False"
    graph.observe(0.1)
    sent = len(plans), len(operator.commands)
    graph.observe(0.2)
    assert (len(plans), len(operator.commands)) == sent

    operator.engage()
    bridge.send_signal(signal.SIGSTOP)
    operator.pose = POSE + 0.3
    graph.observe(0.7)
    bridge.send_signal(signal.SIGCONT)
    operator.sees("disengaged", "stalled")
    assert np.allclose(measured[-1].position, POSE, atol=0.002)

    operator.engage()
    operator.streaming = False
    operator.sees("disengaged", "No fresh angles")
    assert not real


def test_a_real_arm_needs_its_names_the_deadman_and_no_rival(graph):
    operator = Operator(graph)
    positions = graph.collect(Float64MultiArray, "arm_controller/commands")
    grips = graph.collect(Float64MultiArray, "gripper_controller/commands")
    arm = graph.create_publisher(JointState, "joint_states", qos.PUBLISH)
    joy = graph.create_publisher(Joy, "joy", qos.PUBLISH)
    gripper = graph.create_publisher(Float64MultiArray, "gripper/command", qos.PUBLISH)
    names, buttons = [f"joint_{index}" for index in range(7)], [0, 0]

    def report():
        position = positions[-1].data if positions else [0.0] * 7
        arm.publish(JointState(name=names, position=position))
        joy.publish(Joy(buttons=buttons))
        gripper.publish(Float64MultiArray(data=[0.04]))

    graph.loop.every(0.02, report)
    graph.start("bridge", {**PATIENT, "output": "position", "deadman_button": 1})
    graph.says("bridge")
    operator.refused("it names joint_0")
    names[:] = JOINTS
    operator.refused("deadman is released")
    assert not positions and not grips

    buttons[1] = 1
    operator.engage()
    assert operator.sees("following")["speed"] == "0.1"
    graph.wait_for(lambda: grips and np.allclose(positions[-1].data, POSE, atol=0.002))
    assert max(np.abs(command.velocity).max() for command in operator.commands) <= 0.5
    buttons[1] = 0
    operator.sees("disengaged", "deadman is released")

    buttons[1] = 1
    for kind, topic, words in [
        (Float64MultiArray, "arm_controller/commands", "second publisher"),
        (JointState, "sim/joint_states", "simulation"),
    ]:
        operator.engage()
        rival = graph.create_publisher(kind, topic, qos.PUBLISH)
        operator.sees("disengaged", words)
        operator.refused(words)
        graph.destroy_publisher(rival)


def test_simulated_time_is_refused_for_a_real_arm(graph):
    assert graph.start("bridge", {"use_sim_time": True}).wait(120) == 2
    assert "simulated arm only" in graph.output("bridge")

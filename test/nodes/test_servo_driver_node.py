import signal
import time

import numpy as np
import pytest
from servo_support import servos_on

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from builtin_interfaces.msg import Duration
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from bionic_arm_transfer.control.urdf import description_text
from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.nodes.messages import JointPublisher, to_stamp
from bionic_arm_transfer.settings.base import flatten
from bionic_arm_transfer.settings.robot import RobotSettings

POSE = np.array([0.4, 0.3, 0.1, 0.7, 0.3, 0.1, 0.3])


def parameters(settings):
    return {name: value for name, value in flatten(settings).items() if value != ()}


def test_the_bridge_moves_the_servos_and_a_pulled_cable_disengages_it(graph, tmp_path):
    with servos_on(tmp_path, "dynamixel") as (bus, settings):
        measured = graph.collect(JointState, "joint_states")
        person = JointPublisher(graph, "mocap/joint_angles", JOINTS)
        graph.loop.every(0.01, lambda: person.publish(to_stamp(time.time()), POSE))
        graph.start("servo_driver", parameters(settings))
        graph.says("servo_driver", "holding")
        graph.start("bridge", {"input_timeout": 0.5, "arm_timeout": 0.4})
        graph.says("bridge", timeout=200)

        def arrived():
            graph.call("bridge/engage")  # Again, if a busy machine has made it stop.
            return measured and np.allclose(measured[-1].position, POSE, atol=0.002)

        graph.wait_for(arrived, 120)
        assert bus.servos[1].position == pytest.approx(2048 + 0.4 * 4096 / (2 * np.pi), abs=2)

        bus.unplug()
        graph.says("servo_driver", "Cannot use the port")
        graph.says("bridge", "joint_states")
        for servo in bus.servos.values():
            servo.restart()
            servo.position, servo.path = 2100, []
        bus.plug()
        graph.says("servo_driver", "holding")
        graph.observe(0.3)
        assert all(servo.torque and set(servo.path) == {2100} for servo in bus.servos.values())
        assert all(all(state.position) for state in measured)


def test_it_reads_the_description_topic_and_finishes_braking_at_exit(graph, tmp_path):
    with servos_on(tmp_path, "feetech", robot={"topic": "robot_description"}) as (bus, settings):
        description = graph.create_publisher(String, "robot_description", qos.LATCHED)
        description.publish(String(data=description_text(RobotSettings())))
        measured = graph.collect(JointState, "joint_states")
        topic = "arm_controller/joint_trajectory"
        commands = graph.create_publisher(JointTrajectory, topic, qos.PUBLISH)
        driver = graph.start("servo_driver", parameters(settings))
        graph.says("servo_driver", "holding")
        graph.wait_for(lambda: measured and commands.get_subscription_count(), 120)

        goal = np.array(measured[-1].position) + 0.3
        point = JointTrajectoryPoint(positions=goal, time_from_start=Duration(nanosec=600_000_000))
        foreign = JointTrajectory(joint_names=list("abcdefg"), points=[point])
        sender = graph.loop.every(0.1, lambda: commands.publish(foreign))
        graph.says("servo_driver", "its joints, a, b")
        sender.due = np.inf
        commands.publish(JointTrajectory(joint_names=JOINTS, points=[point]))
        graph.wait_for(lambda: bus.servos[1].position > 2200)
        driver.send_signal(signal.SIGTERM)
        assert driver.wait(30) == 0
        graph.wait_for(lambda: abs(bus.servos[1].position - 2396) <= 1, 5)
        assert all(servo.torque for servo in bus.servos.values())


def test_servos_for_other_joints_are_refused_before_the_port_is_opened(graph):
    driver = graph.start("servo_driver", {"port": "unused", "servos.elbow.id": 4})
    assert driver.wait(120) == 2
    assert "no 'elbow'. Did you mean 'elbow_flexion'" in graph.output("servo_driver")

from contextlib import closing, contextmanager

import pytest
from vrpn_support import pose_sender, repeating, standing

from bionic_arm_transfer.names import JOINTS, ROLES
from bionic_arm_transfer.settings.bridge import BridgeSettings
from bionic_arm_transfer.settings.config import Config


@pytest.fixture
def probe(graph, monkeypatch):
    from bionic_arm_transfer.nodes import doctor

    monkeypatch.setattr(doctor, "LISTEN_SECONDS", 0.5)
    with monkeypatch.context() as patch:
        # Probes are named by their process, and here two share one.
        patch.setattr("os.getpid", lambda: 0)
        made = doctor.SetUpProbe(graph.namespace)
    with closing(made):
        yield made


@contextmanager
def controller(graph, topic, joints=JOINTS, reported=JOINTS, profile=10, **parameters):
    """Make the graph's own node stand in for a controller, which must get no command."""
    from sensor_msgs.msg import JointState
    from std_msgs.msg import Float64MultiArray
    from trajectory_msgs.msg import JointTrajectory

    kind = Float64MultiArray if topic.endswith("commands") else JointTrajectory
    commands = graph.collect(kind, topic, profile)
    graph.declare_parameters("", [("joints", list(joints)), *parameters.items()])
    states = graph.create_publisher(JointState, "joint_states", 10)

    def serve(_):
        states.publish(JointState(name=list(reported), position=[0.0] * len(reported)))
        graph.loop.spin_once(0)

    with repeating(serve, 0.005):
        yield
    assert not commands


def faults(findings):
    return [finding for finding in findings if finding.level == "fault"]


def test_a_good_controller_has_no_faults_whatever_its_joint_order(graph, probe):
    with controller(graph, "arm_controller/joint_trajectory", JOINTS[::-1], open_loop_control=True):
        findings = list(probe.check_arm(BridgeSettings()))
    assert [finding.level for finding in findings] == ["ok"] * 3


@pytest.mark.parametrize(
    ("policy", "word"), [({"durability": 1}, "transient local"), ({"deadline": 0.01}, "deadline")]
)
def test_a_controller_whose_qos_cannot_match_is_reported(graph, probe, policy, word):
    from rclpy.duration import Duration
    from rclpy.qos import QoSProfile

    values = {k: Duration(seconds=v) if k == "deadline" else v for k, v in policy.items()}
    with controller(
        graph, "arm_controller/joint_trajectory", profile=QoSProfile(depth=1, **values)
    ):
        fault = next(probe.check_arm(BridgeSettings()))
    assert fault.level == "fault" and "QoS" in fault.text
    assert word in fault.text


def test_a_forward_controller_needs_the_order_and_the_arm_every_joint(graph, probe):
    with controller(graph, "arm_controller/commands", JOINTS[::-1], reported=JOINTS[1:]):
        order, states = faults(probe.check_arm(BridgeSettings(output="position")))
    assert "in this order" in order.text
    assert "lacks shoulder_flexion" in states.text


def test_a_controller_that_would_stutter_is_reported(graph, probe):
    with controller(graph, "arm_controller/joint_trajectory", open_loop_control=False):
        (fault,) = faults(probe.check_arm(BridgeSettings()))
    assert "Set its 'open_loop_control' to true" in fault.text


def test_a_controller_of_another_name_is_drafted(graph, probe):
    with controller(graph, "iiwa/commands"):
        fault = next(probe.check_arm(BridgeSettings()))
    assert "Nothing listens on" in fault.text
    name = f"/{graph.namespace}/iiwa"
    assert fault.changes == {"bridge.controller": name, "bridge.output": "position"}


def test_a_driver_is_told_silent_until_it_sends_and_heard_despite_its_deadline(graph, probe):
    from rclpy.duration import Duration
    from rclpy.qos import QoSProfile, ReliabilityPolicy

    topics = {role: f"{role}/pose" for role in ROLES}
    config = Config(mocap_source={"input": "topics", "markers": topics})
    profile = QoSProfile(
        depth=1, reliability=ReliabilityPolicy.BEST_EFFORT, deadline=Duration(seconds=0.01)
    )
    send = pose_sender(graph, topics.values(), profile)
    (fault,) = probe.check_pose_topics(config)
    assert "Silent pose topics" in fault.text and "Activate the driver" in fault.text
    with repeating(lambda n: send(standing(n).values(), 1 + n / 100), 0.005):
        findings = list(probe.check_pose_topics(config))
    assert {row[1] for row in findings[0].table if row[-1] == "seen"} == set(ROLES)

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from sensor_msgs.msg import Imu, JointState

from bionic_arm_transfer import arm
from bionic_arm_transfer.channels import GRAVITY
from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.nodes.messages import to_seconds
from bionic_arm_transfer.simulation.witmotion import SimulatedImu

MOUNTS = Rotation.from_rotvec([[1.0, 0.4, -2.0], [-0.3, 2.2, 0.7]]).as_matrix()
NORTHS = Rotation.from_euler("z", [[0.8], [-2.5]]).as_matrix()


@pytest.fixture
def sensors(tmp_path):
    pair = [SimulatedImu(tmp_path / name) for name in ("upper_arm", "forearm")]
    yield pair
    for sensor in pair:
        sensor.unplug()


def take(sensors, pose):
    frames = NORTHS @ arm.segment_rotations(pose)[:2] @ MOUNTS
    for sensor, frame in zip(sensors, frames, strict=True):
        sensor.orientation = frame


def test_two_factory_imus_give_the_arms_angles_after_zeroing(graph, sensors):
    take(sensors, np.zeros(7))
    data = graph.collect(Imu, "imu/data")
    states = graph.collect(JointState, "imu/joint_angles")
    graph.start("imu_source", {"port": str(sensors[0].path), "forearm_port": str(sensors[1].path)})
    graph.says("imu_source", "call imu/zero")
    graph.wait_for(lambda: len(data) > 100)
    stamps = np.array([to_seconds(message.header.stamp) for message in data])
    assert np.median(np.diff(stamps)) == pytest.approx(0.01, rel=0.2)
    turn, force = data[-1].orientation, data[-1].linear_acceleration
    rotation = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w])
    np.testing.assert_allclose(rotation.as_matrix(), sensors[0].orientation, atol=1e-3)
    np.testing.assert_allclose(
        rotation.apply([force.x, force.y, force.z]), [0, 0, GRAVITY], atol=0.01
    )

    graph.wait_for(lambda: graph.call("imu/zero").success)
    graph.says("imu_source", "Raise the straight arm forward")
    assert not states
    take(sensors, arm.CALIBRATION_POSE)
    graph.says("imu_source", "Measuring")
    pose = np.radians([50, 25, -20, 70, 30, 0, 0])
    take(sensors, pose)
    graph.wait_for(lambda: states and np.allclose(states[-1].position, pose[:4], atol=2e-3))
    assert tuple(states[-1].name) == JOINTS[:4]

    sensors[1].unplug()
    graph.says("imu_source", "forearm: it does not exist")
    assert "forearm" in graph.call("imu/zero").message
    states.clear()
    sensors[1].plug()
    graph.says("imu_source", "call imu/zero")
    assert not states


def test_a_missing_port_ends_the_node_with_one_message(graph, tmp_path):
    assert graph.start("imu_source", {"port": str(tmp_path / "ttyUSB9")}).wait(120) == 2
    (message,) = graph.output("imu_source").splitlines()
    assert "ttyUSB9: it does not exist" in message

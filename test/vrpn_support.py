"""What the tests of the motion-capture input share."""

import itertools
import threading
import time
from contextlib import contextmanager

import numpy as np

from bionic_arm_transfer import arm
from bionic_arm_transfer.names import ELBOW, SHOULDER, WRIST
from bionic_arm_transfer.samples import MARKER_FIELDS
from bionic_arm_transfer.settings.mocap_source import DEFAULT_SENDERS
from bionic_arm_transfer.simulation.person import REST_POSE, Person, min_jerk, move
from bionic_arm_transfer.simulation.vrpn_server import VrpnServer

PERSON = Person.random(1)
STANDING = PERSON.points(REST_POSE[None])[0]


def free_port():
    with VrpnServer() as server:
        return server.port


def standing(frame, scale=1.0, names=None):
    """The markers of a person who sways a little, by sender."""
    points = (STANDING + 0.01 * np.sin(0.1 * frame)) * scale
    return dict(zip(names or DEFAULT_SENDERS.values(), points.tolist(), strict=False))


@contextmanager
def repeating(action, period=0.01):
    """Call `action` with 0, 1, 2, ... from a thread."""
    done = threading.Event()

    def work():
        for frame in itertools.count():
            action(frame)
            if done.wait(period):
                return

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def until(condition, timeout=30):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.001)
    return result


def watch_markers(graph):
    """Return a list to which the frames on mocap/markers are added."""
    from sensor_msgs.msg import PointCloud2

    from bionic_arm_transfer.nodes import qos
    from bionic_arm_transfer.nodes.messages import to_marker_frame

    frames = []

    def add(cloud):
        frames.append(to_marker_frame(cloud, MARKER_FIELDS))

    graph.create_subscription(PointCloud2, "mocap/markers", add, qos.PUBLISH)
    return frames


def pose_sender(graph, topics, profile=None):
    """Return a function that publishes poses as vrpn_mocap does: best effort, stamps apart."""
    from geometry_msgs.msg import PoseStamped
    from rclpy.qos import qos_profile_sensor_data

    from bionic_arm_transfer.nodes.messages import to_stamp

    profile = profile or qos_profile_sensor_data
    publishers = [graph.create_publisher(PoseStamped, topic, profile) for topic in topics]

    def send(poses, stamp):
        for slot, (publisher, pose) in enumerate(zip(publishers, poses, strict=False)):
            message = PoseStamped()
            message.header.stamp = to_stamp(stamp + 2e-4 * slot)
            point, turn = message.pose.position, message.pose.orientation
            point.x, point.y, point.z, turn.x, turn.y, turn.z, turn.w = (*pose, 0.0, 0.0, 0.0, 1.0)[
                :7
            ]
            publisher.publish(message)

    return send


def fitting_angles(rate=50, moving=(1, 1, 1, 1, 1, 1, 1)):
    """Six seconds of exercise, the calibration pose for two, and then an action."""
    times = np.arange(9 * rate)[:, None] / rate
    swing = np.radians([35, 25, 25, 45, 40, 35, 20]) * moving
    exercise = np.radians([45, 35, 10, 55, 0, 0, 0]) + swing * np.sin(
        times * [2.0, 2.7, 3.1, 3.7, 4.3, 5.3, 3.3]
    )
    fitting = exercise + min_jerk(times - 6) * (arm.CALIBRATION_POSE - exercise)
    lowering = move(arm.CALIBRATION_POSE, REST_POSE, 1.0, rate)[1]
    return np.vstack([fitting, lowering, PERSON.perform("drink_water", 0, rate)[1]])


def body_poses(angles, seed=0, offset=0.1):
    """Poses (n, 3, 7) of rigid bodies that sit anyhow on the person's arm, with noise."""
    from scipy.spatial.transform import Rotation

    random = np.random.default_rng(seed)
    heading = Rotation.from_euler("z", PERSON.heading).as_matrix()
    segments = heading @ arm.segment_rotations(angles)
    joints = PERSON.points(angles)[:, [SHOULDER, ELBOW, WRIST]]
    origins = joints + (segments @ random.uniform(-offset, offset, (3, 3, 1)))[..., 0]
    mounts = Rotation.from_quat(random.normal(size=(3, 4))).as_matrix()
    turns = Rotation.from_matrix((segments @ mounts).reshape(-1, 3, 3))
    turns *= Rotation.from_rotvec(random.normal(0, 0.003, (len(turns), 3)))
    origins += random.normal(0, 0.0003, origins.shape)
    return np.concatenate([origins, turns.as_quat().reshape(-1, 3, 4)], axis=-1)

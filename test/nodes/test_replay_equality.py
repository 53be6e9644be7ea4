"""Results follow the stamps, whoever plays a bag and however fast."""

import signal

import numpy as np
import pytest
from rosbags.rosbag2 import Reader

from benchmarks.captures import EPOCH, marker_clouds, moving_arm, write_bag
from bionic_arm_transfer.mocap.calibration import calibrate
from bionic_arm_transfer.names import ELBOW
from bionic_arm_transfer.simulation.person import Person
from bionic_arm_transfer.workflows.angles import MocapJob

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState, PointCloud2

from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.nodes.messages import to_seconds, to_stamp

FRAMES = 100


def test_a_bag_gives_the_same_angles_offline_at_any_rate_and_under_another_player(graph, tmp_path):
    points = moving_arm(150 + FRAMES).points
    track = moving_arm(FRAMES)._replace(points=points[150:])
    track.points[40:55, ELBOW] = np.nan
    bag = write_bag(tmp_path / "bag", marker_clouds(track), "mcap")
    calibration = tmp_path / "calibration.json"
    calibrate(Person.random(1).calibration_track(), "right").save(calibration)
    offline = MocapJob(calibration=calibration).angles(bag)
    assert offline.trusted.mean() > 0.7

    angles = graph.collect(JointState, "mocap/joint_angles")
    qualities = graph.collect(JointState, "mocap/quality")
    graph.start("marker_filter", {"use_sim_time": True})
    graph.start("angles", {"use_sim_time": True, "calibration": calibration})

    def check():
        graph.wait_for(lambda: len(qualities) == FRAMES and len(angles) == offline.trusted.sum())
        stamps = [to_seconds(state.header.stamp) for state in angles]
        np.testing.assert_array_equal(stamps, offline.times[offline.trusted])
        live = [state.position for state in angles]
        np.testing.assert_allclose(live, offline.angles[offline.trusted], rtol=0, atol=1e-9)
        angles.clear()
        qualities.clear()

    # The nodes stay up, so each replay also takes their time backwards.
    for rate in (0.5, 5.0):
        settings = {"path": bag, "rate": rate, "wait_for": ["marker_filter", "angles"]}
        player = graph.start("player", settings)
        # A node that stalls for longer than its queue lasts must not cost a frame.
        graph.wait_for(lambda: qualities)
        graph.processes["angles"].send_signal(signal.SIGSTOP)
        graph.observe(0.3)
        graph.processes["angles"].send_signal(signal.SIGCONT)
        check()
        player.terminate()
        player.wait()

    # As rosbag2 plays: the stored bytes, and the time of receipt on /clock at 40 Hz.
    markers = graph.create_publisher(PointCloud2, "mocap/markers", qos.PUBLISH)
    clock = graph.create_publisher(Clock, "/clock", qos.PUBLISH)
    graph.wait_for(markers.get_subscription_count)
    graph.observe(0.5)
    with Reader(bag) as reader:
        for _, received, message in reader.messages():
            clock.publish(Clock(clock=to_stamp(received * 1e-9 // 0.025 * 0.025)))
            markers.publish(message)
            graph.observe(0.003)
    check()
    assert offline.times[0] == EPOCH

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import JointState, PointCloud2

from bionic_arm_transfer.files import shipped
from bionic_arm_transfer.mocap.calibration import Calibration
from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.nodes.messages import MarkerPublisher, to_stamp, to_status
from bionic_arm_transfer.samples import MARKER_FIELDS
from bionic_arm_transfer.simulation.person import Person

PERSON = Person.random(2)
POSE = PERSON.calibration_track().points[0]


class Cameras:
    """Shows the filter and angles nodes one frame, at 100 Hz."""

    def __init__(self, graph, **parameters):
        self.frame, self.count = POSE, 0
        self.publisher = MarkerPublisher(graph, "mocap/markers", MARKER_FIELDS)
        self.angles = graph.collect(JointState, "mocap/joint_angles", qos.PUBLISH)
        self.quality = graph.collect(JointState, "mocap/quality")
        graph.start("marker_filter")
        graph.start("angles", {"calibration": graph.folder / "me.json", **parameters})
        graph.loop.every(0.01, self.send)

    def send(self):
        self.count += 1
        self.publisher.publish(to_stamp(100 + self.count / 100), self.frame)


def calibrate(graph):
    graph.says("angles", "Waiting for calibration")
    graph.wait_for(lambda: graph.call("angles/calibrate").success)


def test_calibration_is_saved_used_and_found_again(graph):
    cameras = Cameras(graph)
    calibrate(graph)
    assert Calibration.load(graph.folder / "me.json").side == "right"
    graph.wait_for(lambda: cameras.angles)
    assert cameras.angles[-1].position[0] == pytest.approx(np.pi / 2, abs=0.3)

    graph.processes["angles"].terminate()
    assert graph.processes["angles"].wait(10) == 0
    graph.start("angles", {"calibration": graph.folder / "me.json"})
    graph.wait_for(lambda: graph.says("angles").level == DiagnosticStatus.OK)


def test_a_lost_frame_has_a_quality_and_no_angles(graph):
    cameras = Cameras(graph)
    calibrate(graph)
    graph.wait_for(lambda: cameras.angles)
    cameras.frame = np.full_like(POSE, np.nan)
    graph.wait_for(lambda: sum(max(state.position) == 0 for state in cameras.quality) > 10)
    lost = [state.header.stamp for state in cameras.quality if min(state.position) < 0.5]
    assert not [state for state in cameras.angles if state.header.stamp in lost]


def test_neither_calibration_nor_model_changes_while_engaged(graph):
    Cameras(graph)
    calibrate(graph)
    model, saved = str(shipped("models", "mocap.npz")), (graph.folder / "me.json").stat()
    assert "model" in graph.configure("angles", {"model": __file__}).reason
    assert graph.configure("angles", {"model": model}).successful

    bridge = graph.create_publisher(DiagnosticStatus, "bridge/state", qos.LATCHED)
    bridge.publish(to_status("following", 0, "", {"engaged": True}))
    graph.wait_for(lambda: "engaged" in graph.configure("angles", {"model": model}).reason)
    assert "engaged" in graph.call("angles/calibrate").message
    assert (graph.folder / "me.json").stat().st_mtime_ns == saved.st_mtime_ns


def test_the_papers_unsigned_angles_never_reach_the_bridges_topic(graph):
    cameras = Cameras(graph, convention="paper", method="geometric")
    unsigned = graph.collect(JointState, "paper/joint_angles")
    calibrate(graph)
    graph.wait_for(lambda: len(unsigned) > 10)
    assert not cameras.angles


def test_a_foreign_cloud_is_reported_and_survived(graph):
    publisher = graph.create_publisher(PointCloud2, "mocap/markers", qos.PUBLISH)
    graph.loop.every(0.02, lambda: publisher.publish(PointCloud2(height=1, width=2)))
    graph.start("marker_filter")
    assert graph.says("marker_filter", "needs 9 points").level == DiagnosticStatus.ERROR


def test_an_unknown_parameter_names_the_nearest(graph):
    assert graph.start("angles", {"metod": "forest"}).wait(120) == 2
    assert "Did you mean 'method'" in graph.output("angles")

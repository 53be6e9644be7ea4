import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import yaml

from benchmarks.captures import moving_arm
from bionic_arm_transfer.recordings.bag import open_bag
from bionic_arm_transfer.recordings.bag_topics import read_joint_states, read_signals
from bionic_arm_transfer.recordings.markers import read_markers, stored_calibration, stored_settings
from bionic_arm_transfer.samples import MARKER_FIELDS, Signals
from bionic_arm_transfer.settings.recording import RecordingSettings

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from std_msgs.msg import String

from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.nodes.messages import (
    JointPublisher,
    MarkerPublisher,
    SignalPublisher,
    status_values,
    to_stamp,
)

POINTS = moving_arm(1000).points


class Sensors:
    """Publishes inputs and results at 100 Hz while the probe waits."""

    def __init__(self, graph):
        self.stamps = []
        self._markers = MarkerPublisher(graph, "mocap/markers", MARKER_FIELDS)
        self._signals = SignalPublisher(graph, "mmg/acceleration")
        topics = ("mocap/joint_angles", "bridge/command", "joint_states")
        self._joints = [JointPublisher(graph, topic, ["elbow"]) for topic in topics]
        setup = graph.create_publisher(String, "angles/setup", qos.LATCHED)
        setup.publish(String(data='{"calibration": {"side": "right"}, "model": "abc"}'))
        graph.loop.every(0.01, self._publish)

    def _publish(self):
        now, count = time.time(), len(self.stamps)
        self.stamps.append(now)
        self._markers.publish(to_stamp(now), POINTS[count % len(POINTS)])
        self._signals.publish(Signals(np.array([now]), np.array([[count]]), ("acc_x",)))
        for joints in self._joints:
            joints.publish(to_stamp(now), np.array([count]))

    def check(self, bag):
        """Check that the bag holds an unbroken run of the frames, and return its last stamp."""
        times, points = read_markers(bag, RecordingSettings())
        first = np.argmin(abs(np.array(self.stamps) - times[0]))
        sent = np.arange(first, first + len(times))
        np.testing.assert_allclose(times, np.array(self.stamps)[sent], rtol=0, atol=1e-6)
        np.testing.assert_array_equal(points, POINTS[sent % len(POINTS)])
        return times[-1]


def wait_for_messages(graph, count):
    graph.says("recorder", "Recording to")
    graph.wait_for(lambda: int(status_values(graph.health["recorder"])["messages"]) > count)


def test_each_start_gives_a_bag_in_which_only_inputs_keep_their_names(graph, tmp_path):
    sensors, bag = Sensors(graph), tmp_path / "bag"
    (tmp_path / "settings.yaml").write_text("angles: {side: left}\n")
    settings = {"path": bag, "autostart": False, "settings_file": tmp_path / "settings.yaml"}
    graph.start("recorder", settings)
    graph.says("recorder", "Not recording")
    assert not graph.call("recorder/stop").success
    assert not bag.exists()

    assert graph.call("recorder/start").success
    assert not graph.call("recorder/start").success
    wait_for_messages(graph, 200)
    assert status_values(graph.health["recorder"])["path"] == str(bag)
    assert str(bag) in graph.call("recorder/stop").message
    assert f"{bag}_2" in graph.call("recorder/start").message

    sensors.check(bag)
    assert sorted(file.suffix for file in bag.iterdir()) == [".db3", ".yaml"]
    with open_bag(bag) as opened:
        topics = {topic.removeprefix(f"/{graph.namespace}/") for topic in opened.topics}
    assert {topic for topic in topics if not topic.startswith("recorded/")} == {
        "mocap/markers",
        "mmg/acceleration",
    }
    assert (np.diff(read_signals(bag).values[:, 0]) == 1).all()
    for topic in ("mocap/joint_angles", "bridge/command", "joint_states"):
        assert (np.diff(read_joint_states(bag, f"recorded/{topic}").values[:, 0]) == 1).all()
    assert stored_calibration(bag) == '{"side": "right"}'
    assert stored_settings(bag) == "angles: {side: left}\n"


def test_a_killed_recorder_loses_less_than_its_last_second(graph, tmp_path):
    sensors = Sensors(graph)
    recorder = graph.start("recorder", {"path": tmp_path / "bag"})
    wait_for_messages(graph, 600)
    graph.observe(0.2)
    recorder.kill()
    recorder.wait()
    assert sensors.stamps[-1] - sensors.check(tmp_path / "bag") < 1.0


def test_a_disk_that_takes_no_more_stops_the_recording_and_keeps_the_bag(graph, tmp_path):
    sensors = Sensors(graph)
    recorder = graph.start("recorder", {"path": tmp_path / "bag"})
    wait_for_messages(graph, 100)
    resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (150_000, 150_000))
    status = graph.says("recorder", "Recording stopped. Cannot write")
    assert status.level == b"\2"
    assert status_values(status)["recording"] == "False"
    assert recorder.poll() is None
    sensors.check(tmp_path / "bag")


def test_the_command_stores_the_settings_that_the_nodes_run_on(graph, tmp_path, command):
    sensors, bag = Sensors(graph), tmp_path / "bag"
    graph.start("recorder", {"autostart": False, "path": "elsewhere"})
    graph.says("recorder")
    words = ["record", "-o", bag, "--namespace", graph.namespace]
    with subprocess.Popen([sys.executable, "-m", "bionic_arm_transfer", *words]) as process:
        try:
            description = bag / "metadata.yaml"
            graph.wait_for(
                lambda: (
                    description.exists()
                    and all(word in description.read_text() for word in ("settings", "/markers"))
                )
            )
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    sensors.check(bag)
    assert yaml.safe_load(stored_settings(bag))["recorder"]["path"] == "elsewhere"
    assert "exists already" in command(*words, status=2).stderr

import numpy as np
import pytest

from benchmarks.captures import marker_clouds, moving_arm, write_bag
from bionic_arm_transfer.recordings.markers import read_markers
from bionic_arm_transfer.recordings.table import write_table
from bionic_arm_transfer.recordings.trc import write_trc
from bionic_arm_transfer.samples import MARKER_FIELDS, MarkerTrack
from bionic_arm_transfer.settings.recording import RecordingSettings
from bionic_arm_transfer.simulation.person import ACTIONS, Person

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import PointCloud2

from bionic_arm_transfer.nodes.messages import (
    status_values,
    to_marker_frame,
    to_seconds,
    to_signals,
)

OFFSET = 1000


@pytest.fixture
def trial(tmp_path):
    person = Person.random(1)
    times, points = person.markers(*person.perform(next(iter(ACTIONS)), 1), 1)
    write_trc(tmp_path / "trial.trc", MarkerTrack(times[:100], points[:100]))
    return tmp_path / "trial.trc"


def test_every_frame_is_played_with_the_recordings_time_steps(graph, trial):
    graph.start("player", {"path": trial, "rate": 4.0, "start": 0.2})
    graph.says("player", "Waiting for a subscriber")
    clock = graph.collect(Clock, "/clock")
    clouds = graph.collect(PointCloud2, "mocap/markers")
    assert status_values(graph.says("player", "Finished"))["finished"] == "True"

    track = read_markers(trial, RecordingSettings())
    frames = [to_marker_frame(cloud, MARKER_FIELDS) for cloud in clouds]
    np.testing.assert_allclose([frame.time - OFFSET for frame in frames], track.times[20:])
    np.testing.assert_array_equal([frame.points for frame in frames], track.points[20:])
    ticks = [to_seconds(tick.clock) - OFFSET for tick in clock]
    assert ticks == sorted(ticks)
    assert ticks[-1] == pytest.approx(track.times[-1], abs=0.1)


def test_a_recording_whose_time_goes_back_is_not_played_to_a_real_arm(graph, tmp_path):
    times, points = moving_arm(100)
    clouds = marker_clouds(MarkerTrack(times % 0.5, points))
    received_in_order = [(*cloud[:2], 5 + at, cloud[3]) for at, cloud in enumerate(clouds)]
    write_bag(tmp_path / "bag", received_in_order)
    player = graph.start("player", {"path": tmp_path / "bag", "clock": "wall"})
    assert player.wait(60) == 2
    assert "Time goes backwards" in graph.output("player")


def test_pause_holds_the_playback_and_a_loop_takes_time_back(graph, trial):
    clouds = graph.collect(PointCloud2, "mocap/markers")
    graph.start("player", {"path": trial, "rate": 4.0, "loop": True, "paused": True})
    graph.says("player", "Paused")
    assert not clouds

    assert graph.call("player/resume").success
    graph.wait_for(lambda: len(clouds) > 110)
    assert graph.configure("player", {"paused": True}).successful
    graph.says("player", "Paused")
    played = len(clouds)
    graph.observe(0.2)
    assert len(clouds) == played
    stamps = [to_seconds(cloud.header.stamp) for cloud in clouds]
    assert stamps[100:110] == stamps[:10]
    assert not graph.configure("player", {"rate": 2.0}).successful


def test_on_the_wall_clock_stamps_are_the_time_of_playing(graph, trial):
    clouds = graph.collect(PointCloud2, "mocap/markers")
    before = graph.get_clock().now().nanoseconds * 1e-9
    graph.start("player", {"path": trial, "rate": 0.5, "start": 0.8, "clock": "wall"})
    graph.says("player", "Finished")
    stamps = np.array([to_seconds(cloud.header.stamp) for cloud in clouds])
    assert before < stamps[0] < stamps[-1] < graph.get_clock().now().nanoseconds * 1e-9
    assert np.median(np.diff(stamps)) == pytest.approx(0.02, abs=0.002)


def test_accelerations_are_played_in_blocks(graph, tmp_path):
    rows = np.column_stack([np.arange(305) / 1000, np.random.default_rng(0).normal(size=305)])
    write_table(tmp_path / "mmg.csv", ["time", "mmg"], rows)
    clouds = graph.collect(PointCloud2, "mmg/acceleration")
    graph.start("player", {"path": tmp_path / "mmg.csv", "source": "mmg"})
    graph.says("player", "Finished")
    blocks = [to_signals(cloud) for cloud in clouds]
    played = np.vstack([np.column_stack([block.times - OFFSET, block.values]) for block in blocks])
    np.testing.assert_allclose(played, rows, atol=1e-8)
    assert len(blocks) == 31

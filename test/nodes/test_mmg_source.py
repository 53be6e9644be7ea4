import threading
import time
import uuid

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from sensor_msgs.msg import PointCloud2

from bionic_arm_transfer.channels import GRAVITY
from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.nodes.messages import status_values, to_signals
from bionic_arm_transfer.simulation.accelerometers import CHANNELS
from bionic_arm_transfer.simulation.lsl import SimulatedOutlet


def serve(name, stopped):
    outlet = SimulatedOutlet(name, person_seed=0)
    while not stopped.wait(0.01):
        outlet.step(time.monotonic(), np.zeros(7))
    outlet.close()


def test_a_simulated_stream_is_published_at_1000_hz_on_the_ros_clock(graph):
    name, stopped = uuid.uuid4().hex, threading.Event()
    clouds = graph.collect(PointCloud2, "mmg/acceleration")
    graph.start("mmg_source", {"stream": name})
    graph.says("mmg_source", f"Waiting for the LSL stream '{name}' on this computer")
    began = time.time()
    threading.Thread(target=serve, args=(name, stopped), daemon=True).start()
    try:
        status = graph.says("mmg_source", "12 channels at 1000 Hz")
        graph.wait_for(lambda: len(clouds) > 50)
    finally:
        stopped.set()
    assert status_values(status)["true_rate_hz"] == "1000.0"
    blocks = [to_signals(cloud) for cloud in clouds]
    assert blocks[0].channels == CHANNELS
    times = np.concatenate([block.times for block in blocks])
    assert began < times[0] < times[-1] < time.time()
    assert np.diff(times).min() > 0
    assert np.median(np.diff(times)) == pytest.approx(0.001, rel=0.02)
    np.testing.assert_allclose(blocks[-1].values[:, 2::3], GRAVITY, rtol=0.15)
    graph.says("mmg_source", "Waiting for the LSL stream")


def test_a_file_is_replayed_at_its_true_rate(graph, tmp_path):
    rows = np.arange(1400)
    table = np.column_stack([rows / 2000, rows, 1 + rows // 14])
    np.savetxt(tmp_path / "a.csv", table, "%g", ",", header="Time,Emg_1,Acc_1 :X", comments="")
    graph.start("mmg_source", {"file": str(tmp_path / "a.csv"), "loop": True})
    graph.says("mmg_source", "Waiting for a subscriber")
    clouds = graph.collect(PointCloud2, "mmg/acceleration", qos.PUBLISH)
    graph.says("mmg_source", "142.857 Hz; nothing above 71 Hz is real")

    def lap():
        counts = [
            round(one / GRAVITY) for cloud in clouds for one in to_signals(cloud).values[:, 0]
        ]
        return 1 in counts and counts[counts.index(1) :][:100] == list(range(1, 101))

    graph.wait_for(lap)


def test_a_file_with_emg_only_ends_the_node_with_one_message(graph, tmp_path):
    (tmp_path / "a.csv").write_text("Time,Emg_1\n0,1\n0.0005,2\n0.001,3\n")
    assert graph.start("mmg_source", {"file": str(tmp_path / "a.csv")}).wait(120) == 2
    (message,) = graph.output("mmg_source").splitlines()
    assert "EMG only" in message

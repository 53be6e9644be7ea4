import json
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from diagnostic_msgs.msg import DiagnosticStatus
from mmg_support import muscle, part, trained
from sensor_msgs.msg import JointState, PointCloud2
from std_msgs.msg import String

from bionic_arm_transfer.mmg.estimator import DEMO_MODEL
from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.nodes.messages import SignalPublisher, to_seconds, to_signals, to_status

SIGNALS, LABELS = muscle(1, 600.0)


class Sensors:
    """Sends the made-up muscle in blocks of 10 ms, changed by `spoil`."""

    def __init__(self, graph):
        self.spoil, self.sent = lambda block: block, 0
        self.publisher = SignalPublisher(graph, "mmg/acceleration")
        self.angles = graph.collect(JointState, "mmg/joint_angles", qos.PUBLISH)
        self.quality = graph.collect(JointState, "mmg/quality")
        graph.loop.every(0.01, self.send)

    def send(self):
        self.publisher.publish(self.spoil(part(SIGNALS, slice(self.sent, self.sent + 2))))
        self.sent += 2


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder, model = tmp_path_factory.mktemp("models"), trained()
    model.save(folder / "elbow.npz")
    replace(model, targets=("shoulder_flexion",)).save(folder / "shoulder.npz")
    return str(folder / "elbow.npz"), str(folder / "shoulder.npz")


def test_angles_come_while_the_input_is_good_and_faults_are_named(graph, models):
    sensors, envelopes = Sensors(graph), graph.collect(PointCloud2, "mmg/envelopes")
    graph.start("mmg_angles", {"model": models[0]})
    graph.wait_for(lambda: len(sensors.angles) > 50 and envelopes)
    assert sensors.angles[-1].name == ["elbow_flexion"]
    stamps = [to_seconds(state.header.stamp) for state in sensors.angles]
    errors = np.interp(stamps, LABELS.times, LABELS.values[:, 0]) - [
        s.position[0] for s in sensors.angles
    ]
    assert np.median(np.abs(errors)) < 0.1
    assert to_signals(envelopes[-1]).channels == SIGNALS.channels

    sensors.spoil = lambda block: block._replace(values=block.values * [1, 0])
    died = SIGNALS.times[sensors.sent]
    graph.says("mmg_angles", "constant signal from muscle")
    graph.wait_for(lambda: to_seconds(sensors.quality[-1].header.stamp) > died + 0.5)
    assert sensors.quality[-1].position[0] == 0
    assert to_seconds(sensors.angles[-1].header.stamp) < died + 0.16

    sensors.spoil = lambda block: block._replace(channels=("tilt", "other"))
    assert graph.says("mmg_angles", "channels differ").level == DiagnosticStatus.ERROR
    sensors.spoil = lambda block: block
    graph.says("mmg_angles", "Estimating elbow_flexion")


def test_a_model_is_taken_by_parameter_unless_it_is_unfit_or_the_arm_is_engaged(graph, models):
    sensors, setups = Sensors(graph), graph.collect(String, "mmg_angles/setup", qos.LATCHED)
    graph.start("mmg_angles")
    graph.says("mmg_angles", "Waiting for a model")
    assert "real sensors" in graph.configure("mmg_angles", {"model": str(DEMO_MODEL)}).reason
    for model, joint in zip(models, ("elbow_flexion", "shoulder_flexion"), strict=True):
        assert graph.configure("mmg_angles", {"model": model}).successful
        graph.wait_for(lambda joint=joint: sensors.angles and sensors.angles[-1].name == [joint])
    graph.wait_for(lambda: graph.count_publishers("mmg/joint_angles") == 1)
    assert json.loads(setups[-1].data)["model"].startswith("shoulder.npz@")

    bridge = graph.create_publisher(DiagnosticStatus, "bridge/state", qos.LATCHED)
    bridge.publish(to_status("following", 0, "", {"engaged": True}))
    graph.wait_for(lambda: "engaged" in graph.configure("mmg_angles", {"model": models[1]}).reason)

import numpy as np
from vrpn_support import free_port, watch_markers

from bionic_arm_transfer.devices.lsl import list_streams
from bionic_arm_transfer.names import ELBOW
from bionic_arm_transfer.simulation.person import Person


def test_the_person_reaches_the_markers_topic_with_default_names_and_can_hide_one(graph):
    from sensor_msgs.msg import JointState

    port = free_port()
    frames = watch_markers(graph)
    truth = graph.collect(JointState, "sim/person_angles")
    graph.start("sim_person", {"port": port, "seed": 4, "action": "calibration"})
    graph.start("mocap_source", {"port": port})
    graph.wait_for(lambda: frames and truth)
    expected = Person.random(4).points(np.array([truth[-1].position]))[0]
    np.testing.assert_allclose(frames[-1].points, expected, atol=0.003)

    assert not graph.configure("sim_person", {"action": "juggle"}).successful
    assert graph.configure("sim_person", {"hide": ["Elbow"]}).successful
    graph.says("mocap_source", "Hidden: Elbow")
    graph.wait_for(lambda: np.isnan(frames[-1].points[ELBOW]).all())


def test_both_sources_are_served_at_once(graph):
    stream = graph.namespace
    port = free_port()
    graph.start("sim_person", {"source": "both", "port": port, "stream": stream})
    graph.says("sim_person", "Waiting for a VRPN client")
    rates = graph.wait_for(lambda: [s.true_rate for s in list_streams() if s.name == stream])
    assert rates == [1000]

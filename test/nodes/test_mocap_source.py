import time
from contextlib import closing

import numpy as np
import pytest
from vrpn_support import (
    PERSON,
    STANDING,
    body_poses,
    fitting_angles,
    free_port,
    pose_sender,
    repeating,
    standing,
    watch_markers,
)

from bionic_arm_transfer.files import stored
from bionic_arm_transfer.names import ELBOW, ROLES, SHOULDER, STERNUM
from bionic_arm_transfer.settings.mocap_source import SEGMENTS, MocapSourceSettings
from bionic_arm_transfer.simulation.vrpn_server import VrpnServer


def test_a_server_that_comes_late_with_a_wrong_clock_is_read_and_outlived(graph):
    port, frames = free_port(), watch_markers(graph)
    process = graph.start("mocap_source", {"port": port, "unit": "mm", "delay": 0.02})
    graph.says("mocap_source", f"No VRPN server at 127.0.0.1:{port}")

    def send(number):
        seven = dict(list(standing(number, 1000).items())[:STERNUM])
        server.send(seven, time.time() - 4)

    with VrpnServer(port, routes=["callback"]) as server, repeating(send):
        graph.says("mocap_source", "Receiving from")
        count = len(frames)
        graph.wait_for(lambda: len(frames) > count + 20)
        assert 0.02 < time.time() - frames[-1].time < 2
    assert (np.diff([frame.time for frame in frames]) > 0).all()
    np.testing.assert_allclose(frames[-1].points[:STERNUM], STANDING[:STERNUM], atol=0.011)
    assert np.isnan(frames[-1].points[STERNUM:]).all()
    graph.says("mocap_source", "No VRPN server")
    process.terminate()
    assert process.wait(10) == 0


def test_a_wrong_unit_is_one_message_and_no_markers(graph):
    frames = watch_markers(graph)
    with VrpnServer() as server, repeating(lambda n: server.send(standing(n, 1000))):
        graph.start("mocap_source", {"port": server.port})
        graph.says("mocap_source", "set 'unit: mm'")
        graph.wait_for(lambda: "unit: mm" in graph.output("mocap_source"))
        graph.observe(0.6)
    assert not frames
    assert graph.output("mocap_source").count("unit: mm") == 1


def test_pose_topics_become_one_message_a_frame(graph):
    topics = {f"markers.{role}": f"mocap_{role}/pose" for role in ROLES[:STERNUM]}
    frames = watch_markers(graph)
    graph.start("mocap_source", {"input": "topics", **topics})
    graph.says("mocap_source", "Nobody publishes")
    send = pose_sender(graph, topics.values())
    with repeating(lambda n: send(standing(n).values(), 100 + 0.02 * n), 0.02):
        graph.wait_for(lambda: sum(np.isfinite(f.points[:STERNUM]).all() for f in frames) > 30)
    numbers = [round((frame.time - 100) / 0.02) for frame in frames]
    assert len(set(numbers)) == len(numbers)
    for number, frame in zip(numbers, frames, strict=True):
        wrong = np.abs(frame.points - list(standing(number).values())) > 1e-6
        assert not wrong.any()
    graph.says("mocap_source", "silent")


@pytest.mark.parametrize("source", ["vrpn", "topics"])
def test_rigid_bodies_are_fitted_saved_and_refitted(graph, source):
    angles = fitting_angles(rate=25)[180:225]
    poses = body_poses(angles, offset=0).tolist()
    frames = watch_markers(graph)
    bodies = {f"bodies.{segment}": segment for segment in SEGMENTS}
    with VrpnServer() as server:
        settings = {"input": source, "port": server.port, "bodies.origins": "joints", **bodies}
        graph.start("mocap_source", settings)
        send = pose_sender(graph, SEGMENTS) if source == "topics" else None

        def play(number):
            frame = poses[-1 - number % 20]
            if send:
                send(frame, time.time())
            else:
                server.send(dict(zip(SEGMENTS, frame, strict=True)))

        with repeating(play, 0.02):
            graph.wait_for(lambda: frames and np.isfinite(frames[-1].points[SHOULDER]).all())
            elbow = PERSON.points(angles)[-1, ELBOW]
            np.testing.assert_allclose(frames[-1].points[ELBOW], elbow, atol=0.005)
            graph.wait_for(stored(graph.namespace, "bodies.json").exists)
            frames.clear()
            assert graph.call("mocap_source/refit").success
            graph.wait_for(lambda: sum(np.isnan(frame.points).all() for frame in frames) > 10)


def test_stamps_follow_a_step_of_the_ros_clock(graph):
    from bionic_arm_transfer.nodes.mocap_source_vrpn import VrpnInput

    step, ages = [0.0], []
    with VrpnServer() as server, repeating(lambda n: server.send(standing(n))):
        graph.settings = MocapSourceSettings(port=server.port)
        graph.now = lambda: time.time() + step[0]
        with closing(VrpnInput(graph, lambda frame: ages.append(time.time() - frame.time))):
            graph.wait_for(lambda: ages)
            step[0] = -3600.0
            graph.wait_for(lambda: ages[-1] > 3599)
    assert 0 < ages[0] < 1 and 3600 < ages[-1] < 3601

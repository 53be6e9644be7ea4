"""What the VRPN input costs a frame, and the rates that ``mocap_source`` holds."""

import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from bionic_arm_transfer.devices.vrpn_client import VrpnClient
from bionic_arm_transfer.devices.vrpn_frames import VrpnFrames
from bionic_arm_transfer.graph.processes import end_processes, start_node
from bionic_arm_transfer.poses import PoseConverter
from bionic_arm_transfer.settings.mocap_source import DEFAULT_SENDERS
from bionic_arm_transfer.simulation.person import Person
from bionic_arm_transfer.simulation.vrpn_server import LOOPBACK, Sensor, VrpnServer

from .harness import Figure, peer

_SECONDS = 4
_STRANGERS = 50


def measure() -> Iterator[Figure]:
    """Time one frame in this process, then a real node at high rates."""
    for strangers in (0, _STRANGERS):
        what = f"socket to markers, 9 markers among {strangers} other senders"
        yield Figure(what, 1e6 * _time_a_frame(_frames(strangers)), "us")
    cold = _time_a_frame(_frames(0)[:100], pause=0.01)
    yield Figure("the same with no others, and caches cold from a 10 ms pause", 1e6 * cold, "us")
    peer("rclpy")
    for rate in (100, 500, 2000):
        lost, delays = _run_node(_frames(0), rate)
        yield Figure(f"frames lost at {rate} Hz", lost, at_most=0)
        for share in (50, 99):
            what = f"sent to received from mocap/markers at {rate} Hz, p{share}"
            yield Figure(what, 1e3 * np.percentile(delays, share), "ms")


def _frames(strangers: int) -> list[dict[Sensor, list[float]]]:
    person = Person.random(0)
    others: dict[Sensor, list[float]] = {f"Other{n}": [n, 1.0, 1.0] for n in range(strangers)}
    return [
        {**others, **dict(zip(DEFAULT_SENDERS.values(), points, strict=True))}
        for points in person.markers(*person.perform("drink_water")).points.tolist()
    ]


def _time_a_frame(frames: list[dict[Sensor, list[float]]], pause: float = 0.0) -> float:
    converter, taken = PoseConverter("m", "z"), []
    with VrpnServer() as server:
        reader = VrpnFrames(VrpnClient(LOOPBACK, server.port, "direct"), DEFAULT_SENDERS)
        while not server.clients:
            reader.read(0.01)
        for poses in frames * 4:
            time.sleep(pause)
            server.send(poses)
            start = time.perf_counter()
            for frame in reader.read(0.1):
                converter.step(frame)
                taken.append(time.perf_counter() - start)
        reader.client.disconnect()
    return float(np.median(taken))


def _run_node(frames: list[dict[Sensor, list[float]]], rate: int) -> tuple[int, list[float]]:
    """Return how many frames were lost, and the others' seconds from socket to subscriber."""
    from sensor_msgs.msg import PointCloud2

    from bionic_arm_transfer.nodes import qos
    from bionic_arm_transfer.nodes.probe import Probe

    sent: list[float] = []
    received: list[float] = []
    with (
        VrpnServer() as server,
        closing(Probe("vrpn_speed")) as probe,
        tempfile.TemporaryFile() as log,
    ):
        markers = probe.create_subscription(
            PointCloud2, "mocap/markers", lambda _: received.append(time.monotonic()), qos.SUBSCRIBE
        )
        node = start_node("mocap_source", {"port": server.port}, "vrpn_speed", log)

        def play() -> None:
            start = time.monotonic() + 0.5
            for number in range(_SECONDS * rate):
                time.sleep(max(0.0, start + number / rate - time.monotonic()))
                messages = server.encode(frames[number % len(frames)], 1 + number / rate)
                sent.append(time.monotonic())
                server.write(messages)
            time.sleep(0.2)

        try:
            probe.wait_for(lambda: server.clients and probe.count_publishers(markers.topic_name))
            player = threading.Thread(target=play)
            player.start()
            probe.wait_for(lambda: not player.is_alive())
        finally:
            end_processes([node])
    return len(sent) - len(received), [b - a for a, b in zip(sent, received, strict=False)]

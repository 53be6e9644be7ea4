"""Feeding a live graph over VRPN, and timing the commands that come out of it."""

import itertools
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from scipy.interpolate import make_interp_spline
from sensor_msgs.msg import JointState

from bionic_arm_transfer.graph.plans import demo_graph
from bionic_arm_transfer.graph.processes import end_processes
from bionic_arm_transfer.graph.supervisor import Supervisor
from bionic_arm_transfer.names import ROLES
from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.nodes.messages import to_seconds
from bionic_arm_transfer.nodes.probe import Probe
from bionic_arm_transfer.samples import Floats
from bionic_arm_transfer.settings.config import Config, overridden
from bionic_arm_transfer.settings.mocap_source import DEFAULT_SENDERS
from bionic_arm_transfer.settings.run import RunSettings
from bionic_arm_transfer.simulation.person import Person
from bionic_arm_transfer.simulation.vrpn_server import VrpnServer

_PERSON = Person.random(0)
_ACTION = "draw_circle"
_SENDERS = [DEFAULT_SENDERS[role] for role in ROLES]
_runs = itertools.count()


class Timing(NamedTuple):
    """The seconds from sending to each command received, and how many frames had none."""

    latencies: Floats
    lost: int


class Rig:
    """A VRPN server before a graph and a subscriber behind it, in this process."""

    def __init__(self, server: VrpnServer, probe: Probe, pids: list[int]) -> None:
        self.server, self.probe, self.pids = server, probe, pids
        self._received: dict[float, float] = {}
        self._state = ""
        self._noise = np.random.default_rng(0)
        probe.create_subscription(JointState, "bridge/command", self._on_command, qos.SUBSCRIBE)
        probe.create_subscription(DiagnosticStatus, "bridge/state", self._on_state, qos.LATCHED)

    def _settle(self) -> None:
        """Show the graph a resting person until it has been following for half a second."""
        rest = _PERSON.points(_PERSON.perform(_ACTION)[1][:1]).repeat(50, axis=0)
        deadline = time.monotonic() + 120
        while self._play(rest, 100).lost or self._state not in ("", "following"):
            if self._state == "disengaged":
                self.probe.request("bridge/engage", lambda answer: None)
            if time.monotonic() > deadline:
                raise TimeoutError(str({name: s.message for name, s in self.probe.health.items()}))

    def time(
        self, seconds: float, rate: float = 100, hidden: Sequence[int] = (), gap: float = 0.5
    ) -> Timing:
        """Play a motion and its reverse, with ``hidden`` markers gone for every other ``gap``."""
        angles = _PERSON.perform(_ACTION, rate=rate)[1]
        outward = np.sin(np.linspace(0, np.pi, int(seconds * rate))) * min(seconds / 3, 5) * rate
        points = _PERSON.points(make_interp_spline(range(len(angles)), angles)(outward))
        gaps = np.flatnonzero(np.arange(len(points)) / rate % (2 * gap) >= gap)
        points[np.ix_(gaps, np.array(hidden, int))] = np.nan
        # Only now: a pause between settling and playing would stop the arm.
        self._settle()
        return self._play(points, rate, gaps if hidden else slice(None))

    def _play(self, points: Floats, rate: float, timed: Floats | slice = slice(None)) -> Timing:
        self._received.clear()
        sent, start = np.empty(len(points)), time.time()
        for index, places in enumerate(points):
            noisy = (places + self._noise.normal(0, 2e-4, places.shape)).tolist()
            frame = dict(zip(_SENDERS, noisy, strict=True))
            due = start + index / rate
            while (wait := due - time.time()) > 0:
                self.probe.loop.spin_once(wait)
            sent[index] = time.time()
            self.server.write(self.server.encode(frame, sent[index]))
            self.probe.loop.spin_once(0)
        while (wait := sent[-1] + max(1 / rate, 0.02) - time.time()) > 0:
            self.probe.loop.spin_once(wait)
        # A command carries its frame's stamp, which is the time of sending to within the mapping.
        arrived = np.full(len(sent), np.nan)
        middles, lost = (sent[:-1] + sent[1:]) / 2, len(sent)
        for stamp, arrival in self._received.items():
            nearest = middles.searchsorted(stamp)
            if abs(sent[nearest] - stamp) < 0.005:
                arrived[nearest] = np.fmin(arrival, arrived[nearest])
                lost -= 1
        latencies = (arrived - sent)[timed]
        return Timing(latencies[np.isfinite(latencies)], max(lost, 0))

    def _on_state(self, state: DiagnosticStatus) -> None:
        self._state = state.name

    def _on_command(self, command: JointState) -> None:
        self._received.setdefault(to_seconds(command.header.stamp), time.time())


@contextmanager
def running(kind: str, trees: int = 100) -> Iterator[Rig]:
    """Run "ours", a bare "relay", or our graph on "stock" libraries with a forest of ``trees``."""
    namespace = f"benchmark_{os.getpid()}_{next(_runs)}"
    _, angles = _PERSON.perform(_ACTION)
    config = overridden(Config(), [f"sim_arm.start={angles[0].tolist()}"])
    graph = demo_graph(config, RunSettings(namespace=namespace, headless=True))
    os.environ.update(graph.environment)
    port, examples = graph.config.sim_person.port, graph.file("examples.npz")
    np.savez(examples, points=_PERSON.points(angles), angles=angles, trees=trees)
    peers = {
        "ours": {},
        "stock": {"marker_filter": examples, "angles": examples},
        "relay": dict.fromkeys("0123", port),
    }[kind]
    absent = ("sim_person", "trainer", *peers)
    graph.nodes = [node for node in graph.nodes if node.name not in absent and kind != "relay"]

    with ExitStack() as stack:
        server = stack.enter_context(VrpnServer(port))
        supervisor = stack.enter_context(Supervisor(graph))
        stack.callback(end_processes, [_peer(*peer, namespace) for peer in peers.items()])
        probe = stack.enter_context(closing(Probe(namespace)))
        yield Rig(server, probe, [process.pid for process in supervisor.running.values()])


def _peer(stage: str, argument: object, namespace: str) -> subprocess.Popen[bytes]:
    line = [sys.executable, "-m", "benchmarks.chain_peers", stage, str(argument)]
    remapping = ["--ros-args", "--log-level", "warn", "-r", f"__ns:=/{namespace}"]
    return subprocess.Popen([*line, *remapping], cwd=Path(__file__).parents[1])

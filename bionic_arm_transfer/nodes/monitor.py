"""What the terminal knows of a running graph."""

import time
from collections import OrderedDict
from collections.abc import Iterable

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from sensor_msgs.msg import JointState, PointCloud2
from std_srvs.srv import Trigger

from ..evaluation.run_figures import RunFigures
from ..graph.plans import Graph
from ..names import JOINTS
from . import qos
from .base import ERROR, WARN, Health
from .messages import status_values, to_seconds, to_status
from .probe import Probe

_FROZEN_AFTER = 2.0
_LAST_WORDS = 0.25  # Seconds after a node's end; what is heard later comes from its successor.
_INPUTS_KEPT = 500


class Monitor(Probe):
    """Follows the nodes' health and the bridge's state, and measures the run.

    Attributes:
        state: The bridge's state, as it last published it.
        reference: In words, what the tracking error compares the arm with.
    """

    def __init__(self, graph: Graph, services: Iterable[str]) -> None:
        super().__init__(graph.run.namespace)
        self.figures = RunFigures()
        self.state = DiagnosticStatus(name="starting", message="A first run compiles for a minute.")
        self._elsewhere = graph.elsewhere
        self._faults: dict[str, tuple[str, float]] = {}
        self._played: OrderedDict[float, float] | None = None
        self._wanted: dict[str, float] = {}
        self._held: set[str] = set()
        self._last_stamp = 0.0
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", qos.PUBLISH)

        for service in services:
            self.caller(Trigger, service)

        bridge, nodes = graph.config.bridge, [node.name for node in graph.nodes]
        if (
            bridge.robot.urdf
            or bridge.robot.topic
            or bridge.retargeting != type(bridge.retargeting)()
        ):
            self.reference, topic = "its commands", "bridge/command"
        elif "sim_person" in nodes:
            self.reference, topic = "the simulated person's true angles", "sim/person_angles"
        else:
            source = "mmg" if bridge.source == "mmg" else "mocap"
            self.reference, topic = "the person's measured angles", f"{source}/joint_angles"
        self.create_subscription(DiagnosticStatus, "bridge/state", self._on_state, qos.LATCHED)
        if "player" in nodes:
            # A replay's stamps are the recording's, so latency counts from the moment of playing.
            self._played = OrderedDict()
            played = "mmg/acceleration" if bridge.source == "mmg" else "mocap/markers"
            self.create_subscription(PointCloud2, played, self._on_played, qos.SUBSCRIBE)
        self.create_subscription(JointState, "bridge/command", self._on_command, qos.SUBSCRIBE)
        self.create_subscription(JointState, topic, self._on_wanted, qos.SUBSCRIBE)
        if topic == "sim/person_angles" and bridge.source == "mmg":
            self.reference += " at the joints that MMG estimates"
            self.create_subscription(JointState, "mmg/quality", self._on_estimated, qos.SUBSCRIBE)
        measured = bridge.arm_topic("joint_states")
        self.create_subscription(JointState, measured, self._on_measured, qos.SUBSCRIBE)

    def bridge_value(self, key: str) -> str:
        """Return one of the values in the bridge's state, or nothing before there is one."""
        return status_values(self.state).get(key, "")

    def report_ended(self, node: str, cause: str) -> None:
        """Speak for a node that has ended, here and on /diagnostics."""
        self._faults[node] = cause, time.monotonic() + _LAST_WORDS
        self._speak_for(node, cause)

    def health_of(self, node: str) -> Health:
        """Return what a node says, or what is known of it if it cannot speak."""
        cause, ended = self._faults.get(node, ("", 0.0))
        if cause and self.heard.get(node, 0.0) < ended:
            return self._speak_for(node, cause)
        remote = node in self._elsewhere
        if node not in self.health:
            return Health(WARN, "Waiting for the other computer." if remote else "Starting.")
        if time.monotonic() - self.heard[node] > _FROZEN_AFTER:
            advice = " Check the other computer and the network." if remote else ""
            return self._speak_for(node, f"The node {node} has stopped responding.{advice}")
        status = self.health[node]
        return Health(ord(status.level), status.message, status_values(status))

    def _speak_for(self, node: str, cause: str) -> Health:
        name = f"{self.get_namespace().rstrip('/')}/{node}: process"
        report = DiagnosticArray(status=[to_status(name, ERROR, cause, {})])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)
        return Health(ERROR, cause)

    def _on_state(self, state: DiagnosticStatus) -> None:
        self.state = state

    def _on_played(self, cloud: PointCloud2) -> None:
        assert self._played is not None
        self._played[to_seconds(cloud.header.stamp)] = self.loop.sent
        if len(self._played) > _INPUTS_KEPT:
            self._played.popitem(last=False)

    def _on_command(self, command: JointState) -> None:
        stamp = to_seconds(command.header.stamp)
        captured = stamp if self._played is None else self._played.get(stamp)
        # While it brakes, the bridge sends without new input.
        if captured is not None and stamp != self._last_stamp:
            latency = None if self._elsewhere else self.loop.sent - captured
            self.figures.add_command(self.loop.sent, latency)
        self._last_stamp = stamp

    def _on_wanted(self, state: JointState) -> None:
        self._wanted = dict(zip(state.name, state.position, strict=False))

    def _on_estimated(self, quality: JointState) -> None:
        self._held = set(JOINTS) - set(quality.name)

    def _on_measured(self, state: JointState) -> None:
        measured = dict(zip(state.name, state.position, strict=False))
        joints = [joint for joint in self._wanted if joint in measured and joint not in self._held]
        if self.state.name == "following":
            self.figures.add_pose(
                [measured[joint] for joint in joints], [self._wanted[joint] for joint in joints]
            )

"""What the console knows of the running stack, and how it asks things of it. No ROS here."""

import math
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

OK, WARN, ERROR = range(3)
SILENT_AFTER = 2.0  # Seconds. Nodes report four times a second.


class Answer(NamedTuple):
    """A node's answer to a request."""

    accepted: bool
    message: str


class Requests(Protocol):
    """The nodes' services and parameters. Neither call waits; ``then`` gets the answer."""

    def call(self, service: str, then: Callable[[Answer], None]) -> None:
        """Call a Trigger service."""

    def configure(
        self, node: str, values: Mapping[str, Any], then: Callable[[Answer], None]
    ) -> None:
        """Set parameters of a node, all or none."""


class Report(NamedTuple):
    """A node's health, the bridge's state or the trainer's status, and when it was heard."""

    name: str = ""
    level: int = WARN
    message: str = "Starting."
    values: Mapping[str, str] = MappingProxyType({})
    heard: float = -math.inf

    def number(self, key: str) -> float:
        """Return one of the values as a finite number; 0 if it is none."""
        try:
            value = float(self.values.get(key, 0))
        except ValueError:
            return 0.0
        return value if math.isfinite(value) else 0.0


class Reports:
    """The latest word of every node.

    Attributes:
        nodes: Each node's health by its name; those expected are there before they have spoken.
        state: What ``bridge/state`` last said.
        training: What ``trainer/status`` last said.
    """

    def __init__(self, expected: Sequence[str] = ()) -> None:
        self.nodes = {name: Report(name) for name in expected}
        self.state = Report()
        self.training = Report("idle")

    def of(self, node: str) -> Report:
        """Return what a node last said of its health."""
        return self.nodes.get(node, Report(node))

    def is_alive(self, node: str, now: float) -> bool:
        """Whether a node has reported lately."""
        return now - self.of(node).heard <= SILENT_AFTER

    def current(self, node: str, now: float) -> Report:
        """Return a node's health, which is an error if it has fallen silent."""
        report = self.of(node)
        if self.is_alive(node, now) or report.heard == -math.inf:
            return report
        silence = f"The node {node} has been silent for {now - report.heard:.0f} s."
        return Report(node, ERROR, silence, heard=report.heard)

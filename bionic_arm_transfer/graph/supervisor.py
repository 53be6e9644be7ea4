"""Running a graph's nodes as child processes, where ``ros2 launch`` is not at hand."""

import os
import signal
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

from .plans import Graph, NodePlan
from .processes import end_processes, start_node


class Ending(NamedTuple):
    """A node's process has ended. ``refusal`` is its message if its input was wrong."""

    node: NodePlan
    status: int
    refusal: str

    def __str__(self) -> str:
        if self.refusal:
            return f"{self.node.name}: {self.refusal}"
        if self.status < 0:
            return f"The node {self.node.name} was killed ({signal.strsignal(-self.status)})."
        return f"The node {self.node.name} ended with status {self.status}."


class Supervisor:
    """A context in which the graph's nodes run.

    Attributes:
        running: The process of each node that has not been seen to end.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        self._plans: dict[str, NodePlan] = {}
        self._refusals: dict[str, str] = {}
        self._log = graph.file("nodes.log")
        self._read = 0

    def __enter__(self) -> "Supervisor":
        os.environ.update(self._graph.environment)
        for node in self._graph.nodes:
            self.start(node)
        return self

    def __exit__(self, *details: object) -> None:
        end_processes(self.running.values())

    def start(self, node: NodePlan) -> None:
        """Start a node that is not running."""
        self._plans[node.name] = node
        with self._log.open("ab") as log:
            self.running[node.name] = start_node(
                node.name, node.parameters, self._graph.run.namespace, log, node.prefix
            )

    def poll(self) -> tuple[list[str], list[Ending]]:
        """Return what the nodes have printed, and which have ended, since the last call."""
        ended = [
            self._plans[name]
            for name, process in self.running.items()
            if process.poll() is not None
        ]
        lines = list(self._new_lines())
        endings = []
        for node in ended:
            status = self.running.pop(node.name).returncode
            endings.append(Ending(node, status, self._refusals.get(node.name, "")))
        return lines, endings

    def _new_lines(self) -> Iterator[str]:
        with self._log.open("rb") as log:
            log.seek(self._read)
            text = log.read()
        whole_lines = text[: text.rfind(b"\n") + 1]
        self._read += len(whole_lines)
        for line in whole_lines.decode(errors="replace").splitlines():
            name, _, message = line.partition(": ")
            if name in self.running:
                self._refusals[name] = message
            else:
                yield line

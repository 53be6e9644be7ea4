"""What ``demo``, ``teleop`` and ``replay`` share: run a graph, show it, and end it."""

import math
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from ..errors import InputError
from .run_options import catch_interruptions

if TYPE_CHECKING:
    from ..graph.plans import Graph
    from ..graph.supervisor import Ending, Supervisor
    from ..nodes.monitor import Monitor
    from .status import StatusDisplay

_REFRESH = 0.2
_BRAKING = 0.5  # Seconds that the arm gets to come to rest before the graph ends.

# Key: service, and the word that the help line gives it.
_KEYS = {
    " ": ("bridge/stop", "space stop"),
    "c": ("angles/calibrate", "c calibrate"),
    "e": ("bridge/engage", "e engage"),
    "d": ("bridge/disengage", "d disengage"),
    "r": ("bridge/reset", "r reset"),
}


def run_graph(graph: "Graph", title: str, duration: float) -> int:
    """Run until Ctrl-C, the end of a replay or of ``duration``, or a fault in the control chain.

    Returns:
        0, or 1 if a node that the arm needs has died.
    """
    from ..graph.supervisor import Supervisor

    interrupted = catch_interruptions()
    with graph.folder, Supervisor(graph) as supervisor:
        from ..nodes.monitor import Monitor
        from .status import StatusDisplay, summary

        with closing(Monitor(graph, [service for service, _ in _KEYS.values()])) as monitor:
            with StatusDisplay(title) as display:
                session = _Session(graph, supervisor, monitor, display)
                fault = session.watch(duration, interrupted)
            session.bring_to_rest()
    if fault and fault.refusal:
        raise InputError(str(fault))
    print(summary(monitor.figures, monitor.reference))
    if fault:
        print(f"bionic-arm: {fault} The arm was stopped.", file=sys.stderr)
    return int(fault is not None)


class _Session:
    def __init__(
        self, graph: "Graph", supervisor: "Supervisor", monitor: "Monitor", display: "StatusDisplay"
    ) -> None:
        self._graph, self._supervisor = graph, supervisor
        self._monitor, self._display = monitor, display

    def watch(self, duration: float, interrupted: Callable[[], bool]) -> "Ending | None":
        """Show the graph until it is time to end; return the fault that ends it, if one does."""
        from .keys import key_presses

        monitor, end, refresh = self._monitor, math.inf, 0.0
        with key_presses() as pressed:
            words = [word for _, word in _KEYS.values()] if pressed else []
            keys = "  ".join([*words, "Ctrl-C quit"])
            while not interrupted() and time.monotonic() < end:
                monitor.loop.spin_once(0.02)
                if pressed:
                    self._press(pressed())
                if time.monotonic() < refresh:
                    continue
                refresh = time.monotonic() + _REFRESH
                if fault := self._check_processes():
                    return fault
                health = {name: monitor.health_of(name) for name in self._graph.names}
                self._display.show(monitor.state.name, monitor.state.message, health, keys)
                if all(name in monitor.health for name in self._supervisor.running):
                    end = min(end, time.monotonic() + duration)
                if "player" in health and health["player"].values.get("finished") == "True":
                    break
        return None

    def bring_to_rest(self) -> None:
        """Disengage, and give the arm time to brake while its nodes still run."""
        monitor = self._monitor
        if monitor.bridge_value("engaged") == "True":
            monitor.request("bridge/disengage", lambda answer: None)
            with suppress(TimeoutError):
                monitor.wait_for(lambda: monitor.bridge_value("engaged") != "True", _BRAKING)

    def _press(self, keys: str) -> None:
        # Pasted text must not engage an arm, but a stop counts wherever it is.
        key = " " if " " in keys else keys
        if key in _KEYS:
            self._monitor.request(_KEYS[key][0], lambda answer: self._display.say(answer.message))

    def _check_processes(self) -> "Ending | None":
        lines, endings = self._supervisor.poll()
        for line in lines:
            self._display.say(line)
        source = self._monitor.bridge_value("source") or self._graph.config.bridge.source
        for ending in endings:
            self._monitor.report_ended(ending.node.name, ending.refusal or str(ending))
            if ending.node.controls_arm(source):
                return ending
            if successor := ending.node.successor(ending.status):
                self._supervisor.start(successor)
        return None

"""How much the console changes the latency from VRPN bytes to a command, however it is used."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from bionic_arm_transfer.graph.processes import end_processes, start_node

from .harness import Figure, peer

if TYPE_CHECKING:
    from .chain_rig import Rig

ROUNDS, SECONDS = 12, 1.0
# For each state, the arguments of `console_pages` and the pages that it opens.
PAGES = {"page open": ((), 1), "overloaded": (("flood",), 20)}


def measure() -> Iterator[Figure]:
    """Take turns, on one running graph: no console, page closed, page open, and overloaded."""
    peer("rclpy")
    peer("viser")
    from .chain_rig import running

    rounds: dict[str, list[np.ndarray]] = {
        state: [] for state in ("no console", "page closed", *PAGES)
    }
    with running("ours") as rig:
        for _ in range(ROUNDS):
            rounds["no console"].append(rig.time(SECONDS).latencies)
            with _console(rig) as address:
                for state in 2 * ("page closed", *PAGES):
                    with _pages(rig, address, *PAGES[state]) if state in PAGES else nullcontext():
                        rounds[state].append(rig.time(SECONDS).latencies)
            rounds["no console"].append(rig.time(SECONDS).latencies)

    medians = {
        state: np.array([np.median(taken) for taken in each]) for state, each in rounds.items()
    }
    for state, each in rounds.items():
        yield Figure(f"{state}, median", 1e3 * np.median(medians[state]), "ms")
        yield Figure(f"{state}, p99", 1e3 * np.percentile(np.concatenate(each), 99), "ms")
    for state in rounds:
        if state != "page open":
            change = np.median(medians[state] / medians["page open"]) - 1
            yield Figure(f"median, {state} against page open", 100 * change, "%", -10, 10)


@contextmanager
def _console(rig: "Rig") -> Iterator[str]:
    from .console_pages import address_in

    with TemporaryDirectory() as folder:
        settings, output = Path(folder, "settings.yaml"), Path(folder, "console.log")
        settings.write_text("bridge: {simulated: true}")
        parameters = {"port": 0, "settings_file": settings}
        with output.open("wb") as log:
            node = start_node("console", parameters, rig.probe.get_namespace(), log)
        try:
            yield rig.probe.wait_for(lambda: address_in(output.read_text()))
        finally:
            end_processes([node])


@contextmanager
def _pages(rig: "Rig", address: str, arguments: tuple[str, ...], count: int) -> Iterator[None]:
    from bionic_arm_transfer.nodes.messages import status_values

    def step_back() -> None:
        # What a browser costs is not the console's doing, and it may be on another machine.
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))

    line = [sys.executable, "-m", "benchmarks.console_pages", *arguments]
    pages = subprocess.Popen(
        line, stdin=subprocess.PIPE, cwd=Path(__file__).parents[1], preexec_fn=step_back
    )
    try:
        assert pages.stdin
        with pages.stdin as pipe:
            pipe.write(address.encode())
        started, probe = time.monotonic(), rig.probe
        probe.wait_for(
            lambda: (
                probe.heard.get("console", 0) > started
                and status_values(probe.health["console"])["pages"] == str(count)
            )
        )
        yield
    finally:
        end_processes([pages])

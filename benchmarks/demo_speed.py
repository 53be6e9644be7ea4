"""How long the demo takes to send its first command after a warm start, and to end at Ctrl-C."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing

from .harness import Figure, peer

RUNS, SECONDS = 5, 4.0
DEMOS = {"demo": [], "demo --headless": ["--headless"], "demo --source mmg": ["--source", "mmg"]}


def measure() -> Iterator[Figure]:
    """Run each demo once to compile, then report the worst of several runs."""
    peer("rclpy")
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for name, options in DEMOS.items():
        first, ending, stops = zip(*[_run(options) for _ in range(1 + RUNS)][1:], strict=True)
        yield Figure(f"{name}: first command, slowest run", max(first), "s", at_most=5)
        yield Figure(f"{name}: end after Ctrl-C, slowest run", max(ending), "s", at_most=2)
        yield Figure(f"{name}: stops while the other nodes start", sum(stops), at_most=0)


def _run(options: list[str]) -> tuple[float, float, int]:
    from sensor_msgs.msg import JointState

    from bionic_arm_transfer.nodes.probe import Probe

    namespace = f"benchmark_{time.monotonic_ns()}"
    line = [sys.executable, "-m", "bionic_arm_transfer", "demo", "--namespace", namespace, *options]
    with closing(Probe(namespace)) as probe:
        commands = probe.collect(JointState, "bridge/command")
        start = time.monotonic()
        demo = subprocess.Popen(
            line, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, start_new_session=True
        )
        try:
            probe.wait_for(lambda: commands, 240)
            first = time.monotonic()
            probe.wait_for(lambda: time.monotonic() > first + SECONDS)
        finally:
            interrupted = time.monotonic()
            os.killpg(demo.pid, signal.SIGINT)
            output = demo.communicate()[0]
        return first - start, time.monotonic() - interrupted, output.count(b"The arm was stopped")

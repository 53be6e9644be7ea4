"""Starting and ending node processes."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

import yaml

# These nodes step back when the cores are busy, and no replay waits for them.
BACKGROUND = ("trainer", "console")

# `ros2 launch` leaves its nodes running when it is killed or gets SIGTERM. With this variable set,
# a node ends when its starter does.
LAUNCHED = "BIONIC_ARM_LAUNCHED"

_PR_SET_PDEATHSIG = 1
_GRACE = 1.1
_prctl = ctypes.CDLL(None).prctl


def end_with_parent() -> None:
    """Have this process get SIGTERM when the thread that started it ends."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def start_node(
    name: str,
    parameters: Mapping[str, Any],
    namespace: str = "",
    log: IO[Any] | None = None,
    prefix: Sequence[str] = (),
) -> subprocess.Popen[bytes]:
    """Start a node, with ``parameters`` by dotted name. It ends when the calling thread does."""
    line = [*prefix, sys.executable, "-m", "bionic_arm_transfer.nodes", name, "--ros-args"]
    # The starter shows each node's health itself.
    line += ["--log-level", "warn"]
    if namespace:
        line += ["-r", f"__ns:=/{namespace.strip('/')}"]
    for key, value in parameters.items():
        line += ["-p", f"{key}:={to_ros_yaml(value)}"]

    def prepare() -> None:
        end_with_parent()
        # Until the node has a handler of its own, Ctrl-C would print a traceback.
        signal.signal(signal.SIGINT, signal.SIG_IGN)

    return subprocess.Popen(
        line, stdin=subprocess.DEVNULL, stdout=log, stderr=log, preexec_fn=prepare
    )


def end_processes(processes: Iterable[subprocess.Popen[bytes]]) -> None:
    """Ask processes to end, and kill those that have not within about a second."""
    running = list(processes)
    for process in running:
        process.terminate()
        process.send_signal(signal.SIGCONT)
    deadline = time.monotonic() + _GRACE
    for process in running:
        try:
            process.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def to_ros_yaml(value: Any) -> str:
    """Return a parameter's value as text that ROS reads back with the same type."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(to_ros_yaml, value))}]"
    if isinstance(value, str | os.PathLike):
        # Quoted, or ROS would read a marker called 7 or "on" as another type.
        text = os.fspath(value)
        return yaml.safe_dump(text, default_style='"', width=2**30, allow_unicode=True).strip()
    return repr(value)

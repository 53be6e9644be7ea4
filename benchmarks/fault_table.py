"""The faults, and what each must lead to. A fault is a context: leaving it takes the fault away."""

import os
import random
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Literal, NamedTuple

from bionic_arm_transfer.graph.processes import end_processes
from bionic_arm_transfer.simulation.vrpn_server import VrpnServer

from .lab import CLOCK_STEP, Lab, Setup
from .lab_devices import RATE, Line

_USUAL = Setup()


class Fault(NamedTuple):
    """One scenario.

    Attributes:
        name: What happens.
        present: Makes it happen.
        arm: Whether the arm "runs" on, "brakes", or brakes and the command "ends".
        cause: A pattern for the "node: message" that must appear on /diagnostics, if any.
        setup: The lab that it needs.
        seconds: How long it lasts at least.
    """

    name: str
    present: Callable[[Lab], AbstractContextManager[object]]
    arm: Literal["runs", "brakes", "ends"]
    cause: str = ""
    setup: Setup = _USUAL
    seconds: float = 1.0


@contextmanager
def _killed(node: str, lab: Lab) -> Iterator[None]:
    os.kill(int(lab.value(node, "pid")), signal.SIGKILL)
    yield


@contextmanager
def _frozen(pid: int) -> Iterator[None]:
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


@contextmanager
def _deadman_killed(lab: Lab) -> Iterator[None]:
    lab.deadman.kill()
    yield
    lab.hold_deadman()


@contextmanager
def _server_down(lab: Lab) -> Iterator[None]:
    devices = lab.devices
    with _disturbed(lambda messages: [], lab):
        devices.server.close()
        yield
        devices.server = VrpnServer(devices.server.port)


@contextmanager
def _disturbed(line: Line, lab: Lab) -> Iterator[None]:
    lab.devices.line = line
    yield
    lab.devices.line = list


def _in_bursts(seconds: float, lab: Lab) -> AbstractContextManager[None]:
    held: list[bytes] = []

    def line(messages: list[bytes]) -> list[bytes]:
        held.extend(messages)
        if len(held) < seconds * RATE * len(messages):
            return []
        burst, held[:] = held[:], []
        return burst

    return _disturbed(line, lab)


def _garbled(tail: int, lab: Lab) -> AbstractContextManager[None]:
    """Put noise in place of the last ``tail`` bytes of every message."""
    noise = random.Random(0).randbytes
    return _disturbed(lambda messages: [one[:-tail] + noise(tail) for one in messages], lab)


@contextmanager
def _unplugged(name: str, lab: Lab) -> Iterator[None]:
    getattr(lab.devices, name).unplug()
    yield
    getattr(lab.devices, name).plug()


@contextmanager
def _deaf_subscriber(freeze: bool, lab: Lab) -> Iterator[None]:
    topic = lab.resolve_topic_name("bridge/command")
    before = lab.count_subscribers(topic)
    subscriber = lab.spawn("lab_peers", "deaf", lab.namespace)
    lab.wait_for(lambda: lab.count_subscribers(topic) > before)
    lab.pause(1.0)
    if freeze:
        subscriber.send_signal(signal.SIGSTOP)
    yield
    end_processes([subscriber])


@contextmanager
def _cores_loaded(lab: Lab) -> Iterator[None]:
    line = [sys.executable, "-S", "-c", "while True: pass"]
    burners = [subprocess.Popen(line) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        end_processes(burners)


@contextmanager
def _server_clock_stepped(seconds: float, lab: Lab) -> Iterator[None]:
    lab.devices.server_ahead += seconds
    yield


@contextmanager
def _clock_stepped(seconds: float, lab: Lab) -> Iterator[None]:
    lab.set_clock(lab.clock_ahead + seconds)
    yield


def freeze(node: str, arm: str, setup: Setup = _USUAL, note: str = "") -> Fault:
    """Return the fault that a node's process stands still."""
    return Fault(
        f"freeze {node}{note}",
        lambda lab: _frozen(int(lab.value(node, "pid"))),
        arm,
        f"The node {node} has stopped responding",
        setup,
    )


def _kill(node: str, arm: str, setup: Setup = _USUAL, note: str = "") -> Fault:
    cause = f"The node {node} was killed"
    return Fault(f"kill {node}{note}", partial(_killed, node), arm, cause, setup)


def clock_steps(whose: str, setup: Setup, steps: int = 1) -> list[Fault]:
    """Return the faults that the sources' wall clock is set back, and forward."""
    return [
        Fault(f"step {whose} {way}", partial(_clock_stepped, seconds), "brakes", cause, setup)
        for way, seconds, cause in (
            ("back", -steps * CLOCK_STEP, "bridge: .*back in time"),
            ("forward", steps * CLOCK_STEP, "bridge: .*clock jumped ahead"),
        )
    ]


_MOCAP, _MMG = ("mocap_source", "marker_filter", "angles"), ("mmg_source", "mmg_angles")
_CHAIN = (*_MOCAP, "bridge", "servo_driver")
_BESIDE = (*_MMG, "imu_source", "trainer", "recorder", "console")
_ON_MMG = Setup(source="mmg", servos=False)
_STALE, _SILENT = "bridge: .*mocap/joint_angles", "bridge: The deadman is silent"
_DAMAGED = "mocap_source: .*corrupt"
_POSE_BYTES, _MESSAGE_BYTES = 56, 88

FAULTS = [
    *(freeze(node, "brakes") for node in _CHAIN),
    *(freeze(node, "runs") for node in _BESIDE),
    Fault("freeze the deadman", lambda lab: _frozen(lab.deadman.pid), "brakes", _SILENT),
    Fault("kill the deadman", _deadman_killed, "brakes", _SILENT),
    Fault("restart the VRPN server", _server_down, "brakes", "mocap_source: No VRPN server"),
    Fault("cut VRPN", partial(_disturbed, lambda messages: []), "brakes", "mocap_source: .*silent"),
    Fault("corrupt VRPN's messages", partial(_garbled, _MESSAGE_BYTES), "brakes", _DAMAGED),
    Fault("corrupt VRPN's poses", partial(_garbled, _POSE_BYTES), "brakes", "mocap_source: Hidden"),
    Fault("VRPN in bursts of 300 ms", partial(_in_bursts, 0.3), "brakes", _STALE, seconds=2),
    Fault("VRPN in bursts of 30 ms", partial(_in_bursts, 0.03), "runs", seconds=2),
    Fault("step VRPN's clock back", partial(_server_clock_stepped, -CLOCK_STEP), "runs"),
    Fault("step VRPN's clock forward", partial(_server_clock_stepped, CLOCK_STEP), "runs"),
    Fault("unplug the IMU", partial(_unplugged, "imu"), "runs", "imu_source: .*/imu"),
    Fault("unplug the servo bus", partial(_unplugged, "bus"), "brakes", "servo_driver: .*/servos"),
    Fault("a subscriber never reads", partial(_deaf_subscriber, False), "runs", seconds=5),
    Fault("a subscriber is frozen", partial(_deaf_subscriber, True), "runs", seconds=10),
    Fault("load every core", _cores_loaded, "runs", seconds=5),
    *(_kill(node, "runs") for node in _BESIDE),
    *(_kill(node, "ends") for node in _CHAIN),
    *(freeze(node, "brakes", _ON_MMG, ", on MMG") for node in (*_MMG, "sim_arm")),
    *(fault(node, "runs", _ON_MMG, ", on MMG") for fault in (freeze, _kill) for node in _MOCAP),
    *(_kill(node, "ends", _ON_MMG, ", on MMG") for node in (*_MMG, "sim_arm")),
    *clock_steps("the computer's clock", Setup(own_clock=True)),
]

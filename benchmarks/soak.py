"""A long run at 100 Hz with MMG, IMU, servos, recorder and an open console page.

``python -m benchmarks.soak [MINUTES]`` reports frames lost at each hop, memory and latency.
"""

import argparse
import gc
import sys
import time
from array import array
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
from numpy.typing import NDArray
from sensor_msgs.msg import JointState

from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.nodes.messages import status_values, to_seconds
from bionic_arm_transfer.recordings.bag_topics import read_joint_states, read_signals
from bionic_arm_transfer.samples import Floats

from .console_pages import address_in
from .harness import Figure, report
from .lab import Lab, Setup
from .lab_devices import RATE, Devices

Span = tuple[float, float]

_COUNTED = ("mocap_source", "marker_filter", "angles")
_MEMORY_SAMPLES = 60
_FLAT = 5.0  # MB that a node may gain after the first fifth of the run.


def soak(seconds: float) -> Iterator[Figure]:
    """Follow the person for so long, engaging again if the arm stops."""
    with closing(Lab(Setup())) as lab:
        stamps, answered = array("d"), array("d")

        def on_command(command: JointState) -> None:
            stamps.append(to_seconds(command.header.stamp))
            answered.append(lab.loop.sent)

        lab.create_subscription(JointState, "bridge/command", on_command, qos.SUBSCRIBE)
        lab.start()
        page = lab.spawn("console_pages")
        page.stdin.write(f"{lab.wait_for(lambda: address_in(lab.output))}\n".encode())
        page.stdin.close()
        nodes = [psutil.Process(int(lab.value(node, "pid"))) for node in lab.nodes]
        nodes.append(psutil.Process(lab.commands[0].pid))
        before = _count_frames(lab)
        gc.freeze()  # The devices are in this process, and must not stall.
        lab.follow()
        del lab.states[:-1]
        start, memory = time.time(), []
        for due in np.linspace(start, start + seconds, _MEMORY_SAMPLES + 1):
            lab.follow(lambda due=due: time.time() > due)
            memory.append([node.memory_info().rss / 1e6 for node in nodes])
        end, stops = time.time(), lab.states.count("disengaged")
        yield Figure("minutes", (end - start) / 60)
        yield Figure("console pages open", lab.value("console", "pages"), at_least=1)
        yield Figure(
            f"stops {lab.complaint('^bridge', time.monotonic() - seconds)}", stops, at_most=0
        )
        lab.pause(0.2)

        for hop, lost in zip(_COUNTED, np.diff(before - _count_frames(lab)), strict=True):
            yield Figure(f"frames lost in or before {hop}", lost, at_most=0)
        lab.call("recorder/stop")
        lab.devices.line = lambda messages: []
        yield from _commands(lab.devices, np.array(stamps), np.array(answered), (start, end))
        yield from _recorded(lab, (start, end))
    for name, sizes in zip([*lab.nodes, "bionic-arm"], np.transpose(memory), strict=True):
        fifths = sizes[:: _MEMORY_SAMPLES // 5]
        course = ", ".join(f"{size:.1f}" for size in fifths)
        yield Figure(f"{name}: {course} MB; gain", fifths[-1] - fifths[1], "MB", at_most=_FLAT)


def _count_frames(lab: Lab) -> Floats:
    """Hold the markers back for a moment, so that the server's and the nodes' counts all stand."""
    lab.devices.line = lambda messages: []
    lab.pause(1.0)
    counts = [len(lab.devices.sent), *(lab.value(node, "frames") for node in _COUNTED)]
    lab.devices.line = list
    return np.array(counts)


def _commands(devices: Devices, stamps: Floats, answered: Floats, span: Span) -> Iterator[Figure]:
    """Match commands to frames: each carries its frame's time, to well within a period."""
    captured, sent = np.array(devices.captured), np.array(devices.sent)
    frames = np.searchsorted(captured[:-1], stamps - 0.5 / RATE)
    latencies = np.full(len(sent), np.inf)
    np.minimum.at(latencies, frames, answered - sent[frames])
    latencies = latencies[_within(span, captured)]
    yield Figure("frames sent", len(latencies))
    yield Figure("frames without a command", np.isinf(latencies).sum(), at_most=0)
    for rank in (50, 90, 99, 99.9, 100):
        latency = np.percentile(latencies[np.isfinite(latencies)], rank)
        yield Figure(f"from the VRPN server to the command, p{rank}", 1e3 * latency, "ms")


def _recorded(lab: Lab, span: Span) -> Iterator[Figure]:
    """Count what is missing from the bag, by the gaps between stamps."""
    bag = Path(status_values(lab.health["recorder"])["path"])
    topics = ("mocap/quality", "bridge/command", "mmg/quality")
    streams = {topic: read_joint_states(bag, topic).times for topic in topics}
    for topic, times in {**streams, "mmg/acceleration": read_signals(bag).times}.items():
        steps = np.diff(times[_within(span, times)])
        missing = np.maximum(np.round(steps / np.median(steps)) - 1, 0).sum()
        yield Figure(f"{topic} in the bag: {len(steps) + 1} samples; missing", missing, at_most=0)


def _within(span: Span, times: Floats) -> NDArray[np.bool_]:
    return (span[0] < times) & (times < span[1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("minutes", type=float, nargs="?", default=30.0)
    sys.exit(report(soak(60 * parser.parse_args().minutes)))

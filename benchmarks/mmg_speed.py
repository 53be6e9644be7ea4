"""Twelve channels at 1,000 Hz through the demo model: in the library, and through the node."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from bionic_arm_transfer.mmg.estimator import DEMO_MODEL, MmgEstimator
from bionic_arm_transfer.mmg.model import MmgModel
from bionic_arm_transfer.samples import Signals
from bionic_arm_transfer.simulation.accelerometers import DEMO_PLACEMENT, simulate_trial

from .harness import Figure, peer, side_by_side

_BLOCK = 10
_PAPER_INFERENCE = 14.15e-3


def _blocks(signals: Signals) -> Iterator[Signals]:
    for start in range(0, len(signals.times), _BLOCK):
        part = slice(start, start + _BLOCK)
        yield Signals(signals.times[part], signals.values[part], signals.channels)


def _library(model: MmgModel, signals: Signals) -> Iterator[Figure]:
    MmgEstimator(model).step(signals)
    estimator, taken = MmgEstimator(model), []
    for block in _blocks(signals):
        start = time.thread_time()
        estimator.step(block)
        taken.append(time.thread_time() - start)
    yield Figure("library: share of a core", 100 * sum(taken) / signals.times[-1], "%")
    yield Figure("library: slowest block of 10 ms", 1e3 * max(taken), "ms", at_most=10)
    yield Figure("delay of the fastest envelope", 1e3 * model.recipe.stream().delay, "ms")
    row = np.hstack(estimator.features.groups())
    inference = side_by_side({"bls": lambda: model.system.predict(row)})["bls"]
    yield Figure(f"BLS inference, {len(model.system.ridge)} nodes", 1e6 * inference, "us")
    yield Figure("faster than the paper's", _PAPER_INFERENCE / inference, "x", at_least=100)


def _node(signals: Signals) -> Iterator[Figure]:
    peer("rclpy")
    from sensor_msgs.msg import JointState

    from bionic_arm_transfer.graph.processes import end_processes, start_node
    from bionic_arm_transfer.nodes.messages import SignalPublisher
    from bionic_arm_transfer.nodes.probe import Probe

    node, probe = start_node("mmg_angles", {"simulated": True}, "mmg_speed"), Probe("mmg_speed")
    try:
        source = SignalPublisher(probe, "mmg/acceleration")
        angles = probe.collect(JointState, "mmg/joint_angles")
        probe.wait_for(lambda: "mmg_angles" in probe.health)
        start, used = time.time(), _processor_seconds(node.pid)
        for block in _blocks(signals._replace(times=signals.times + start)):
            while (early := block.times[-1] - time.time()) > 0:
                probe.loop.spin_once(early)
            source.publish(block)
        seconds, used = time.time() - start, _processor_seconds(node.pid) - used
    finally:
        end_processes([node])
        probe.close()
    yield Figure("node: angles, settling included", len(angles) / seconds, "Hz", at_least=50)
    yield Figure("node: share of a core", 100 * used / seconds, "%", at_most=33)


def _processor_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return 1e-9 * sum(int(thread.read_text().split()[0]) for thread in threads)


def measure() -> Iterator[Figure]:
    """Feed one exercise in blocks of 10 ms."""
    signals = simulate_trial(0, 1, ["front_raise"], placement_seed=DEMO_PLACEMENT)[0]
    with threadpool_limits(1):
        yield from _library(MmgModel.load(DEMO_MODEL), signals)
    yield from _node(signals)

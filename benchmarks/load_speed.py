"""The mocap chain at 500 Hz, and at a rate far above what it can hold."""

from collections.abc import Iterator

import numpy as np

from .harness import Figure, peer

HELD, FLOOD, SECONDS = 500, 8000, 8.0


def measure() -> Iterator[Figure]:
    """Time every frame from the VRPN server to the command."""
    peer("rclpy")
    from .chain_rig import running

    with running("ours") as rig:
        held, flood, after = (rig.time(SECONDS, rate) for rate in (HELD, FLOOD, 100))
    yield Figure(f"{HELD} Hz, frames lost", held.lost, at_most=0)
    for rank in (50, 99):
        yield Figure(f"{HELD} Hz, p{rank}", 1e3 * np.percentile(held.latencies, rank), "ms")
    yield Figure(f"{FLOOD} Hz, commands a second", FLOOD - flood.lost / SECONDS, "Hz")
    yield Figure(f"{FLOOD} Hz, frames dropped", flood.lost, at_least=1)
    _, early, _, late = (1e3 * np.median(part) for part in np.array_split(flood.latencies, 4))
    yield Figure(f"{FLOOD} Hz, median delay in the second quarter", early, "ms")
    yield Figure(f"{FLOOD} Hz, median delay in the last quarter", late, "ms", at_most=1.5 * early)
    yield Figure(f"{FLOOD} Hz, longest delay", 1e3 * flood.latencies.max(), "ms")
    yield Figure("100 Hz afterwards, median", 1e3 * np.median(after.latencies), "ms")

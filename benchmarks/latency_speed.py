"""From VRPN bytes to a command received in another process, beside a bare rclpy relay."""

from collections.abc import Iterator

import numpy as np

from bionic_arm_transfer.names import ELBOW, PALM1, PALM2, PALM3

from .harness import Figure, peer

ROUNDS, SECONDS = 5, 5.0
# The markers and seconds of each kind of gap. A palm hidden for longer is not trusted, and an arm
# that is held gets no commands to time.
GAPS = {"elbow hidden": ([ELBOW], 0.5), "palm hidden": ([PALM1, PALM2, PALM3], 0.1)}
# The paper's smallest forest, and scikit-learn's default.
STOCK = {f"stock, {trees} trees": trees for trees in (50, 100)}


def measure() -> Iterator[Figure]:
    """Alternate our graph, the relay, and the graph on filterpy and scikit-learn."""
    peer("rclpy")
    psutil = peer("psutil")
    from .chain_rig import running

    timings: dict[str, list] = {name: [] for name in ("ours", "relay", *GAPS, *STOCK)}
    memory = 0
    for _ in range(ROUNDS):
        with running("ours") as rig:
            for name, gaps in {"ours": (), **GAPS}.items():
                timings[name].append(rig.time(SECONDS, 100, *gaps))
            memory = max(memory, *(psutil.Process(pid).memory_info().rss for pid in rig.pids))
        with running("relay") as rig:
            timings["relay"].append(rig.time(SECONDS))
        for name, trees in STOCK.items():
            with running("stock", trees) as rig:
                timings[name].append(rig.time(SECONDS))

    def percentiles(name: str, rank: int) -> np.ndarray:
        return np.array([np.percentile(timing.latencies, rank) for timing in timings[name]])

    for rank, label, bound in ((50, "median", 2.0), (99, "p99", 2.5)):
        floor = percentiles("relay", rank)
        yield Figure(f"bare relay, {label}", 1e3 * np.median(floor), "ms")
        for name in ("ours", *GAPS):
            ours = percentiles(name, rank)
            yield Figure(f"{name}, {label}", 1e3 * np.median(ours), "ms")
            yield Figure(f"{name} / relay, {label}", np.median(ours / floor), "x", at_most=bound)
    for name in STOCK:
        stock = percentiles(name, 50)
        yield Figure(f"{name}, median", 1e3 * np.median(stock), "ms")
        yield Figure(f"{name} / ours", np.median(stock / percentiles("ours", 50)), "x", at_least=4)
    for name in ("ours", *GAPS):
        yield Figure(f"{name}, frames lost", sum(lost for _, lost in timings[name]), at_most=0)
    yield Figure("largest node", memory / 1e6, "MB", at_most=250)

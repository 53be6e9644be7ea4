"""Tuning on a local Dask cluster of two worker processes, on the loopback interface."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from bionic_arm_transfer.learning.forest_tuning import tune_forest
from bionic_arm_transfer.settings.swarm import SwarmSettings

from .harness import Figure, peer
from .paper_data import paper_rows

_MAX_BYTES = 1_500_000
# Even without a dashboard, a scheduler serves HTTP, by default on a fixed port.
LOOPBACK: dict[str, Any] = {
    "host": "127.0.0.1",
    "protocol": "tcp",
    "dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard": False},
}


def measure() -> Iterator[Figure]:
    """Show that the cluster's workers grow the trees, and that the forest is the same."""
    rows, swarm = paper_rows(repeats=4), SwarmSettings()
    start = time.perf_counter()
    here = tune_forest(*rows, swarm, _MAX_BYTES)
    yield Figure("tuning on this process's threads", time.perf_counter() - start, "s")

    distributed = peer("distributed")
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK)
    with cluster, distributed.Client(cluster) as client:
        start = time.perf_counter()
        there = tune_forest(*rows, replace(swarm, scheduler=cluster.scheduler_address), _MAX_BYTES)
        yield Figure("tuning on the cluster, with its imports", time.perf_counter() - start, "s")
        counts = client.run(lambda dask_worker: dask_worker.state.executed_count)
    yield Figure("tasks run by the less busy worker", min(counts.values()), at_least=1)
    differing = sum(
        not np.array_equal(*pair) for pair in zip(here.forest, there.forest, strict=True)
    )
    yield Figure("arrays in which the two forests differ", differing, at_most=0)

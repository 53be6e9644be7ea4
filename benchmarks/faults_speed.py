"""Every fault on the running graph: how soon the arm brakes, and whether all else is in order.

Some minutes in all; ``python -m benchmarks.faults_speed PATTERN`` tries those whose names match.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import median
from typing import TYPE_CHECKING

from .harness import Figure, peer, report

if TYPE_CHECKING:
    from .fault_trial import Outcome


def figures(outcomes: Iterable["Outcome"]) -> Iterator[Figure]:
    """Give a line for each fault and for each thing that went wrong, then the limits' worst."""
    shares: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for outcome in outcomes:
        name, back = outcome.fault, f"streams back in {outcome.recovery:.1f} s"
        if outcome.braking is None:
            yield Figure(f"{name}: kept running; streams back in", outcome.recovery, "s")
        else:
            what = f"{name}: {back}; noticed in {1e3 * outcome.noticed:.0f} ms; brakes after"
            yield Figure(what, 1e3 * outcome.braking, "ms", at_most=120)
        for wrong in outcome.wrongs:
            yield Figure(f"{name}: {wrong}", 1, at_most=0)
        for limit, share in outcome.shares.items():
            shares[limit].append((share, name))
    for limit, each in shares.items():
        share, name = max(each)
        yield Figure(f"largest share of the limit on {limit} ({name})", share, at_most=1)
        yield Figure("the same, median of the faults", median(share for share, _ in each))


def measure(pattern: str = "") -> Iterator[Figure]:
    """Try the faults on one computer."""
    peer("rclpy")
    peer("pylsl")
    from .fault_table import FAULTS
    from .fault_trial import run_faults

    return figures(run_faults(fault for fault in FAULTS if re.search(pattern, fault.name)))


if __name__ == "__main__":
    sys.exit(report(measure(*sys.argv[1:])))

"""The sources on one computer and the arm on another: a cut link, and clocks 4 s apart."""

from collections.abc import Iterator

from .faults_speed import figures
from .harness import Figure, peer


def measure() -> Iterator[Figure]:
    """Try the faults between two network namespaces."""
    peer("rclpy")
    peer("pylsl")
    from .two_hosts import FAULTS, run_on_two_hosts

    return figures(run_on_two_hosts(fault.name for fault in FAULTS))

"""The sources and the arm in two network namespaces, with clocks that disagree."""

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")
pytest.importorskip("pylsl", reason="the extra [lsl] is not installed")

from benchmarks.harness import Unavailable
from benchmarks.two_hosts import run_on_two_hosts


@pytest.mark.live
def test_the_arm_follows_either_clock_and_stops_for_a_cut_link_or_a_step():
    names = ["step the sources' clock back", "cut the link, sources 4 s behind"]
    try:
        outcomes = run_on_two_hosts(names, timeout=0.5)
    except Unavailable as reason:
        pytest.skip(str(reason))
    assert [(outcome.fault, outcome.wrongs) for outcome in outcomes] == [(n, []) for n in names]

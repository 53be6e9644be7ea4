"""Some of the faults in the table, on the running graph. The benchmarks try and time them all."""

from contextlib import closing

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")
pytest.importorskip("pylsl", reason="the extra [lsl] is not installed")
pytest.importorskip("viser", reason="the extra [console] is not installed")

from benchmarks.fault_table import FAULTS
from benchmarks.fault_trial import Controller, run_faults, try_fault
from benchmarks.lab import Lab, Setup

pytestmark = pytest.mark.live

# The longest that a real arm allows, so that a busy machine is not taken for a fault.
TIMEOUT = 0.5


@pytest.fixture(scope="module")
def lab():
    """With the simulated arm: a servo bus is rightly given up when a busy machine stalls it."""
    with closing(Lab(Setup(servos=False, timeout=TIMEOUT))) as running:
        running.controller = Controller(running)
        running.start()
        yield running
        print(running.output)


def named(name):
    (fault,) = (fault for fault in FAULTS if fault.name == name)
    return fault._replace(seconds=min(fault.seconds, 3))


def test_unplugged_servos_stop_the_arm_and_hold_when_they_are_back():
    fault = named("unplug the servo bus")._replace(setup=Setup(extras=False))
    assert [outcome.wrongs for outcome in run_faults([fault], TIMEOUT)] == [[]]


@pytest.mark.parametrize(
    "name",
    [
        "freeze bridge",
        "freeze recorder",
        "kill the deadman",
        "restart the VRPN server",
        "corrupt VRPN's messages",
        "unplug the IMU",
        "a subscriber is frozen",
        "kill mmg_source",
        "kill angles",
    ],
)
def test_a_fault_stops_the_arm_only_if_it_must_and_the_graph_recovers(lab, name):
    outcome = try_fault(named(name), lab, lab.controller)
    assert not outcome.wrongs
    # Acceleration and jerk depend on how evenly messages come, so the benchmark judges those.
    assert outcome.shares["range"] <= 1
    assert outcome.shares["velocity"] <= 1

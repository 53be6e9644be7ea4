import numpy as np
import pytest
from scipy.interpolate import BPoly

from bionic_arm_transfer.control.trajectory import TrajectoryController, Waypoint
from bionic_arm_transfer.errors import InputError

NAMES = ["a", "b"]
END = Waypoint(1.0, [1.0, 2.0])


@pytest.fixture
def controller():
    return TrajectoryController(NAMES, np.zeros(2))


@pytest.mark.parametrize("known", [1, 2, 3])
def test_it_interpolates_as_scipy_does_and_then_holds(controller, known):
    states = np.random.default_rng(0).normal(size=(3, 3, 2))
    states[0], states[2, 1] = 0, 0
    times = [0.0, 0.3, 1.0]
    points = [Waypoint(times[at], *states[at, :known, ::-1]) for at in (1, 2)]
    controller.accept(NAMES[::-1], points, now=5.0)
    curve = BPoly.from_derivatives(times, states[:, :known])
    for time in np.linspace(0.01, 0.99, 9):
        expected = np.array([curve(time, order) for order in range(3)])
        assert controller.state(5 + time) == pytest.approx(expected, abs=1e-9)
    assert controller.sample(9.0) == pytest.approx(states[2, 0])


def test_a_new_trajectory_starts_from_the_last_command(controller):
    controller.accept(NAMES, [END], now=0.0)
    controller.accept(NAMES, [Waypoint(1.0, [0.0, 0.0])], now=0.5)
    assert controller.sample(1.0) == pytest.approx([0.25, 0.5])


def test_a_point_at_time_zero_is_a_step(controller):
    controller.accept(NAMES, [END._replace(time=0.0)], now=1.0)
    assert controller.sample(1.0) == pytest.approx(END.positions)


@pytest.mark.parametrize(
    ("names", "points", "delay", "words"),
    [
        (["a"], [Waypoint(1.0, [1.0])], 0, "its joints"),
        (["a", "c"], [END], 0, "its joints"),
        (NAMES, [], 0, "no points"),
        (NAMES, [END._replace(velocities=[0, 5e-5])], 0, "not at rest"),
        (NAMES, [END], -1.5, "in the past"),
        (NAMES, [END, END], 0, "do not increase"),
        (NAMES, [END._replace(velocities=[0.0])], 0, "one value for each"),
        (NAMES, [Waypoint(1.0, [np.nan, 0.0])], 0, "not a number"),
    ],
)
def test_a_rejected_trajectory_leaves_the_former_in_force(controller, names, points, delay, words):
    controller.accept(NAMES, [Waypoint(2.0, [2.0, 2.0])], now=0.0)
    with pytest.raises(InputError, match=words):
        controller.accept(names, points, 0.5, delay)
    assert controller.sample(1.0) == pytest.approx([1.0, 1.0])

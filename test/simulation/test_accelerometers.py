import numpy as np
import pytest
from scipy import signal

from bionic_arm_transfer.channels import GRAVITY, is_simulated
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.simulation.accelerometers import Accelerometers, simulate_trial
from bionic_arm_transfer.simulation.exercises import perform_exercises
from bionic_arm_transfer.simulation.person import REST_POSE

HANGING, FORWARD, SIDEWAYS, CURLED = np.radians(
    np.pad([[0, 0, 0, 0], [90, 0, 0, 0], [0, 85, 0, 0], [0, 0, 0, 90]], [(0, 0), (0, 3)])
)
ANTERIOR, MIDDLE, POSTERIOR, BICEPS = range(4)


def holding(pose, person=0, **options):
    return Accelerometers(person, 0, **options).step(np.tile(pose, (2000, 1))).reshape(-1, 4, 3)


def vibration(readings):
    band = signal.butter(2, (10, 100), "bandpass", fs=1000, output="sos")
    return signal.sosfiltfilt(band, readings[..., 0], axis=0).std(axis=0)


def test_a_still_arm_reads_gravity_which_turns_with_it():
    down, level = holding(HANGING).mean(axis=0), holding(FORWARD).mean(axis=0)
    np.testing.assert_allclose(np.linalg.norm([down, level], axis=2), GRAVITY, rtol=0.07)
    assert (down[:, 2] > 0.9 * GRAVITY).all()
    assert level[BICEPS, 0] > 0.9 * GRAVITY


def test_a_swinging_arm_adds_the_acceleration_of_a_pendulum():
    omega = 2 * np.pi * 2
    wave = np.sin(omega * np.arange(4000) / 1000)
    readings = Accelerometers(0, 0).step(np.outer(0.1 * wave, FORWARD / FORWARD[0]))
    forward = 2 * np.mean(readings[1000:, 3 * BICEPS] * wave[1000:])
    # The sensor is about 0.19 m below the shoulder: gravity tips in, the swing pulls the other way.
    assert forward == pytest.approx(0.1 * (GRAVITY - 0.19 * omega**2), rel=0.25)


@pytest.mark.parametrize("person", range(3))
def test_the_muscle_that_carries_the_load_vibrates_most(person):
    rest, forward, sideways, curled = (
        vibration(holding(pose, person)) for pose in (HANGING, FORWARD, SIDEWAYS, CURLED)
    )
    assert forward[ANTERIOR] > 3 * rest[ANTERIOR]
    assert sideways[MIDDLE] > 3 * rest[MIDDLE]
    assert curled[BICEPS] > 2 * rest[BICEPS]
    assert forward[ANTERIOR] / forward[MIDDLE] > sideways[ANTERIOR] / sideways[MIDDLE]
    assert sideways[POSTERIOR] > forward[POSTERIOR]


def test_streaming_equals_the_whole_trial():
    signals, angles = simulate_trial(1, 2, ["elbow_curl"], rate=200)
    sensors = Accelerometers(1, 2, rate=200)
    blocks = [sensors.step(block) for block in np.split(angles, [1, 2, 9, 500])]
    np.testing.assert_allclose(np.concatenate(blocks), signals.values, atol=0.005)
    assert is_simulated(signals.channels)


def test_putting_the_sensors_on_again_moves_gravity_by_some_degrees():
    first, second = (holding(HANGING, placement_seed=seed).mean(axis=0) for seed in (0, 1))
    assert 2 < np.degrees(np.linalg.norm(first - second, axis=1).mean() / GRAVITY) < 20


@pytest.mark.parametrize(
    ("name", "joint"), [("front_raise", 0), ("side_raise", 1), ("elbow_curl", 3)]
)
def test_each_exercise_moves_its_joint_from_rest_and_back(name, joint):
    _, angles = perform_exercises(0, 0, [name])
    assert np.ptp(angles, axis=0).argmax() == joint
    np.testing.assert_allclose(angles[[0, -1]], [REST_POSE] * 2, atol=1e-9)


def test_an_unknown_exercise_is_refused():
    with pytest.raises(InputError, match="Did you mean 'elbow_curl'"):
        perform_exercises(0, 0, ["curl"])

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from bionic_arm_transfer import arm
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.simulation.exercises import perform_exercises
from bionic_arm_transfer.simulation.person import REST_POSE, move
from bionic_arm_transfer.workflows.imu_angles import ImuAngles

HANGING = np.zeros(7)


def pose(*degrees):
    return np.radians(np.pad(degrees, (0, 7 - len(degrees))))


class Wearer:
    """Someone with sensors strapped on at random, each with a north of its own."""

    def __init__(self, seed=0, sensors=2, side="right", noise=0.0):
        self.random = np.random.default_rng(seed)
        self.mounts = Rotation.from_quat(self.random.normal(size=(sensors, 4))).as_matrix()
        self.norths = Rotation.from_euler("z", self.random.uniform(-3, 3, (sensors, 1))).as_matrix()
        self.mirror = np.diag([1, -1 if side == "left" else 1, 1])
        self.noise, self.time = noise, 0.0
        self.angles = ImuAngles(sensors, side)

    def do(self, motion):
        frames = self.mirror @ arm.segment_rotations(motion)[:, : len(self.mounts)] @ self.mirror
        errors = self.random.normal(0, self.noise, (frames.size // 9, 3))
        errors = Rotation.from_rotvec(errors).as_matrix().reshape(frames.shape)
        samples = []
        for orientations in self.norths @ frames @ self.mounts @ errors:
            self.time += 0.01
            samples.append(self.angles.step(self.time, orientations))
        return samples

    def go(self, start, end, seconds=1.0):
        return self.do(move(start, end, seconds)[1])

    def zero(self, raised=arm.CALIBRATION_POSE):
        self.go(HANGING, HANGING, 0.6)
        self.angles.zero()
        self.go(HANGING, raised)
        self.go(raised, raised, 0.7)
        self.go(raised, REST_POSE)
        return self


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("sensors", [1, 2])
@pytest.mark.parametrize("seed", range(2))
def test_the_angles_are_those_of_forward_kinematics_however_the_sensors_sit(seed, sensors, side):
    wearer = Wearer(seed, sensors, side).zero()
    targets = [
        REST_POSE,
        pose(70, 30, -40, 100, 60),
        pose(-30, 60, 50, 10, -50),
        pose(150, -10, 0, 45),
    ]
    truth = np.concatenate([move(targets[at], targets[at + 1], 1.5)[1] for at in range(3)])
    samples = wearer.do(truth)
    count = 2 + sensors
    assert len(wearer.angles.joints) == count
    np.testing.assert_allclose([one.angles for one in samples], truth[:, :count], atol=1e-6)
    speeds = np.gradient(truth, 0.01, axis=0)[:, :count]
    np.testing.assert_allclose([one.velocities for one in samples][2:], speeds[:-2], atol=0.1)


def test_noisy_sensors_follow_the_exercises():
    _, truth = perform_exercises(0, 0)
    samples = Wearer(noise=np.radians(0.2)).zero().do(truth)
    errors = np.array([one.angles for one in samples]) - truth[:, :4]
    assert np.degrees(np.sqrt(np.mean(errors**2, axis=0))).max() < 1


def test_passing_straight_sideways_keeps_the_direction_without_a_spin():
    wearer = Wearer(noise=np.radians(0.1)).zero()
    wearer.go(REST_POSE, pose(0, 60))
    truth = move(pose(0, 60), pose(0, 115), 2.0)[1]
    angles = np.pad([one.angles for one in wearer.do(truth)], [(0, 0), (0, 3)])
    agreement = np.sum(arm.segment_directions(angles) * arm.segment_directions(truth), axis=2)
    assert agreement[:, 0].min() > np.cos(np.radians(5))
    assert np.abs(np.diff(angles, axis=0)).max() < 0.05


def test_there_are_no_angles_until_both_poses_were_held():
    wearer = Wearer()
    assert not any(wearer.go(HANGING, HANGING))
    assert "imu/zero" in wearer.angles.instruction
    wearer.angles.zero()
    passing = wearer.go(HANGING, pose(0, 80)) + wearer.go(pose(0, 80), HANGING)
    assert not any(passing + wearer.go(HANGING, HANGING))
    assert "Raise" in wearer.angles.instruction


def test_a_bent_elbow_gives_no_heading():
    wearer = Wearer().zero(raised=pose(90, 0, 0, 40))
    assert "elbow is bent" in wearer.angles.instruction


def test_a_moving_arm_cannot_be_zeroed_and_keeps_its_zero():
    wearer = Wearer().zero()
    wearer.do(move(REST_POSE, pose(60), 1.0)[1][:50])
    with pytest.raises(InputError, match="moving"):
        wearer.angles.zero()
    assert all(wearer.go(pose(30), HANGING))

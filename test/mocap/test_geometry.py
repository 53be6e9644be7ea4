import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bionic_arm_transfer.arm import segment_directions, segment_rotations
from bionic_arm_transfer.mocap.geometry import new_approach, solve_afresh

RANGES = [(-130, 220), (-74, 74), (-130, 130), (16, 160), (-170, 170), (-74, 74), (-100, 100)]


def direction_errors(angles, truth):
    cosines = (segment_directions(angles) * segment_directions(truth)).sum(axis=-1)
    return np.degrees(np.arccos(cosines.clip(max=1)))


def largest_step(angles):
    return np.degrees(np.abs(np.diff(angles, axis=0)).max())


@given(st.tuples(*(st.floats(*limits) for limits in RANGES)))
def test_angles_are_exact_away_from_singular_poses(degrees):
    truth, angles = np.radians(degrees), np.empty(7)
    upper_arm, forearm, _ = map(tuple, segment_directions(truth))
    hand = tuple(map(tuple, segment_rotations(truth)[2].T))
    solve_afresh(upper_arm, forearm, hand, new_approach(), angles)
    np.testing.assert_allclose(angles, truth, atol=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_forward_kinematics_gives_back_the_segments_of_any_person(new_rig, seed):
    rig = new_rig(seed=seed, side=("right", "left")[seed % 2])
    poses = np.random.default_rng(seed).uniform(*np.transpose(RANGES), (3, 7))
    track, truth = rig.through(*poses, seconds=3, noise=0)
    result = rig.angles(track)
    assert direction_errors(result.angles, truth).max() < 0.2
    assert result.trusted.all()


@pytest.mark.parametrize("miss", [0, 1, 2, 3, 4, 5, 6, 8, 12])
@pytest.mark.parametrize("joint", ["shoulder", "elbow"])
def test_a_noisy_near_miss_of_a_singular_pose_has_no_jump(rig, joint, miss):
    times = np.arange(400) / 100
    along, aside = np.radians(40) * np.cos(np.pi * times / 2), np.radians(miss)
    truth = np.tile(np.radians([30.0, 20, 0, 60, 0, 0, 0]), (len(times), 1))
    if joint == "shoulder":
        truth[:, 0], truth[:, 1] = np.arctan2(aside, along), np.pi / 2 - np.hypot(along, aside)
        truth[:, 2] = truth[:, 0]
    else:
        along = 0.6 * along + np.radians(18)
        truth[:, 2], truth[:, 3] = np.arctan2(aside, along), np.hypot(along, aside)
        truth[:, 4] = -truth[:, 2]
    result = rig.angles(rig.person.markers(times, truth, seed=miss))
    assert direction_errors(result.angles, truth).max() < 5
    assert largest_step(result.angles) < 6
    assert result.trusted.all()


@pytest.mark.parametrize(
    "poses",
    [
        [(0, 10, 0, 30, 0, 0, 0), (0, 150, 0, 30, 0, 0, 0), (0, 10, 0, 30, 0, 0, 0)],
        [(0, 130, 0, 30, 0, 0, 0), (0, 10, 0, 30, 0, 0, 0)],
        [(150, 10, 100, 60, 120, 0, 0), (210, 10, 200, 60, 215, 0, 0)],
        [(90, 0, 0, 0, 0, 0, 0), (90, 0, 0, 0, 0, 0, 0), (10, 10, 0, 90, 0, 0, 0)],
    ],
    ids=["sideways past 90", "starting there", "past 180", "from the calibration pose"],
)
def test_angles_keep_their_branch(rig, poses):
    track, truth = rig.through(*poses)
    result = rig.angles(track)
    assert np.degrees(np.abs(result.angles - truth)).max() < 12
    assert largest_step(result.angles) < 4


def test_an_arm_that_winds_round_is_untrusted_until_it_has_unwound(rig):
    rest, side = (0, 0, 0, 40, 0, 0, 0), (0, 170, 0, 40, 0, 0, 0)
    lowered = (-180, 180, -180, 40, 0, 0, 0)
    track, truth = rig.through(rest, side, lowered, lowered, seconds=2)
    result = rig.angles(track)
    assert direction_errors(result.angles, truth)[result.trusted].max() < 16  # Two joints' 8.
    assert largest_step(result.angles) < 12
    np.testing.assert_allclose(np.degrees(result.angles[-1]), rest, atol=2)

from dataclasses import replace

import numpy as np
import pytest

from bionic_arm_transfer.arm import rotations_about
from bionic_arm_transfer.mocap.calibration import calibrate
from bionic_arm_transfer.names import STERNUM

UP = np.array([0.0, 0.0, 1.0])


def carried(track, angles, axis=UP, shift=(0, 0, 0)):
    turns = rotations_about(axis, np.broadcast_to(angles, track.times.shape))
    points = track.points @ turns.transpose(0, 2, 1) + np.reshape(shift, (-1, 1, 3))
    return track._replace(points=points.astype(np.float32))


def worst(a, b):
    return np.degrees(np.abs(a.angles - b.angles)).max()


@pytest.mark.parametrize("missing", ["Hip", "Sternum OtherShoulder"])
def test_turning_and_moving_calibration_and_trial_together_changes_nothing(rig, missing):
    pose = rig.without(rig.person.calibration_track(), missing)
    track = rig.without(rig.without(rig.act()[0], missing), "Elbow", slice(100, 130))
    here = rig.angles(track, calibrate(pose, "right"))
    pose, track = (carried(each, 2.2, shift=(3, -2, 0.4)) for each in (pose, track))
    assert worst(rig.angles(track, calibrate(pose, "right")), here) < 0.1


@pytest.mark.parametrize("missing", ["Hip", "Sternum", "OtherShoulder"])
def test_a_walking_and_turning_body_does_not_move_the_arm(rig, missing):
    track = rig.without(rig.act()[0], missing)
    walking = carried(track, 0.6 * track.times, shift=np.outer(track.times, [0.5, 0, 0]))
    assert worst(rig.angles(walking), rig.angles(track)) < 0.3


def test_a_low_sternum_marker_shows_a_forward_lean(rig):
    trunk = rig.person.trunk.copy()
    trunk[STERNUM, 2] = -0.2
    person = replace(rig.person, trunk=trunk, heading=0.0)
    calibration, track = (
        calibrate(person.calibration_track(), "right"),
        person.markers(*person.perform("take_cup")),
    )
    leaning = carried(track, 0.4 * np.sin(track.times), axis=np.array([0.0, 1.0, 0.0]))
    assert worst(rig.angles(leaning, calibration), rig.angles(track, calibration)) < 0.3


@pytest.mark.parametrize("lost", ["Sternum", "OtherShoulder", "Sternum OtherShoulder", "Shoulder"])
def test_losing_a_trunk_marker_causes_no_step(rig, lost):
    track = rig.act()[0]
    track.points[:, STERNUM] += (0.02, 0.01, 0.02)  # It has shifted since the calibration.
    track = carried(track, 0.1 * track.times)
    result = rig.angles(rig.without(track, lost, slice(150, 200)))
    difference = np.degrees(result.angles - rig.angles(track).angles)
    assert np.abs(np.diff(difference, axis=0)).max() < 1.0
    assert np.abs(difference[-1]).max() < 0.01
    assert result.trusted.all()

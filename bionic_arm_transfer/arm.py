"""The 7-joint chain that defines what the joint angles mean.

The trunk's frame has X forward, Y left and Z up. At zero the right arm hangs with the thumb
forward, and each segment's frame equals the trunk's: a segment points along its own -Z, and the
thumb along the hand's +X. A left arm is mirrored in Y first, so its angles mean the same.
Positive is flexion, abduction, internal rotation, pronation, and deviation towards the thumb.
"""

import numpy as np

from .samples import Floats

AXES = np.array(
    [[0, -1, 0], [-1, 0, 0], [0, 0, 1], [0, -1, 0], [0, 0, 1], [1, 0, 0], [0, -1, 0]], dtype=float
)
ALONG_SEGMENT = np.array([0.0, 0.0, -1.0])

# Arm forward, wrist straight, thumb up.
CALIBRATION_POSE = np.array([np.pi / 2, 0, 0, 0, 0, 0, 0])

_LAST_JOINT_OF_SEGMENT = (2, 4, 6)


def rotations_about(axis: Floats, angles: Floats) -> Floats:
    """Return the matrices, shape (..., 3, 3), that turn by ``angles`` about a unit ``axis``."""
    skew = np.cross(np.eye(3), axis)
    turn = np.asarray(angles)[..., None, None]
    return np.eye(3) + np.sin(turn) * skew + (1 - np.cos(turn)) * (skew @ skew)


def segment_rotations(angles: Floats) -> Floats:
    """Return the frames of upper arm, forearm and hand, (..., 3, 3, 3), for angles (..., 7)."""
    frames = [np.eye(3)]
    for joint, axis in enumerate(AXES):
        frames.append(frames[-1] @ rotations_about(axis, angles[..., joint]))
    return np.stack([frames[joint + 1] for joint in _LAST_JOINT_OF_SEGMENT], axis=-3)


def segment_directions(angles: Floats) -> Floats:
    """Return unit vectors along upper arm, forearm and hand, (..., 3, 3), for angles (..., 7)."""
    return segment_rotations(angles) @ ALONG_SEGMENT

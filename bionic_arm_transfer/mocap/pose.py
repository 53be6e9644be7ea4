"""A pose as one vector: the joint angles, and all else that moves skin markers.

Real markers are not rigid. The shoulder shifts, the segments seem to stretch, and the hand arches,
each partly in step with the joints. With these in the pose, it fixes all six markers of the arm.
"""

from ..kernel import bare_kernel
from ..names import ELBOW, JOINTS, PALM1, PALM3, SHOULDER, WRIST
from ..samples import Floats
from ..vectors import (
    IDENTITY,
    Axes,
    add,
    between,
    compose,
    cross,
    norm,
    relative,
    row,
    scale,
    set_row,
    subtract,
    to_local,
    to_parent,
)
from .body import palm_axes
from .geometry import ELBOW_FLEXION, JOINT_AXES, PRONATION, after_joint

# Where each part starts: angles, the shoulder's place, two lengths, palm markers in `palm_axes`.
ANGLES = len(JOINTS)
PLACE, LENGTHS, SHAPE, SIZE = ANGLES, ANGLES + 3, ANGLES + 5, ANGLES + 14


@bare_kernel
def measure_pose(points: Floats, angles: Floats, pose: Floats) -> None:
    """Fill ``pose`` from the arm's markers (roles, 3) and the angles that they give."""
    for joint in range(ANGLES):
        pose[joint] = angles[joint]
    pose[PLACE], pose[PLACE + 1], pose[PLACE + 2] = row(points, SHOULDER)
    pose[LENGTHS] = norm(between(points, SHOULDER, ELBOW))
    pose[LENGTHS + 1] = norm(between(points, ELBOW, WRIST))
    palm = palm_axes(points)
    for marker in range(PALM1, PALM3 + 1):
        at = SHAPE + 3 * (marker - PALM1)
        pose[at], pose[at + 1], pose[at + 2] = to_local(palm, between(points, WRIST, marker))


@bare_kernel
def place_markers(pose: Floats, hand: Axes, points: Floats, slopes: Floats) -> None:
    """Put the arm's markers where ``pose`` has them.

    Args:
        pose: (SIZE,).
        hand: The hand's axes in the frame of ``palm_axes``.
        points: Gets the markers, (roles, 3).
        slopes: Gets their derivatives by the pose, (roles, SIZE, 3). Zeros are left as they are.
    """
    set_row(points, SHOULDER, (pose[PLACE], pose[PLACE + 1], pose[PLACE + 2]))
    axes, spins = IDENTITY, slopes[PALM3]
    for joint in range(ANGLES):
        set_row(spins, joint, to_parent(axes, JOINT_AXES[joint]))
        if joint in (ELBOW_FLEXION, PRONATION):
            segment = joint - ELBOW_FLEXION
            start, along = SHOULDER + segment, scale(axes[2], -1.0)
            set_row(
                points, start + 1, add(row(points, start), scale(along, pose[LENGTHS + segment]))
            )
            for marker in range(start + 1, PALM3 + 1):
                set_row(slopes[marker], LENGTHS + segment, along)
        axes = after_joint(axes, pose, joint)

    palm = compose(axes, relative(hand, IDENTITY))
    for marker in range(PALM1, PALM3 + 1):
        at = SHAPE + 3 * (marker - PALM1)
        offset = to_parent(palm, (pose[at], pose[at + 1], pose[at + 2]))
        set_row(points, marker, add(row(points, WRIST), offset))
        for axis in range(3):
            set_row(slopes[marker], at + axis, palm[axis])

    # The last marker's slopes hold the joints' axes until its own turn comes.
    for marker in range(SHOULDER, PALM3 + 1):
        for axis in range(3):
            set_row(slopes[marker], PLACE + axis, IDENTITY[axis])
        for joint in range(ANGLES):
            centre = SHOULDER if joint < ELBOW_FLEXION else ELBOW if joint < PRONATION else WRIST
            if marker > centre:
                lever = subtract(row(points, marker), row(points, centre))
                set_row(slopes[marker], joint, cross(row(spins, joint), lever))

"""Working out from a robot's geometry how a person's arm lies on it."""

from typing import NamedTuple

import numpy as np

from ..arm import ALONG_SEGMENT, AXES, rotations_about
from ..names import JOINTS
from ..samples import Floats
from ..settings.robot import JointAdjustment, RetargetingSettings
from .kinematics import ELBOW, JOINT_COUNT, SHOULDER, TIP, WRIST, Chain, link_poses
from .robot import Robot
from .turns import angle_about
from .urdf import rotation_from_rpy

ELBOW_JOINT = 3
# Joints 1 to 3 turn the upper arm as a ball joint would, and joints 5 to 7 the hand.
SHOULDER_BALL, WRIST_BALL = range(2)
FIRST_JOINT_OF_BALL = (0, 4)
# Directions that are fixed in the hand.
FINGERS, THUMB = range(2)

# Roll, pitch and yaw of a right-armed person's trunk in the base frame. A robot on a table cannot
# let its arm hang, so the person lies on their side, leaning back far enough that reaching across
# the body stays above the table, and turned so that everyday motion is in front of the robot.
MOUNTINGS = {
    "upright": np.radians([0, 0, 0]),
    "shoulder": np.radians([-90, 0, 0]),
    "table": np.radians([-90, -30, 45]),
}
_MIRROR = np.diag([1.0, -1.0, 1.0])
_FORWARD = np.array([1.0, 0.0, 0.0])


class Mapping(NamedTuple):
    """All that the retargeting kernels know. Vectors are in the base frame, with joints at 0.

    Attributes:
        robot: The robot's chain.
        lower: Its lowest angles, (7,).
        upper: Its highest angles, (7,).
        person: The person's chain as mounted, with segments of length 1.
        gains: Factors on the person's angles, (7,).
        offsets: What is added to them, (7,).
        signs: For a robot that is built like a person, each joint's sense; otherwise zeros.
        straight: The elbow's angle on the straight arm.
        bend: 1 if that angle rises as the elbow flexes, otherwise -1.
        guides: For each ball, where its third and second axes lie in the person's segment,
            (2, 2, 3).
        robot_hand: The robot's ``FINGERS`` and ``THUMB`` directions, (2, 3).
        person_hand: The person's, (2, 3).
    """

    robot: Chain
    lower: Floats
    upper: Floats
    person: Chain
    gains: Floats
    offsets: Floats
    signs: Floats
    straight: float
    bend: float
    guides: Floats
    robot_hand: Floats
    person_hand: Floats


def mounting_name(robot: Robot, settings: RetargetingSettings) -> str:
    """Return the mounting, with "auto" decided."""
    if settings.mounting != "auto":
        return settings.mounting
    return "table" if robot.stands else "upright"


def trunk_in_base(robot: Robot, settings: RetargetingSettings) -> Floats:
    """Return the matrix that takes directions in ``arm``'s trunk frame to the base frame.

    For a left arm it includes the reflection, so its determinant is -1.
    """
    mounting = rotation_from_rpy(MOUNTINGS[mounting_name(robot, settings)])
    if robot.is_left != settings.mirror:
        mounting = _MIRROR @ mounting
    return rotation_from_rpy(settings.turn) @ mounting


def hand_direction(chain: Chain) -> Floats:
    """Return the unit vector from the last joint to the tip, with every joint at 0.

    If the tip is at the last joint, the hand runs along a rolling last axis, or else straight on.
    """
    hand = chain.points[TIP] - chain.origins[-1]
    if np.linalg.norm(hand) > 0.005:
        return _unit(hand)
    axis, forearm = chain.axes[-1], _unit(chain.points[WRIST] - chain.points[ELBOW])
    if abs(axis @ forearm) < 0.7:
        return _unit(forearm - (axis @ forearm) * axis)
    outwards = axis @ (chain.points[TIP] - chain.points[WRIST])
    return axis * np.sign(outwards if abs(outwards) > 0.005 else axis @ forearm)


def straight_pose(robot: Robot) -> Floats:
    """Return the angles that put upper arm, forearm and hand in one line, whatever the limits."""
    middle = (robot.upper + robot.lower) / 2
    q = np.where((robot.lower <= 0) & (robot.upper >= 0), 0.0, middle)
    for joint, segment in ((ELBOW_JOINT, 1), (5, 2), (6, 2)):
        directions = _directions(robot, q)
        axis = robot.chain.axes[joint] @ link_poses(robot.chain, q)[joint, :3]
        if abs(axis @ directions[segment]) < 0.7:
            q[joint] += _turn(axis, directions[segment], directions[segment - 1])
            q[joint] -= 2 * np.pi * np.round((q[joint] - middle[joint]) / (2 * np.pi))
    return q


def elbow_senses(robot: Robot) -> list[float]:
    """Return the senses in which the elbow can flex furthest: both, if it makes no difference."""
    straight = straight_pose(robot)[ELBOW_JOINT]
    room = {1.0: robot.upper[ELBOW_JOINT] - straight, -1.0: straight - robot.lower[ELBOW_JOINT]}
    return [sense for sense in room if room[sense] >= room[-sense] - 0.2]


def build_mapping(robot: Robot, settings: RetargetingSettings, bend: float) -> Mapping:
    """Lay a person's arm onto a robot whose elbow flexes in the sense ``bend``."""
    chain, trunk = robot.chain, trunk_in_base(robot, settings)
    down, forward = trunk @ ALONG_SEGMENT, trunk @ _FORWARD
    # A reflection reverses the sense of every turn.
    axes = AXES @ trunk.T * np.sign(np.linalg.det(trunk))
    person = Chain(axes, np.outer([0, 0, 0, 1, 1, 2, 2], down), np.outer(range(TIP + 1), down))

    # On the straight arm, the thumb is on the side towards which the elbow flexes.
    straight = straight_pose(robot)
    poses = link_poses(chain, straight)
    upper_arm, _, hand = _directions(robot, straight)
    flexing = bend * np.cross(chain.axes[ELBOW_JOINT] @ poses[ELBOW_JOINT, :3], upper_arm)
    segments = [
        _frame(direction, flexing) @ poses[first + 3, :3].T
        for direction, first in zip((upper_arm, hand), FIRST_JOINT_OF_BALL, strict=True)
    ]
    guides = [
        chain.axes[[first + 2, first + 1]] @ segment.T @ _frame(down, forward)
        for segment, first in zip(segments, FIRST_JOINT_OF_BALL, strict=True)
    ]

    signs = np.sign(np.sum(chain.axes * axes, axis=1))
    built_alike = np.allclose(chain.axes, signs[:, None] * axes, atol=1e-4) and np.allclose(
        _directions(robot, np.zeros(JOINT_COUNT)), down, atol=1e-4
    )
    adjustments = [settings.joints.get(name, JointAdjustment()) for name in JOINTS]
    return Mapping(
        robot=chain,
        lower=robot.lower,
        upper=robot.upper,
        person=person,
        gains=np.array([0.0 if item.lock else item.gain for item in adjustments]),
        offsets=np.array([item.offset for item in adjustments]),
        signs=signs * built_alike,
        straight=float(straight[ELBOW_JOINT]),
        bend=bend,
        guides=np.array(guides),
        robot_hand=segments[WRIST_BALL][:2].copy(),
        person_hand=np.array([down, forward]),
    )


def person_angles(robot: Robot, mapping: Mapping, q: Floats) -> Floats:
    """Return the angles, before gains and offsets, of a person whose arm lies like the robot's."""
    if mapping.signs.any():
        return mapping.signs * q
    poses = link_poses(robot.chain, q)
    upper_arm, forearm, _ = _directions(robot, q)
    hinge = mapping.bend * robot.chain.axes[ELBOW_JOINT] @ poses[ELBOW_JOINT, :3]
    # Sideways offsets tilt the arm's plane off the elbow's axis. Where that plane is clear, use it.
    normal = np.cross(upper_arm, forearm)
    if normal @ hinge > 0.25:
        hinge = _unit(normal)
    rest = _frame(*mapping.person_hand)
    shoulder = _frame(upper_arm, np.cross(hinge, upper_arm)).T @ rest
    hand = _frame(*(mapping.robot_hand @ poses[JOINT_COUNT, :3])).T @ rest
    axes = mapping.person.axes
    flexion = _turn(hinge, upper_arm, forearm)
    wrist = (shoulder @ rotations_about(axes[ELBOW_JOINT], np.array(flexion))).T @ hand
    return np.array([*_ball_angles(axes[:3], shoulder), flexion, *_ball_angles(axes[4:], wrist)])


def _ball_angles(axes: Floats, rotation: Floats) -> list[float]:
    """Split a rotation into turns about three perpendicular axes."""
    angles = []
    for axis, mark in zip(axes, axes[[2, 2, 1]], strict=True):
        angles.append(_turn(axis, mark, rotation @ mark))
        rotation = rotations_about(axis, np.array(-angles[-1])) @ rotation
    return angles


def _turn(axis: Floats, start: Floats, end: Floats) -> float:
    return angle_about(tuple(axis), tuple(start), tuple(end))


def _unit(vector: Floats) -> Floats:
    return vector / np.linalg.norm(vector)


def _frame(first: Floats, second: Floats) -> Floats:
    """Return, as rows, a right-handed frame along ``first`` and towards ``second``."""
    third = _unit(np.cross(first, second))
    return np.array([first, np.cross(third, first), third])


def _directions(robot: Robot, q: Floats) -> Floats:
    """Return the robot's upper-arm, forearm and hand directions, (3, 3)."""
    points = robot.points(q)
    hand = hand_direction(robot.chain) @ link_poses(robot.chain, q)[JOINT_COUNT, :3]
    return np.array(
        [_unit(points[ELBOW] - points[SHOULDER]), _unit(points[WRIST] - points[ELBOW]), hand]
    )

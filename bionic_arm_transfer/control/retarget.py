"""From a person's angles to a robot's, so that upper arm, forearm and hand point alike."""

import math

import numpy as np

from ..errors import InputError
from ..kernel import entry_point, kernel
from ..samples import Floats
from ..settings.robot import RetargetingSettings
from .kinematics import JOINT_COUNT, link_poses
from .retarget_closed_form import aim_ball
from .retarget_mapping import (
    ELBOW_JOINT,
    SHOULDER_BALL,
    WRIST_BALL,
    Mapping,
    build_mapping,
    elbow_senses,
    mounting_name,
    person_angles,
    straight_pose,
    trunk_in_base,
)
from .retarget_refinement import refine
from .robot import Robot

# Joint velocities are the change in the solution over this many seconds of the person's motion.
_LOOK_AHEAD = 0.01
# Reaching for something on a table: the middle of everyday motion.
_EVERYDAY_POSE = np.radians([40, 15, 20, 70, 30, 0, 0])


@kernel
def _solve(mapping: Mapping, angles: Floats, dt: float, q: Floats) -> None:
    lower, upper = np.empty(JOINT_COUNT), np.empty(JOINT_COUNT)
    built_alike, reachable = mapping.signs[0] != 0, True
    for joint in range(JOINT_COUNT):
        lower[joint], upper[joint] = mapping.lower[joint], mapping.upper[joint]
        angle = mapping.signs[joint] * angles[joint] if built_alike else q[joint]
        q[joint] = min(max(angle, lower[joint]), upper[joint])
        reachable = reachable and q[joint] == angle
    if built_alike and reachable:
        return

    person = link_poses(mapping.person, angles)
    poses = link_poses(mapping.robot, q)
    if not built_alike:
        elbow = mapping.straight + mapping.bend * angles[ELBOW_JOINT]
        q[ELBOW_JOINT] = min(max(elbow, lower[ELBOW_JOINT]), upper[ELBOW_JOINT])
    # The arm comes first, so that a wrist at its limit does not pull the elbow out of place.
    for ball in (SHOULDER_BALL, WRIST_BALL):
        if not built_alike:
            aim_ball(mapping, ball, poses, person, dt, q, lower, upper)
        poses = refine(mapping, ball == WRIST_BALL, person, q, lower, upper)


@kernel
def retarget(
    mapping: Mapping, angles: Floats, velocities: Floats, dt: float, q: Floats, v: Floats
) -> None:
    """Solve one frame.

    Args:
        mapping: A ``Retargeter``'s mapping.
        angles: The person's angles, rad, all finite.
        velocities: Their rates, rad/s, all finite.
        dt: Seconds since the last solution. If infinite, the branch is chosen afresh: a reachable
            one, nearest to ``q``.
        q: The last solution, replaced by the new one, which is within the position limits.
        v: Filled with the new solution's rate of change, rad/s.
    """
    adjusted, ahead = np.empty(JOINT_COUNT), np.empty(JOINT_COUNT)
    for joint in range(JOINT_COUNT):
        adjusted[joint] = mapping.gains[joint] * angles[joint] + mapping.offsets[joint]
    _solve(mapping, adjusted, max(dt, 0.0), q)
    if dt == math.inf:
        # With offsets the wrist moves the forearm a little, and it has only now been set.
        _solve(mapping, adjusted, _LOOK_AHEAD, q)
    for joint in range(JOINT_COUNT):
        adjusted[joint] += mapping.gains[joint] * velocities[joint] * _LOOK_AHEAD
        ahead[joint] = q[joint]
    _solve(mapping, adjusted, _LOOK_AHEAD, ahead)
    for joint in range(JOINT_COUNT):
        v[joint] = (ahead[joint] - q[joint]) / _LOOK_AHEAD


@kernel
def _retarget_track(
    mapping: Mapping, times: Floats, angles: Floats, velocities: Floats, q: Floats, v: Floats
) -> None:
    """Solve the finite rows, starting from ``q[0]``, and fill the others with NaN."""
    solution, solved_at = q[0].copy(), -math.inf
    for index in range(len(times)):
        finite = True
        for joint in range(JOINT_COUNT):
            finite = finite and math.isfinite(angles[index, joint] + velocities[index, joint])
        if finite:
            dt, solved_at = times[index] - solved_at, times[index]
            retarget(mapping, angles[index], velocities[index], dt, solution, v[index])
        for joint in range(JOINT_COUNT):
            q[index, joint] = solution[joint] if finite else math.nan
            v[index, joint] = v[index, joint] if finite else math.nan


def _first_pose(mapping: Mapping, angles: Floats, start: Floats) -> Floats:
    q = start.copy()
    retarget(mapping, angles, np.zeros(JOINT_COUNT), math.inf, q, np.empty(JOINT_COUNT))
    return q


class Retargeter:
    """Follows a person's angles with a robot's, on one branch.

    Attributes:
        mapping: What the ``retarget`` kernel takes.
        trunk: The matrix that takes directions in the person's trunk frame to the base frame.
        home: The robot's angles for an arm that hangs at rest.
        notes: Sentences for the operator on what was worked out from the URDF.
    """

    def __init__(self, robot: Robot, settings: RetargetingSettings) -> None:
        self._robot = robot
        neutral = straight_pose(robot)
        self._q, self._fresh = neutral.copy(), True

        # An elbow that flexes both ways takes the one that keeps the shoulder far from its limits.
        mappings = [build_mapping(robot, settings, sense) for sense in elbow_senses(robot)]
        poses = [_first_pose(mapping, _EVERYDAY_POSE, neutral) for mapping in mappings]
        best = np.argmin([np.linalg.norm((pose - neutral)[:ELBOW_JOINT]) for pose in poses])
        self.mapping, everyday = mappings[best], poses[best]
        everyday[ELBOW_JOINT:] = neutral[ELBOW_JOINT:]
        self.home = _first_pose(self.mapping, np.zeros(JOINT_COUNT), everyday)
        self.trunk = trunk_in_base(robot, settings)
        self._retarget = entry_point(
            retarget, self.mapping, neutral, neutral, 0.0, neutral, neutral
        )
        self.notes: tuple[str, ...] = ()
        if settings.mounting == "auto" and robot.stands:
            self.notes = (f"The mounting is taken to be '{mounting_name(robot, settings)}'.",)
        self.reset()

    def reset(self, q: Floats | None = None) -> None:
        """Have the next solve choose the reachable branch nearest to ``q``, or to ``home``."""
        self._q[:] = self.home if q is None else q
        self._fresh = True

    def solve(self, angles: Floats, velocities: Floats, dt: float = 0.01) -> tuple[Floats, Floats]:
        """Return the robot's angles and velocities, ``dt`` seconds after the last solve.

        Raises:
            InputError: The angles or velocities are not seven finite numbers each.
        """
        angles, velocities = np.array(angles, dtype=float), np.array(velocities, dtype=float)
        complete = angles.shape == velocities.shape == (JOINT_COUNT,)
        if not (complete and math.isfinite(angles.dot(velocities))):
            raise InputError(f"Expected seven finite angles and rates: {angles}, {velocities}.")
        v = np.empty(JOINT_COUNT)
        since = math.inf if self._fresh else float(dt)
        self._retarget(self.mapping, angles, velocities, since, self._q, v)
        self._fresh = False
        return self._q.copy(), v

    def solve_track(
        self, times: Floats, angles: Floats, velocities: Floats
    ) -> tuple[Floats, Floats]:
        """Solve a recording as ``solve`` would after a reset; rows with a NaN give NaN."""
        q, v = np.tile(self.home, (len(times), 1)), np.empty((len(times), JOINT_COUNT))
        if len(times):
            times, angles, velocities = (
                np.array(values, float, order="C") for values in (times, angles, velocities)
            )
            _retarget_track(self.mapping, times, angles, velocities, q, v)
        return q, v

    def person_angles(self, q: Floats) -> Floats:
        """Return the person's angles that ask for the robot's pose ``q``; locked ones are 0."""
        gains, offsets = self.mapping.gains, self.mapping.offsets
        adjusted = person_angles(self._robot, self.mapping, np.array(q, dtype=float))
        return np.divide(adjusted - offsets, gains, out=np.zeros(JOINT_COUNT), where=gains != 0)

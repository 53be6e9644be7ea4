"""What a robot does with a person's angles: simulated, or as a bag recorded it."""

from pathlib import Path

import numpy as np

from ..arm import segment_directions
from ..control.retarget import Retargeter
from ..control.urdf import load_robot
from ..errors import InputError
from ..evaluation.gaps import stretches
from ..evaluation.scores import RobotRun
from ..mocap.calibration import Calibration
from ..recordings.bag_topics import find_topics, read_joint_states
from ..recordings.markers import is_bag
from ..samples import AngleTrack, Floats
from ..settings.config import Config
from ..simulation.arm import SimulatedArm
from .simulate import Simulation

_COMMANDS = "recorded/bridge/command"
# Where there is a simulated arm, it is the one that the bridge commands.
_JOINT_STATES = ("recorded/sim/joint_states", "recorded/joint_states")
# A recorded topic that is silent for longer than this, in seconds, has no value meanwhile.
_SILENCE = 0.1
# The ramp-in is over once every command is this near its target, in radians.
_CAUGHT_UP = np.radians(5)


def person_paths(angles: Floats, calibration: Calibration) -> Floats:
    """Return elbow and wrist from the shoulder, (n, 2, 3), for a person's angles (n, 7)."""
    # The hand's angles may be unknown, and the elbow and the wrist do not depend on them.
    known = np.concatenate([angles[:, :4], np.zeros_like(angles[:, 4:])], axis=1)
    return _paths(segment_directions(known)[:, :2], calibration)


class RobotRunner:
    """The robot of the settings, behind the bridge.

    Attributes:
        notes: Sentences on what was assumed about the robot.
    """

    def __init__(self, config: Config) -> None:
        self._simulation = Simulation(config.bridge)
        self._robot = load_robot(config.bridge.robot)
        self._retargeter = Retargeter(self._robot, config.bridge.retargeting)
        self._lag, self._topic = config.sim_arm.lag, config.recording.topic
        self.notes = self._simulation.notes

    def simulated(self, angles: AngleTrack, reference: Floats, person: Calibration) -> RobotRun:
        """Return the run of a simulated arm with lagging servos that follows ``angles``."""
        commands = self._simulation.run(angles)
        arm = SimulatedArm(self._robot, commands.positions[0], self._lag)
        positions = np.empty_like(commands.positions)
        for frame, now in enumerate(angles.times.tolist()):
            arm.controller.hold(commands.positions[frame])
            arm.step(now)
            positions[frame] = arm.positions
        limits = {
            "hits": commands.limit_hits,
            "obstructed_frames": commands.obstructed,
            "stops": commands.losses,
        }
        target = self._target(angles.times, reference)
        paths = self._robot_paths(positions, person)
        return RobotRun(
            False, self._robot.joints, target, commands.positions, positions, paths, limits
        )

    def unmoved(self, frames: int) -> RobotRun:
        """Return the run of a robot that had nothing to follow."""
        nothing = np.full((frames, len(self._robot.joints)), np.nan)
        paths = np.full((frames, 2, 3), np.nan)
        return RobotRun(False, self._robot.joints, nothing, nothing, nothing, paths, {})

    def recorded(self, bag: Path, times: Floats, run: RobotRun, person: Calibration) -> RobotRun:
        """Return ``run`` with the commands and the arm's state of a bag, if it holds them.

        They count from when the arm has caught up with the person until it is disengaged.
        """
        topics = self._recorded_topics(bag)
        if not topics:
            return run
        commands, arm = (self._read(bag, topic, times) for topic in topics)
        near = (np.abs(commands - run.target) < _CAUGHT_UP).all(axis=1)
        following = np.zeros(len(times), bool)
        for start, stop in stretches(np.isfinite(commands[:, 0])):
            following[start + near[start:stop].argmax() : stop] = True
        commands[~following] = arm[~following] = np.nan
        paths = self._robot_paths(arm, person)
        return run._replace(recorded=True, commands=commands, arm=arm, paths=paths)

    def _recorded_topics(self, bag: Path) -> list[str]:
        if not is_bag(bag):
            return []
        offered = [topic.removesuffix(_COMMANDS) for topic in find_topics(bag, _COMMANDS)]
        # Of several arms, it is the one in whose namespace the chosen markers are.
        wish = f"/{self._topic.strip('/')}/"
        spaces = [space for space in offered if len(offered) == 1 or wish.startswith(space)]
        space = max(spaces, key=len, default=None)
        if space is None:
            return []
        states = [space + name for name in _JOINT_STATES if find_topics(bag, space + name)]
        return [space + _COMMANDS, states[0]] if states else []

    def _read(self, bag: Path, topic: str, times: Floats) -> Floats:
        stamps, values, names = read_joint_states(bag, topic)
        if missing := [joint for joint in self._robot.joints if joint not in names]:
            raise InputError(
                f"{bag} was recorded with another robot: {topic} has no joint '{missing[0]}'. "
                "Name its robot with --config or --robot, or add --simulate."
            )
        stamps, rows = np.unique(stamps, return_index=True)
        columns = (values[rows, names.index(joint)] for joint in self._robot.joints)
        positions = np.column_stack([np.interp(times, stamps, column) for column in columns])
        silences = np.diff(stamps, prepend=-np.inf, append=np.inf)[np.searchsorted(stamps, times)]
        positions[silences > _SILENCE] = np.nan
        return positions

    def _target(self, times: Floats, reference: Floats) -> Floats:
        known = np.isfinite(reference).all(axis=1)
        target, angles = np.full_like(reference, np.nan), reference[known]
        self._retargeter.reset()
        target[known] = self._retargeter.solve_track(times[known], angles, np.zeros_like(angles))[0]
        return target

    def _robot_paths(self, positions: Floats, person: Calibration) -> Floats:
        segments = np.diff(self._robot.points(positions)[:, :3], axis=1) @ self._retargeter.trunk
        return _paths(segments / np.linalg.norm(segments, axis=2, keepdims=True), person)


def _paths(directions: Floats, person: Calibration) -> Floats:
    return np.cumsum(directions * np.array([[person.upper_arm], [person.forearm]]), axis=1)

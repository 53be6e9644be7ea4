"""From joint angles to the commands that the bridge would send."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..control.follower import Follower
from ..control.robot import Robot
from ..control.track import follow_track
from ..control.urdf import load_robot
from ..errors import InputError
from ..recordings.table import write_table
from ..samples import AngleTrack, Floats, Progress, ignore_progress
from ..settings.base import changed
from ..settings.bridge import BridgeSettings


class Commands(NamedTuple):
    """Where the robot is commanded to be at each frame of a recording.

    Attributes:
        times: The frames' times, s, (n,).
        joints: The robot's joint names.
        positions: The commands, rad, (n, 7).
        limit_hits: For "position", "velocity" and "acceleration", the number of frames in which
            that limit held each joint back. Joints that it never did are left out.
        obstructed: The number of frames in which the arm was held back to avoid a collision.
        losses: How often the input was lost, each of which would need the operator to engage.
        robot: The robot.
    """

    times: Floats
    joints: tuple[str, ...]
    positions: Floats
    limit_hits: dict[str, dict[str, int]]
    obstructed: int
    losses: int
    robot: Robot


class Simulation:
    """A robot behind the bridge, ready for any number of recordings.

    Args:
        settings: The bridge's settings. Their ``speed`` is a real arm's, and is not used.
        speed: The fraction of full speed.

    Attributes:
        notes: Sentences on what was assumed about the robot.
    """

    def __init__(self, settings: BridgeSettings, speed: float = 1.0) -> None:
        if settings.robot.topic:
            raise InputError("The robot's description is on a topic; simulate needs its file.")
        self._follower = Follower(load_robot(settings.robot), changed(settings, {"speed": speed}))
        self._timeout = settings.input_timeout
        self.notes = self._follower.notes

    def run(self, angles: AngleTrack, progress: Progress = ignore_progress) -> Commands:
        """Return the commands for a person's signed angles, starting engaged at the first pose."""
        follower, robot = self._follower, self._follower.robot
        positions, losses = follow_track(follower, angles, self._timeout, progress)
        return Commands(
            angles.times, robot.joints, positions, follower.hits, follower.obstructed, losses, robot
        )


def write_commands(path: Path, commands: Commands) -> None:
    """Write a CSV of time and the robot's joints."""
    rows = np.column_stack([commands.times, commands.positions])
    write_table(path, ("time", *commands.joints), rows)

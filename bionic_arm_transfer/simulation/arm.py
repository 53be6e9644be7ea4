"""A simulated arm: servos that trail a controller's commands."""

import math

import numpy as np

from ..control.robot import Robot
from ..control.trajectory import TrajectoryController
from ..samples import Floats


class SimulatedArm:
    """First-order servos with end stops and a top speed, behind a trajectory controller.

    It has no mass, so it shows delay and what the controller accepts, but not sag or vibration.

    Attributes:
        controller: Takes the commands. Call ``step`` up to the same time first.
        positions: Where the joints are, in rad.
        velocities: Their velocities over the last step, in rad/s.
    """

    def __init__(self, robot: Robot, start: Floats, lag: float) -> None:
        self._robot, self._lag = robot, lag
        self.positions = np.clip(start, robot.lower, robot.upper)
        self.velocities = np.zeros_like(self.positions)
        self.controller = TrajectoryController(robot.joints, self.positions)
        self._time = math.inf
        self._command = self.positions

    def step(self, now: float) -> None:
        """Move on to the time ``now``, in seconds. If time went back, hold still."""
        elapsed, self._time = now - self._time, now
        if elapsed < 0:
            self.controller.hold(self.positions)
            self._command, self.velocities = self.positions, np.zeros_like(self.positions)
        if elapsed <= 0:
            return
        robot, command = self._robot, self.controller.sample(now)
        # The exact response to a command that changed evenly since the last step.
        trail = (command - self._command) * (self._lag / elapsed)
        decay = math.exp(-elapsed / self._lag) if self._lag else 0.0
        free = command - trail + (self.positions - self._command + trail) * decay
        reach = robot.velocity * elapsed
        moved = (self.positions + (free - self.positions).clip(-reach, reach)).clip(
            robot.lower, robot.upper
        )
        self.velocities = (moved - self.positions) / elapsed
        self.positions, self._command = moved, command

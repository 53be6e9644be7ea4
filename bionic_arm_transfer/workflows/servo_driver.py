"""Driving serial servos along trajectories, and getting them back after a fault."""

import math

import numpy as np

from ..control.robot import Robot
from ..control.trajectory import TrajectoryController
from ..devices.servo_arm import ServoArm
from ..devices.servo_bus import BusError, SilentServo
from ..errors import InputError
from ..samples import Floats
from ..settings.servo_driver import ServoDriverSettings

# Seconds before another attempt. The bridge, getting no joint states meanwhile, disengages.
RETRY_PERIOD = 0.5
# Reads in a row that may fail, as a noisy line makes them do, before the bus counts as lost.
_TOLERATED_MISSES = 1
# Seconds between looks at one servo's torque and watchdog.
_CHECK_PERIOD = 0.05
# Goals may run this much faster than the speed limit, to catch up after an uneven cycle.
_CATCH_UP = 1.25
# Seconds of motion that one goal may hold, so that waking from a pause is no lunge.
_LONGEST_CYCLE = 0.04
# Seconds by which a cycle may be late. By then the bridge has stopped the arm, and what it sent
# meanwhile must not be caught up with.
_LONGEST_STALL = 0.09
# Radians by which a trajectory may start away from the goals, which a loaded arm sags below.
_LARGEST_JUMP = 0.2


class ServoDriver:
    """Plays the part of a trajectory controller for a bus of servos.

    Attributes:
        controller: Takes the trajectories.
        fault: Why the servos cannot be driven; empty while they can.
        cramped: The joints whose servos have less travel than the robot's limits.
        missed: How many reads have failed.
    """

    def __init__(self, settings: ServoDriverSettings, robot: Robot) -> None:
        self._arm = ServoArm(settings, robot.joints)
        self._robot = robot
        self._longest_pause = min(1 / settings.rate + _LONGEST_STALL, settings.watchdog)
        self._goals = np.zeros(len(robot.joints))
        self.controller = TrajectoryController(robot.joints, self._goals)
        self.fault = f"Opening {settings.port}."
        self.cramped: tuple[str, ...] = ()
        self.missed = self._misses_in_a_row = self._checks = 0
        self._stepped = self._checked = self._retry_at = -math.inf
        self._just_armed = False

    def step(self, now: float) -> Floats | None:
        """Read the servos and send their goals; return the measured angles, or None if unknown."""
        try:
            if not self.fault:
                return self._drive(now)
            if now >= self._retry_at:
                self._connect()
        except BusError as error:
            self.fault, self._retry_at = str(error), now + RETRY_PERIOD
            self._arm.close()
        return None

    def admit(self, names: list[str], first: Floats, seconds: float) -> None:
        """Refuse a trajectory whose ``first`` point, due in ``seconds``, would be a jump.

        Raises:
            InputError: It would, or the servos cannot be driven.
        """
        if self.fault:
            raise InputError("the servos are not ready")
        reach = _LARGEST_JUMP + self._robot.velocity * max(seconds, 0.0)
        wanted = dict(zip(names, first, strict=False))
        for joint, goal, allowed in zip(self._robot.joints, self._goals, reach, strict=True):
            if abs(wanted.get(joint, goal) - goal) > allowed:
                raise InputError(f"it would make {joint} jump by {wanted[joint] - goal:.2f} rad")

    def moving(self, now: float) -> bool:
        """Whether a trajectory is under way."""
        return not self.fault and bool(self.controller.state(now)[1:].any())

    def close(self) -> None:
        """Let go of the port. The servos keep holding."""
        self._arm.close()

    def _connect(self) -> None:
        arm, robot = self._arm, self._robot
        arm.open()
        self._goals = arm.hold()
        self.controller.hold(self._goals)
        short = (arm.lower > robot.lower + 0.01) | (arm.upper < robot.upper - 0.01)
        self.cramped = tuple(np.array(robot.joints)[short].tolist())
        self.fault, self._misses_in_a_row, self._just_armed = "", 0, True

    def _drive(self, now: float) -> Floats | None:
        elapsed = 0.0 if self._just_armed else now - self._stepped
        self._stepped, self._just_armed = now, False
        if elapsed > self._longest_pause:
            raise BusError(f"This node stalled for {elapsed:.2f} s, so it dropped its trajectory.")
        try:
            if now - self._checked >= _CHECK_PERIOD:
                self._checked, self._checks = now, self._checks + 1
                self._arm.check(self._checks % len(self._goals))
            measured = self._arm.read()
        except SilentServo:
            self.missed += 1
            self._misses_in_a_row += 1
            if self._misses_in_a_row > _TOLERATED_MISSES:
                raise
            return None
        self._misses_in_a_row = 0

        robot, goals = self._robot, self._goals
        # A joint that starts beyond a limit may come back from there, but not go further.
        lower, upper = np.minimum(robot.lower, goals), np.maximum(robot.upper, goals)
        wanted = np.clip(self.controller.sample(now), lower, upper)
        step = _CATCH_UP * robot.velocity * min(elapsed, _LONGEST_CYCLE)
        self._goals = goals + np.clip(np.nan_to_num(wanted - goals), -step, step)
        self._arm.write(self._goals)
        return measured

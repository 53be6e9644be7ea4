"""What must hold besides fresh angles for the arm to move: its own report, and the deadman.

Each ``problem`` is a sentence for the operator, or empty if there is none.
"""

import math
from collections.abc import Sequence

import numpy as np

from .robot import Robot

# An arm this many radians outside its range may be driven back; more means a wrong zero or URDF.
_OUTSIDE_ALLOWED = 0.1
# Radians within which the reports of an arm at rest stay.
_RESTING = 0.05


class MeasuredArm:
    """The arm's newest measured positions, in the order of the robot's joints."""

    def __init__(self, robot: Robot, topic: str, timeout: float) -> None:
        self._robot, self._topic, self._timeout = robot, topic, timeout
        self.positions = np.zeros(len(robot.joints))
        self._received = -math.inf
        self._resting_at: list[float] = []
        self._moved = -math.inf
        self._stamp = 0.0
        self._names: Sequence[str] | None = None
        self._order: list[int] = []
        self._flaw = ""

    def receive(
        self, stamp: float, names: Sequence[str], positions: Sequence[float], now: float
    ) -> bool:
        """Take a report if it is new and holds every joint; a gripper's, say, is passed over."""
        joints = self._robot.joints
        if names != self._names:
            if missing := [joint for joint in joints if joint not in names]:
                self._flaw = f"lacks {', '.join(missing)}; it names {', '.join(names) or 'nothing'}"
                return False
            self._names, self._order = names[:], [names.index(joint) for joint in joints]
        ours = [positions[index] for index in self._order] if len(positions) == len(names) else []
        if not (ours and math.isfinite(sum(ours))):
            self._flaw = "does not hold a number for each position"
        elif stamp and stamp == self._stamp:
            self._flaw = "repeats the same stamp"
        else:
            self.positions[:] = ours
            self._received, self._stamp, self._flaw = now, stamp, ""
            self._resting_at = self._resting_at or ours
            if math.dist(ours, self._resting_at) > _RESTING:
                self._resting_at, self._moved = ours, now
        return not self._flaw

    def problem(self, now: float) -> str:
        """Say why the positions cannot be relied on."""
        if now - self._received <= self._timeout:
            return ""
        if self._flaw:
            return f"The arm's {self._topic} {self._flaw}."
        return f"No fresh positions from the arm on {self._topic}."

    def motion_problem(self, now: float) -> str:
        """Say that the positions are no place to start from, because they are changing."""
        if now - self._moved > self._timeout:
            return ""
        return f"The arm is not at rest, or two publishers disagree on {self._topic}."

    def range_problem(self) -> str:
        """Say which joint is too far outside its range to start from."""
        robot = self._robot
        outside = np.maximum(robot.lower - self.positions, self.positions - robot.upper)
        joint = int(outside.argmax())
        if outside[joint] <= _OUTSIDE_ALLOWED:
            return ""
        return (
            f"{robot.joints[joint]} is at {self.positions[joint]:.2f} rad, outside its range of "
            f"{robot.lower[joint]:.2f} to {robot.upper[joint]:.2f}. Check its zero and the URDF."
        )


class Deadman:
    """A button that must be held and keep being reported; index -1 means that there is none."""

    def __init__(self, button: int, timeout: float) -> None:
        self._button, self._timeout = button, timeout
        self._buttons: Sequence[int] = ()
        self._received = -math.inf

    def receive(self, buttons: Sequence[int], now: float) -> None:
        """Take the state of a joystick's buttons."""
        self._buttons, self._received = buttons, now

    def problem(self, now: float) -> str:
        """Say why the deadman does not allow motion."""
        if self._button < 0:
            return ""
        if now - self._received > self._timeout:
            return "The deadman is silent on joy."
        if self._button >= len(self._buttons):
            return f"The deadman is button {self._button}, but joy has only {len(self._buttons)}."
        return "" if self._buttons[self._button] else "The deadman is released."

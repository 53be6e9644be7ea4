"""The bridge's states and rules: when the arm may move, and what stops it.

It reads no clock and knows no ROS. Every call brings ``now``, a time of the local monotonic clock.
"""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ..errors import InputError
from ..samples import Floats
from ..settings.bridge import BridgeSettings
from .follower import Follower
from .interlocks import Deadman, MeasuredArm
from .plan import LEAD
from .robot import Robot
from .sources import SOURCES, Selector, Source
from .stream import Stream, Verdict

# How often ``tick`` is to be called, in seconds.
TICK = 0.01
# Seconds that a servo may trail its commands, and gets to arrive after a stop.
_FOLLOWING_TIME, _ARRIVAL_TIME = 0.3, 0.1
# Seconds after a stop in which the arm may still be seen to move.
_SETTLING_TIME = 0.5
# Radians by which a loaded joint may rest beside its command.
_SAG = 0.05
# Seconds after a stall of this process in which what it reads may have waited in a queue.
_DRAINING_TIME = 0.25
# The most seconds of motion between two commands to a forward position controller.
_LONGEST_STEP = 2 * TICK


class Output(Protocol):
    """Where the bridge's commands go."""

    def send_plan(self, waypoints: Floats, duration: float, now: float) -> bool:
        """Send a ``Follower``'s plan that starts at ``now``; return False if it is too late to."""

    def send_state(self, stamp: float | None, state: Floats) -> None:
        """Report the commanded positions and velocities at a stamp, or at the newest angles'."""


class Bridge:
    """Lets a ``Follower`` move the arm for as long as it is engaged and every interlock holds.

    Attributes:
        following: Whether the operator has engaged the arm and nothing has stopped it since.
        fault: Whether something other than the operator caused the last stop.
    """

    def __init__(
        self, robot: Robot, settings: BridgeSettings, output: Output, replay: bool = False
    ) -> None:
        """Start disengaged. In a ``replay``, at any rate, the motion is timed by the stamps."""
        if replay and not settings.simulated:
            raise InputError("use_sim_time is for the simulated arm only.")
        self._settings, self._output, self._replay = settings, output, replay
        self.follower = Follower(robot, settings)
        self.follower.warm_up()
        timeout = settings.input_timeout
        sources = {
            name: Source(name, Stream(timeout, not settings.simulated, replay)) for name in SOURCES
        }
        self.selector = Selector(sources, settings.source)
        self._arm = MeasuredArm(robot, settings.arm_topic("joint_states"), settings.arm_timeout)
        self._deadman = Deadman(settings.deadman_button, timeout)
        self.following = self.fault = False
        self._latched = self._placed = self._reporting = self._slowing = False
        self._held = False  # Whether the controller is known to hold the last plan's end.
        self._automatic = self._engage_soon = settings.auto_engage
        self._reason = "Not engaged yet."
        self._conflict = ""
        self._ticked, self._draining_until = math.inf, -math.inf
        self._commanded = math.inf  # When ``commanded`` last gave a position of a moving arm.
        self._stamp = self._followed = 0.0  # The last angles' stamp, and its time in the motion.
        self._skew = 0.0  # The motion's time less the local clock's.

    def state(self, now: float) -> tuple[str, str]:
        """Return the state's name, and the reason for it."""
        if self._latched:
            return "stopped", self._reason
        if not self.following:
            return "braking" if self.engaged(now) else "disengaged", self._reason
        source = self.selector.active.name
        if self.follower.ramping or not self._placed:
            return "ramping", f"Catching up with {source} at reduced speed."
        if self.selector.choice == "fallback" and source == "mmg":
            return "following", "Following mmg, because the markers are lost."
        return "following", f"Following {source}."

    def engaged(self, now: float) -> bool:
        """Whether the arm may be moving."""
        return self.following or self.follower.moving(now + self._skew)

    def refusal(self, now: float) -> str:
        """Say what keeps the arm from being engaged; empty if nothing does."""
        if self._latched:
            return "The stop is latched; call bridge/reset first."
        if now < self._draining_until or now - self._ticked > self._settings.input_timeout:
            return "The bridge was held up, and is still reading old messages."
        return self._problem(now) or self._start_problem(now)

    def engage(self, now: float) -> None:
        """Ramp in from the measured positions, once the arm is at rest.

        Raises:
            InputError: An interlock does not hold.
        """
        self._check(now)
        if not self.following:
            if refusal := self.refusal(now):
                raise InputError(refusal)
            self.following, self.fault = True, False
            self._placed = self._engage_soon = False

    def disengage(self, now: float, reason: str = "Disengaged by the operator.") -> None:
        """Brake, and stay at rest until the operator engages."""
        self._automatic = self._engage_soon = False
        if self.following:
            self._halt(reason, now, fault=False)

    def stop(self, now: float) -> None:
        """Brake, and refuse to engage until ``reset``."""
        self.disengage(now)
        self._latched, self.fault = True, False
        self._reason = "Stopped by the operator; call bridge/reset."

    def reset(self) -> None:
        """Release a latched stop. The arm stays disengaged."""
        if self._latched:
            self._latched, self._reason = False, "The stop was reset."

    def choose(self, source: str, now: float) -> None:
        """Change the source, or raise ``InputError`` while engaged."""
        if source != self.selector.choice:
            if self.engaged(now):
                raise InputError("Disengage the arm before you change the source.")
            self.selector.choose(source)

    def on_angles(
        self,
        name: str,
        stamp: float,
        joints: Sequence[str],
        angles: Sequence[float],
        velocities: Sequence[float],
        now: float,
    ) -> None:
        """Take a sample from the source ``name``, and send the command that follows from it."""
        # First, or a sample that ends a long silence would hide it.
        self._check(now)
        selector = self.selector
        source = selector.sources[name]
        if name == "mmg" and not source.stream.fresh(now):
            selector.forget_agreement()
        verdict = source.receive(stamp, joints, angles, velocities, now)
        selector.select(source, verdict, self.following, now)
        if source is not selector.active or verdict is Verdict.IGNORED:
            return
        if verdict is not Verdict.FRESH:
            self._halt(self._input_problem(), now)
            self._engage_soon |= self._automatic and verdict is Verdict.REWOUND
            return
        if self._engage_soon and not self.refusal(now):
            self.engage(now)
        if self.following and (self._placed or self._place(stamp, now)):
            self._follow(stamp, now - source.stream.due, now)

    def on_measured(
        self, stamp: float, joints: Sequence[str], positions: Sequence[float], now: float
    ) -> None:
        """Take the arm's measured positions, and stop if they do not follow the commands."""
        self._check(now)
        # A replay's clock may stand still, and the arm's stamps with it.
        stamp = 0.0 if self._replay else stamp
        if self._arm.receive(stamp, joints, positions, now) and self.following and self._placed:
            time = now + self._skew
            since = -math.inf if self._replay else time - _FOLLOWING_TIME
            joint, distance = self.follower.straying(self._arm.positions, since, time)
            if distance > self._settings.following_error:
                name = self.follower.robot.joints[joint]
                self._halt(f"{name} is not following: {distance:.2f} rad off its command.", now)

    def on_deadman(self, buttons: Sequence[int], now: float) -> None:
        """Take the state of the deadman's joystick."""
        self._check(now)
        self._deadman.receive(buttons, now)
        self._check(now)

    def on_conflict(self, conflict: str, now: float) -> None:
        """Take a sentence on who else commands the arm or feeds the bridge; empty if nobody."""
        self._conflict = conflict
        self._check(now)

    def passes_gripper(self, values: Sequence[float], now: float) -> bool:
        """Whether a gripper command may be passed on."""
        self._check(now)
        return self.following and len(values) > 0 and math.isfinite(sum(values))

    def tick(self, now: float) -> None:
        """Run the watchdog and the braking, and report a tail as the arm runs through it."""
        self._allow_for_stall(now)
        if self._slowing:
            self._brake(now)
        self._check(now)
        if now - self._ticked > self._settings.input_timeout:
            self._draining_until = now + _DRAINING_TIME
        self._ticked = now
        self._held = self._held and not self._arm.problem(now)
        time = now + self._skew
        steered = self.following and self._placed
        if self._reporting and not (steered and (self._replay or time - self._followed < LEAD)):
            self._reporting = self.follower.moving(time)
            stamp = self._stamp + time - self._followed
            self._output.send_state(stamp, self.follower.state(time))

    def commanded(self, now: float) -> Floats | None:
        """Return the positions for a controller that does not interpolate; None when silent.

        Call it after each frame, and before each ``tick``.
        """
        self._allow_for_stall(now)
        time = now + self._skew
        self._commanded = now if self.follower.moving(time) else math.inf
        return self.follower.state(time)[0] if self._reporting else None

    def _place(self, stamp: float, now: float) -> bool:
        if self.follower.moving(now + self._skew - _ARRIVAL_TIME):
            return False
        if problem := self._start_problem(now):
            self._halt(problem, now)
        if problem or self._arm.motion_problem(now):
            return False
        start = self._arm.positions
        if self._held:
            # The controller starts from its last command, and would cross the sag within a lead.
            command = self.follower.state(now + self._skew)[0]
            start = np.where(np.abs(command - start) <= _SAG, command, start)
        self.follower.place(start)
        self.selector.begin(self.follower.retargeter.person_angles(start))
        self._placed = self._held = True
        self._stamp, self._followed = stamp, now + self._skew
        return True

    def _start_problem(self, now: float) -> str:
        settling = self.follower.moving(now + self._skew - _SETTLING_TIME)
        return self._arm.range_problem() or ("" if settling else self._arm.motion_problem(now))

    def _follow(self, stamp: float, age: float, now: float) -> None:
        if self._replay:
            if stamp - self._stamp > self._settings.input_timeout:
                self._halt(self._input_problem(), now)
                return
            self._skew = self._followed + max(stamp - self._stamp, 0.0) - now
        follower, selector, time = self.follower, self.selector, now + self._skew
        selector.update()
        if follower.follow(selector.angles, selector.velocities, age, time):
            self._send_plan(now)
        # The state at the instant that the stamp stands for, so that late samples and bursts
        # still give points of one smooth curve.
        self._stamp, self._followed, self._reporting = stamp, time - age, True
        self._output.send_state(None, follower.state(time - age))

    def _send_plan(self, now: float) -> None:
        if not self._output.send_plan(self.follower.waypoints, self.follower.duration, now):
            self.follower.withdraw()

    def _allow_for_stall(self, now: float) -> None:
        """A forward position controller stands still while this process does; so must the plan."""
        gap = now - self._commanded
        if gap > self._settings.input_timeout:
            self.follower.place(self.follower.state(self._commanded + self._skew)[0])
            self._halt(_stalled(gap), now)
            self._commanded, self._reporting = math.inf, False
        elif gap > _LONGEST_STEP:
            self._skew -= gap - _LONGEST_STEP
            self._commanded = now - _LONGEST_STEP

    def _input_problem(self) -> str:
        source = self.selector.active
        topic = f"{source.name}/joint_angles"
        if source.stream.problem:
            return f"The angles on {topic} {source.stream.problem}."
        return f"No fresh angles on {topic}: the input is stale or lost."

    def _problem(self, now: float) -> str:
        if self._conflict:
            return self._conflict
        if not self.selector.active.stream.fresh(now):
            return self._input_problem()
        return self._arm.problem(now) or self._deadman.problem(now)

    def _check(self, now: float) -> None:
        self._allow_for_stall(now)
        if self.following and (problem := self._problem(now)):
            if now - self._ticked > self._settings.input_timeout:
                problem = _stalled(now - self._ticked)
            self._halt(problem, now)

    def _halt(self, reason: str, now: float, fault: bool = True) -> None:
        if self.following:
            self.following, self.fault, self._reason = False, fault, reason
            self.selector.choose(self.selector.choice)
            self._brake(now)

    def _brake(self, now: float) -> None:
        """A lead takes off only so much speed, so it is planned anew until it ends at rest."""
        if self.follower.brake(now + self._skew):
            self._send_plan(now)
        self._slowing = self.follower.leads_on(now + self._skew)


def _stalled(seconds: float) -> str:
    return f"The bridge itself stalled for {seconds:.2f} s."

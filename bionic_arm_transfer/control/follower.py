"""From a person's angles to one smooth, safe motion of the robot."""

import math

import numpy as np

from ..kernel import entry_point, kernel
from ..samples import Floats
from ..settings.bridge import BridgeSettings
from .avoidance import NO_PAIR
from .collision import CollisionModel
from .collision_gaps import Scene
from .kinematics import JOINT_COUNT
from .plan import LEAD, PLAN, Record, joint_state
from .planner import HISTORY, HIT_KINDS, MOTION, brake, follow
from .retarget import Retargeter, retarget
from .retarget_mapping import Mapping
from .robot import Robot

# Rounded times and positions must not seem to exceed a limit either.
_LIMIT_SHARE = 0.995

_LEAD_END, _GOAL, _REST = range(3)


class Follower:
    """Holds the plan in force and replaces it with each frame. Times are seconds of any one clock.

    Attributes:
        waypoints: The plan's positions and velocities at the lead's end, and its rest, (3, 7).
        started: When the plan started.
        duration: How long the plan lasts, lead and tail.
        kernel_arguments: The first arguments of ``follow_angles``.
        notes: Sentences for the operator on what was assumed about the robot.
    """

    def __init__(self, robot: Robot, settings: BridgeSettings) -> None:
        self.robot = robot
        self.retargeter = Retargeter(robot, settings.retargeting)
        self.collisions = CollisionModel(robot, settings.collision)
        self.waypoints = np.zeros((3, JOINT_COUNT))
        self.started = -math.inf
        self.duration = 0.0
        self._motion = np.zeros(1, MOTION)
        self._plans = np.zeros(HISTORY, PLAN)
        limits = self._motion["limits"]
        limits["lower"], limits["upper"] = robot.lower, robot.upper
        limits["velocity"] = _LIMIT_SHARE * robot.velocity
        # The lead must be able to let go of any acceleration within the jerk limit.
        limits["acceleration"] = _LIMIT_SHARE * np.minimum(
            robot.acceleration, robot.jerk * LEAD / 3
        )
        limits["jerk"] = _LIMIT_SHARE * robot.jerk
        self._motion["speed"] = settings.speed
        self._ramping = self._motion["ramping"]
        self._state = np.zeros((2, JOINT_COUNT))
        self._followed = -math.inf
        geometry = (self.retargeter.mapping, self.collisions.scene)
        self.kernel_arguments = (self._motion, self._plans, *geometry, self.waypoints)
        self.notes = (*robot.notes, *self.retargeter.notes, *self.collisions.notes)
        self._follow = follow_angles
        self.place(self.retargeter.home)

    @property
    def ramping(self) -> bool:
        """Whether the arm is still catching up with the person, at reduced speed."""
        return bool(self._ramping[0])

    @property
    def obstacle(self) -> str:
        """What held the last frame back, such as "hand and table"; empty if nothing did."""
        pair = self._motion["obstacle"][0]
        return "" if pair == NO_PAIR else " and ".join(self.collisions.pairs[pair])

    @property
    def hits(self) -> dict[str, dict[str, int]]:
        """How many frames each kind of limit has held back since ``place``, by joint."""
        return {
            kind: {
                joint: count for joint, count in zip(self.robot.joints, row, strict=True) if count
            }
            for kind, row in zip(HIT_KINDS, self._motion["hits"][0].tolist(), strict=True)
        }

    @property
    def obstructed(self) -> int:
        """How many frames an obstacle has held back."""
        return int(self._motion["obstructed"][0])

    def warm_up(self) -> None:
        """Load the compiled code, which must not happen between two frames."""
        home = self.retargeter.home
        example = (*self.kernel_arguments, home, home, 0.0, 0.0, 0.0)
        self._follow = entry_point(follow_angles, *example)
        self.retargeter.person_angles(home)
        self.follow(np.zeros(JOINT_COUNT), np.zeros(JOINT_COUNT), 0.0, 0.0)
        self.brake(0.0)
        self.state(0.0)
        self.straying(home.copy(), 0.0, 0.0)
        self.place(home)

    def place(self, positions: Floats, ramping: bool = True) -> None:
        """Forget all motion, and start from rest at ``positions``."""
        motion = self._motion[0]
        motion["target"], motion["ramping"], motion["obstacle"] = positions, ramping, NO_PAIR
        motion["hits"] = motion["obstructed"] = 0
        plan = self._plans[motion["newest"]]
        plan["position"] = plan["rest"] = positions
        plan["start"], plan["tail"] = -math.inf, LEAD
        self.started = self._followed = -math.inf

    def set_speed(self, speed: float) -> None:
        """Change the fraction of full speed. A faster arm first catches up slowly, as on a ramp."""
        self._ramping |= speed > self._motion["speed"]
        self._motion["speed"] = speed

    def follow(self, angles: Floats, velocities: Floats, age: float, now: float) -> bool:
        """Head for finite angles that are ``age`` seconds old. Return whether the plan is new."""
        since = now - age - self._followed
        self._followed = now - age
        sample = np.ascontiguousarray(angles, float), np.ascontiguousarray(velocities, float)
        duration = self._follow(*self.kernel_arguments, *sample, since, age, now)
        return self._note(duration, now)

    def brake(self, now: float) -> bool:
        """Stop as soon as the limits allow. Return whether the plan is new."""
        duration = _brake(self._motion, self._plans, self.collisions.scene, now, self.waypoints)
        return self._note(duration, now)

    def withdraw(self) -> None:
        """Take back the new plan, which never reached the arm, in favour of the one before."""
        motion = self._motion[0]
        motion["newest"] = (motion["newest"] - 1) % HISTORY
        plan = self._plans[motion["newest"]]
        self.started, self.duration = float(plan["start"]), LEAD + float(plan["tail"])

    def moving(self, now: float) -> bool:
        """Whether the plan in force has not ended yet."""
        return now < self.started + self.duration

    def leads_on(self, now: float) -> bool:
        """Whether the plan in force is still in its lead, and that does not end at rest."""
        return now < self.started + LEAD and self._plans[self._motion["newest"][0]]["goal"].any()

    def state(self, time: float) -> Floats:
        """Return positions and velocities at a recent time, (2, 7), valid until the next call."""
        _state_at(self._motion, self._plans, time, self._state)
        return self._state

    def straying(self, measured: Floats, since: float, now: float) -> tuple[int, float]:
        """Return the joint furthest from all its commands between two times, and how far."""
        return _straying(self._motion, self._plans, measured, since, now)

    def _note(self, duration: float, now: float) -> bool:
        if duration:
            self.started, self.duration = now, duration
        return duration > 0


@kernel
def _export(plan: Record, waypoints: Floats) -> float:
    for joint in range(JOINT_COUNT):
        waypoints[_LEAD_END, joint] = plan.lead_end[joint]
        waypoints[_GOAL, joint] = plan.goal[joint]
        waypoints[_REST, joint] = plan.rest[joint]
    return LEAD + plan.tail


@kernel
def follow_angles(
    motions: np.ndarray,
    plans: np.ndarray,
    mapping: Mapping,
    scene: Scene,
    waypoints: Floats,
    angles: Floats,
    velocities: Floats,
    since: float,
    age: float,
    now: float,
) -> float:
    """Retarget and plan; return the new plan's duration, or 0 if the former one stays."""
    motion = motions[0]
    retarget(mapping, angles, velocities, since, motion.target, motion.rate)
    if follow(motion, plans, scene, age, now):
        return _export(plans[motion.newest], waypoints)
    return 0.0


@kernel
def _brake(
    motions: np.ndarray, plans: np.ndarray, scene: Scene, now: float, waypoints: Floats
) -> float:
    motion = motions[0]
    if brake(motion, plans, scene, now):
        return _export(plans[motion.newest], waypoints)
    return 0.0


@kernel
def _state_at(motions: np.ndarray, plans: np.ndarray, time: float, state: Floats) -> None:
    plan = plans[motions[0].newest]
    # The oldest slot of the ring holds the planner's draft.
    for back in range(1, HISTORY - 1):
        if plan.start <= time:
            break
        plan = plans[(motions[0].newest - back) % HISTORY]
    for joint in range(JOINT_COUNT):
        state[0, joint], state[1, joint], _ = joint_state(plan, joint, time - plan.start)


@kernel
def _straying(
    motions: np.ndarray, plans: np.ndarray, measured: Floats, since: float, now: float
) -> tuple[int, float]:
    newest = motions[0].newest
    worst, furthest = 0, 0.0
    for joint in range(JOINT_COUNT):
        lowest = highest = joint_state(plans[newest], joint, now - plans[newest].start)[0]
        for back in range(HISTORY - 1):
            plan = plans[(newest - back) % HISTORY]
            lowest, highest = min(lowest, plan.position[joint]), max(highest, plan.position[joint])
            if plan.start <= since:
                break
        distance = max(lowest - measured[joint], measured[joint] - highest)
        if distance > furthest:
            worst, furthest = joint, distance
    return worst, furthest

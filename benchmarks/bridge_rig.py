"""A bridge on a made-up clock, and an audit of all that it sends. The tests use both too.

The audit shares no code with the planner: it interpolates the trajectory points as the controller
does, tails included, and measures distances from points along the arm.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bionic_arm_transfer.control.bridge import TICK, Bridge
from bionic_arm_transfer.control.plan import LEAD
from bionic_arm_transfer.control.robot import Robot
from bionic_arm_transfer.control.trajectory import TrajectoryController, Waypoint
from bionic_arm_transfer.control.urdf import load_robot
from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.samples import Floats
from bionic_arm_transfer.settings.bridge import BridgeSettings

STILL = np.zeros(len(JOINTS))
# The sources' clock is nowhere near the bridge's.
STAMP_OFFSET = 1.7e9


class Sent(NamedTuple):
    """A trajectory as the controller got it: ``start`` is its own state, (3, 7), at ``time``."""

    time: float
    start: Floats
    waypoints: Floats
    duration: float
    reduced: bool
    lead: float = LEAD


class Rig:
    """A bridge whose output goes to a controller with a perfect arm.

    Attributes:
        now: The clock, which only ``wait`` moves.
        sent: Every trajectory.
        reports: The stamp and positions of every ``bridge/command``.
        held_up: Whether plans are too late to be sent.
    """

    def __init__(
        self, settings: BridgeSettings, start: Floats | None = None, replay: bool = False
    ) -> None:
        self.robot = load_robot(settings.robot)
        self.bridge = Bridge(self.robot, settings, self, replay)
        self.settings, self.speed = settings, settings.speed
        start = self.bridge.follower.retargeter.home if start is None else start
        self.controller = TrajectoryController(self.robot.joints, start)
        self.now = self._next_tick = 100.0
        self.sent: list[Sent] = []
        self.reports: list[tuple[float, Floats]] = []
        self.held_up = False
        self._stamp = 0.0

    @property
    def state(self) -> str:
        """The bridge's state and reason, as one text."""
        return ": ".join(self.bridge.state(self.now))

    @property
    def positions(self) -> Floats:
        """Where the arm is."""
        return self.controller.sample(self.now)

    def send_plan(self, waypoints: Floats, duration: float, now: float) -> bool:
        """Pass a plan to the controller as the node would."""
        if self.held_up:
            return False
        lead_end, goal, rest = waypoints = waypoints.copy()
        reduced = self.speed <= 0.1 or self.bridge.follower.ramping
        start = self.controller.state(self.now)
        self.sent.append(Sent(self.now, start, waypoints, duration, reduced))
        points = [Waypoint(LEAD, lead_end, goal, STILL), Waypoint(duration, rest, STILL, STILL)]
        self.controller.accept(self.robot.joints, points, now)
        return True

    def send_state(self, stamp: float | None, state: Floats) -> None:
        """Note a report."""
        self.reports.append((self._stamp if stamp is None else stamp, state[0].copy()))

    def wait(self, seconds: float) -> None:
        """Let time pass, with the bridge's timer running."""
        end = self.now + seconds
        while self._next_tick <= end:
            self.now = max(self.now, self._next_tick)
            self.bridge.tick(self.now)
            self._next_tick = self.now + TICK
        self.now = end

    def measure(self, positions: Floats | None = None) -> None:
        """Report the arm's positions, or others in their place."""
        values = (self.positions if positions is None else positions).tolist()
        self.bridge.on_measured(self.now, self.robot.joints, values, self.now)

    def feed(
        self,
        angles: Floats,
        velocities: Floats = STILL,
        late: float = 0.0,
        source: str = "mocap",
        joints: tuple[str, ...] = JOINTS,
    ) -> None:
        """Deliver angles that were captured ``late`` seconds ago."""
        self._stamp = STAMP_OFFSET + self.now - late
        sample = joints, angles.tolist(), velocities[: len(joints)].tolist()
        self.bridge.on_angles(source, self._stamp, *sample, self.now)

    def hold(self, angles: Floats, seconds: float) -> None:
        """Stream one pose at 100 Hz, with the arm reporting."""
        for _ in range(round(seconds / 0.01)):
            self.wait(0.01)
            self.measure()
            self.feed(angles)

    def set_speed(self, speed: float) -> None:
        """Change the speed as the operator would."""
        self.speed = speed
        self.bridge.follower.set_speed(speed)


def audit(rig: Rig, samples: int = 9) -> dict[str, float]:
    """Return the worst of all trajectories sent: shares of each limit, and distances in metres.

    ``range`` and ``reduced ...`` are 1 at the limit too. ``clearance`` is that of the arm's
    capsules, whose radii the settings must give, from the table and the boxes.
    """
    robot = rig.robot
    _, start, waypoints, duration, reduced, leads = map(np.array, zip(*rig.sent, strict=True))
    still = np.zeros_like(waypoints[:, :1])
    middle = np.concatenate([waypoints[:, :2], still], axis=1)
    end = np.concatenate([waypoints[:, 2:], still, still], axis=1)
    lead = _quintic(start, middle, leads, samples)
    tail = _quintic(middle, end, duration - leads, samples)
    q, v, a, j = np.concatenate([lead, tail], axis=2)
    points = robot.points(q)
    slow_q, slow_v = q[reduced], v[reduced]
    moved = robot.points(slow_q + 1e-6 * slow_v) - points[reduced]
    centre, half = (robot.upper + robot.lower) / 2, (robot.upper - robot.lower) / 2
    return {
        "range": np.max(np.abs(q - centre) / half),
        "velocity": np.max(np.abs(v) / robot.velocity),
        "acceleration": np.max(np.abs(a) / robot.acceleration),
        "jerk": np.max(np.abs(j) / robot.jerk),
        "reduced joint speed": np.max(np.abs(slow_v), initial=0) / 0.5,
        "reduced hand speed": np.max(np.linalg.norm(moved, axis=-1), initial=0) / 1e-6 / 0.25,
        "clearance": _clearance(_skeleton(robot, q[:, ::2].reshape(-1, len(JOINTS))), rig.settings),
    }


def _quintic(start: Floats, end: Floats, span: Floats, samples: int) -> Floats:
    """Return position to jerk, (4, n, samples, 7), between states (n, 3, 7)."""

    def basis(s: Floats, order: int) -> Floats:
        derived = np.polynomial.polynomial.polyder(np.eye(6), order)
        return np.polynomial.polynomial.polyval(s, derived).T

    ends = np.array([basis(np.array(s), order) for s in (0.0, 1.0) for order in range(3)])
    scale = span[:, None, None] ** np.arange(3)[:, None]
    coefficients = np.linalg.inv(ends) @ np.concatenate([start * scale, end * scale], axis=1)
    s = np.linspace(0, 1, samples)
    return np.array([basis(s, k) @ coefficients / span[:, None, None] ** k for k in range(4)])


def _skeleton(robot: Robot, q: Floats) -> Floats:
    """Return shoulder, elbow, wrist, last joint and tip: a Panda's hand goes round a corner."""
    corner = np.array([*robot.chain.points[:-1], robot.chain.origins[-1]])
    to_corner = replace(robot, chain=robot.chain._replace(points=corner))
    return np.concatenate([to_corner.points(q), robot.points(q)[:, -1:]], axis=1)


def _clearance(points: Floats, settings: BridgeSettings) -> float:
    collision, nearest = settings.collision, np.inf
    shares = np.linspace(0, 1, 7)[:, None, None]
    for index, part in enumerate(("upper_arm", "forearm", "hand", "hand")):
        along = points[:, index] + shares * (points[:, index + 1] - points[:, index])
        distances = [along[..., 2].min() - height for height in collision.table]
        for box in collision.boxes.values():
            outside = np.maximum(np.abs(along - box.center) - np.array(box.size) / 2, 0)
            distances.append(np.sqrt(np.einsum("...i,...i", outside, outside).min()))
        nearest = min([nearest, *(distance - collision.radii[part] for distance in distances)])
    return nearest

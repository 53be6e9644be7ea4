"""A million steps of bad input and arbitrary service calls, on our arm and other makers'."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from bionic_arm_transfer.control.plan import LEAD
from bionic_arm_transfer.control.urdf import load_robot
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.settings.base import changed
from bionic_arm_transfer.settings.bridge import BridgeSettings

from .bridge_rig import Rig, Sent, audit
from .harness import Figure, data

STEPS, EPISODE = 1_000_000, 10_000
OTHER_ARMS = {
    "kuka_iiwa14": ("iiwa_link_0", "iiwa_link_ee"),
    "franka_panda": ("panda_link0", "panda_link8"),
    "kinova_gen3": ("base_link", "end_effector_link"),
    "reachy": ("torso", "right_tip"),
}
_BAD_VALUES = (np.nan, np.inf, -np.inf, 1e300, 90.0)


def cluttered(settings: BridgeSettings, seed: int) -> Rig:
    """Return a rig with a table and two boxes within reach, and limits that vary with the seed."""
    rng = np.random.default_rng(seed)
    settings = changed(
        settings,
        {
            "source": "fallback",
            "robot.max_acceleration": rng.choice([40.0, 40.0, 5.0]).item(),
            "robot.max_jerk": rng.choice([2000.0, 2000.0, 100.0]).item(),
            "collision.radii": {"upper_arm": 0.045, "forearm": 0.04, "hand": 0.03},
        },
    )
    robot = load_robot(settings.robot)
    home = robot.points(Rig(settings).positions)
    table = min(home[:, 2].min() - 0.08, 0.0) if robot.stands else home[:, 2].min() - 0.08
    while True:
        directions = rng.normal(size=(2, 3))
        centres = home[0] + 0.5 * directions / np.linalg.norm(directions, axis=1, keepdims=True)
        boxes = {
            name: {"center": centre.tolist(), "size": rng.uniform(0.01, 0.5, 3).tolist()}
            for name, centre in zip("ab", centres, strict=True)
        }
        rig = Rig(changed(settings, {"collision.boxes": boxes, "collision.table": [table]}))
        if rig.bridge.follower.collisions.clearance(rig.positions) > 0:
            return rig


class Chaos:
    """Does anything to a rig, and checks the engage rules against its own account of them."""

    def __init__(self, rig: Rig, seed: int) -> None:
        self.rig, self.counts = rig, Counter[str]()
        self._random, self._rng = random.Random(seed), np.random.default_rng(seed)
        self._pose, self._rate = np.zeros(len(JOINTS)), np.zeros(len(JOINTS))
        self._latched = self._allowed = False
        self._fed = self._markers_return = self._allowed_until = 0.0
        self._period = 0.01
        weights = {self._frame: 960, self._jump: 8, self._swerve: 15, self._corrupt: 8}
        weights |= {self._silence: 2, self._burst: 4, self._reorder: 1, self._freeze: 0.5}
        weights |= {self._hide: 2, self._engage: 40, self._disengage: 1, self._stop: 0.5}
        weights |= {self._reset: 15, self._speed: 2, self._retime: 1, self._catch_up: 10}
        self._actions, self._weights = list(weights), np.cumsum(list(weights.values())).tolist()

    def step(self) -> None:
        """Do one thing."""
        rig, bridge = self.rig, self.rig.bridge
        sent, allowed = len(rig.sent), self._allowed
        rig.held_up = self._random.random() < 0.01
        self._random.choices(self._actions, cum_weights=self._weights)[0]()
        if allowed:
            self._allowed_until = rig.now
        else:
            assert all(map(self._brakes, rig.sent[sent:])), "a command while disengaged"
        assert self._allowed or not bridge.following, "engaged without the operator"
        self._allowed = bridge.following
        self.counts["engaged"] += bridge.following
        self.counts["at full speed"] += (
            bridge.following and not bridge.follower.ramping and rig.speed == 1
        )
        self.counts["at an obstacle"] += bridge.following and bool(bridge.follower.obstacle)

    def _brakes(self, sent: Sent) -> bool:
        """Whether a trajectory only goes on with a stop: it adds nothing to the arm's momentum."""
        _, speeds, pushes = np.abs(sent.start)
        coasting = speeds + pushes * LEAD / 4
        slower = (np.abs(sent.waypoints[1]) <= coasting + 1e-9).all()
        robot = self.rig.robot
        braking = np.minimum(robot.acceleration, robot.jerk * LEAD / 3)
        longest = (robot.velocity / braking).max() + 2 * LEAD
        return bool(speeds.any() and slower and sent.time - self._allowed_until < longest)

    def _frame(self) -> None:
        rig, elapsed = self.rig, self._period * self._random.uniform(0.5, 1.5)
        rig.wait(elapsed)
        assert not rig.bridge.following or rig.now - self._fed <= 0.111, "engaged on stale input"
        self._pose = (self._pose + self._rate * elapsed).clip(-3.5, 3.5)
        rig.measure()
        if rig.now >= self._markers_return:
            rig.feed(self._pose, self._rate)
        if self._random.random() < 0.5:
            rig.feed(self._pose[:4] + 0.05, self._rate, source="mmg", joints=JOINTS[:4])
        self._fed = rig.now

    def _jump(self) -> None:
        self._pose = self._rng.uniform(-1, 1, len(JOINTS)) * self._random.choice([0.5, 1.5, 3.5])

    def _swerve(self) -> None:
        self._rate = self._rng.normal(size=len(JOINTS)) * self._random.choice([0, 1, 3, 30])

    def _catch_up(self) -> None:
        """Have the person take the robot's pose, which lets a ramp-in end."""
        if self.rig.bridge.follower.ramping:
            self._pose = self.rig.bridge.follower.retargeter.person_angles(self.rig.positions)
            self._rate = np.zeros(len(JOINTS))

    def _corrupt(self) -> None:
        values = np.array([self._pose, self._rate, self.rig.positions])
        values[self._random.randrange(3), self._random.randrange(7)] = self._random.choice(
            _BAD_VALUES
        )
        self.rig.wait(0.001)
        self.rig.feed(values[0], values[1])
        self.rig.measure(values[2])
        self._fed = self.rig.now

    def _silence(self) -> None:
        self.rig.wait(self._random.uniform(0.02, 0.3))

    def _burst(self) -> None:
        frames = self._random.randrange(2, 9)
        self.rig.wait(0.01 * frames)
        for index in range(frames):
            self.rig.wait(self._random.choice([0, 1e-4]))
            self.rig.feed(self._pose, self._rate, late=0.01 * (frames - 1 - index))
        self._fed = self.rig.now

    def _reorder(self) -> None:
        self.rig.feed(self._pose, self._rate, late=self._random.choice([0.0, 0.02, 4.0, -4.0]))
        self._fed = self.rig.now

    def _freeze(self) -> None:
        self.rig.now += self._random.uniform(0.02, 0.5)

    def _hide(self) -> None:
        self._markers_return = self.rig.now + self._random.uniform(0.02, 1.0)

    def _retime(self) -> None:
        self._period = self._random.choice([0.002, 0.01, 0.01, 0.02, 0.05])

    def _engage(self) -> None:
        with suppress(InputError):
            self.rig.bridge.engage(self.rig.now)
            assert not self._latched, "engaged through a latched stop"
            self._allowed = True

    def _disengage(self) -> None:
        self.rig.bridge.disengage(self.rig.now)
        self._allowed = False

    def _stop(self) -> None:
        self.rig.bridge.stop(self.rig.now)
        self._latched, self._allowed = True, False

    def _reset(self) -> None:
        self.rig.bridge.reset()
        self._latched = False

    def _speed(self) -> None:
        self.rig.set_speed(self._random.choice([0.1, 0.4, 1.0, 1.0, 1.0]))


def episode(
    settings: BridgeSettings, seed: int, steps: int
) -> tuple[dict[str, float], Counter[str]]:
    """Return the audit of one run, and how many of its steps were spent in what way."""
    chaos = Chaos(cluttered(settings, seed), seed)
    chaos.rig.set_speed(1.0)
    for _ in range(steps):
        chaos.step()
    return audit(chaos.rig), chaos.counts


def arms() -> dict[str, BridgeSettings]:
    """Return the settings for our arm and for the other makers'."""
    others = {
        name: changed(
            BridgeSettings(),
            {"robot.urdf": data("urdf") / f"{name}.urdf", "robot.base": base, "robot.tip": tip},
        )
        for name, (base, tip) in OTHER_ARMS.items()
    }
    return {"bionic_arm": BridgeSettings(), **others}


def measure() -> Iterator[Figure]:
    """Run the episodes, taking the arms in turn."""
    settings = list(arms().values())
    runs = [
        episode(settings[seed % len(settings)], seed, EPISODE) for seed in range(STEPS // EPISODE)
    ]
    yield Figure("steps", len(runs) * EPISODE, at_least=STEPS)
    for what, steps in sum((counts for _, counts in runs), Counter[str]()).items():
        yield Figure(f"steps {what}", steps)
    for what in runs[0][0]:
        values = [worst[what] for worst, _ in runs]
        if what == "clearance":
            yield Figure(
                "least distance from table and boxes", 1e3 * np.min(values), "mm", at_least=0
            )
        else:
            yield Figure(f"{what}, largest share of its limit", np.max(values), at_most=1)

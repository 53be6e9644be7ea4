"""The retargeting against Pink on the same task, and the time of a collision check.

Pink gets its fastest set-up: one task with every row, one warm-started QP a frame (DAQP). It has
our position limits and our bound on a joint's rate, without which it jumps at singular poses.
It starts from our first solution, and gives no velocities.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any
from xml.etree import ElementTree

import numpy as np

from bionic_arm_transfer.arm import segment_rotations
from bionic_arm_transfer.control.collision import CollisionModel
from bionic_arm_transfer.control.retarget import Retargeter
from bionic_arm_transfer.control.retarget_closed_form import FASTEST_TURN
from bionic_arm_transfer.control.robot import Robot
from bionic_arm_transfer.control.urdf import load_robot
from bionic_arm_transfer.samples import AngleTrack, Floats
from bionic_arm_transfer.settings.robot import CollisionSettings, RetargetingSettings, RobotSettings

from .harness import Figure, peer, side_by_side
from .robots import ARMS, arm_named, direction_errors, link_frames, person_directions, real_trials

# Upper arm, forearm, hand, and the thumb's side. As in ours, the arm comes before the hand.
WEIGHTS = np.repeat([1.0, 1.0, 0.1, 0.01], 3)
FRAMES_TIMED = 150


class PinkRetargeter:
    """Follows the person's directions with Pink's differential inverse kinematics."""

    def __init__(self, settings: RobotSettings, robot: Robot, trunk: Floats) -> None:
        self._pink, pin = peer("pink"), peer("pinocchio")
        # Only the arm's joints move, and continuous ones get one coordinate and our limits.
        description = ElementTree.parse(settings.urdf).getroot()
        for joint in description.findall("joint"):
            joint.set("type", "revolute" if joint.get("name") in robot.joints else "fixed")
        text = ElementTree.tostring(description, encoding="unicode")
        self._model = model = pin.buildModelFromXML(text)
        model.lowerPositionLimit, model.upperPositionLimit = robot.lower, robot.upper
        model.velocityLimit = np.full(len(robot.joints), FASTEST_TURN)
        limits = self._pink.limits
        self._limits = [limits.ConfigurationLimit(model, 1.0), limits.VelocityLimit(model)]
        self._settings, self._trunk = settings, trunk
        self._task = _direction_task(self._pink, pin, model.getFrameId(settings.tip))

    def targets(self, angles: Floats) -> Floats:
        """Return the wanted directions, (n, 4, 3); working them out is not timed."""
        thumbs = segment_rotations(angles)[:, 2:, :, 0] @ self._trunk.T
        return np.concatenate([person_directions(angles, self._trunk), thumbs], axis=1)

    def follow(self, targets: Floats, start: Floats) -> Floats:
        """Return a solution for each frame."""
        task, model = self._task, self._model
        configuration = self._pink.Configuration(model, model.createData(), start)
        task.thumb = link_frames(self._settings, start[None])[0, 7, :3, :3].T @ targets[0, 3]
        path = []
        for task.target in targets:
            velocity = self._pink.solve_ik(
                configuration, [task], 0.01, "daqp", 1e-5, limits=self._limits, safety_break=False
            )
            configuration.integrate_inplace(velocity, 0.01)
            path.append(configuration.q)
        return np.array(path)


def _direction_task(pink: Any, pin: Any, tip: int) -> Any:
    world, starts, ends = pin.LOCAL_WORLD_ALIGNED, [0, 1, 3], [1, 2, 4]
    joints = (2, 4, 6, 7)

    class Directions(pink.Task):
        def compute_error(self, configuration: Any) -> Floats:
            data = configuration.data
            points = np.array(
                [data.oMi[j].translation for j in joints] + [data.oMf[tip].translation]
            )
            spans = points[ends] - points[starts]
            self.lengths = np.linalg.norm(spans, axis=1)[:, None]
            self.actual = np.vstack([spans / self.lengths, data.oMf[tip].rotation @ self.thumb])
            return (self.actual - self.target).ravel()

        def compute_jacobian(self, configuration: Any) -> Floats:
            self.compute_error(configuration)
            model, data = configuration.model, configuration.data
            hand = pin.getFrameJacobian(model, data, tip, world)
            moves = np.array(
                [pin.getJointJacobian(model, data, j, world)[:3] for j in joints] + [hand[:3]]
            )
            across = np.eye(3) - self.actual[:3, :, None] * self.actual[:3, None, :]
            rows = across @ (moves[ends] - moves[starts]) / self.lengths[:, None]
            return np.vstack([*rows, -pin.skew(self.actual[3]) @ hand[3:]])

        def __repr__(self) -> str:
            return "Directions()"

    return Directions(cost=WEIGHTS)


def measure() -> Iterator[Figure]:
    """Yield, for each arm, both solvers' times and errors on the same real frames."""
    trials = real_trials("*_1.trc")[::3]
    angles = np.concatenate([trial.angles for trial in trials])
    for name in ARMS:
        settings, trunk = arm_named(name)
        robot = load_robot(settings)
        ours, pink = (
            Retargeter(robot, RetargetingSettings()),
            PinkRetargeter(settings, robot, trunk),
        )
        own_paths = [ours.solve_track(*trial[:3])[0] for trial in trials]
        pink_paths = [
            pink.follow(pink.targets(trial.angles), path[0])
            for trial, path in zip(trials, own_paths, strict=True)
        ]
        own_errors, pink_errors = (
            direction_errors(settings, trunk, angles, np.concatenate(paths)).max(axis=1)
            for paths in (own_paths, pink_paths)
        )

        # The middle of a comb, where limits make both solvers work hardest.
        middle = slice(len(trials[0].times) // 2, len(trials[0].times) // 2 + FRAMES_TIMED)
        part, start = AngleTrack(*(values[middle] for values in trials[0])), own_paths[0][middle][0]
        calls = {
            "ours": partial(_solve_each, ours, part, start),
            "pink": partial(pink.follow, pink.targets(part.angles), start),
        }
        seconds = side_by_side(calls)
        yield Figure(f"{name}: one solve", 1e3 * seconds["ours"] / FRAMES_TIMED, "ms", at_most=0.1)
        yield Figure(
            f"{name}: faster than Pink", seconds["pink"] / seconds["ours"], "x", at_least=5
        )
        bound = np.median(pink_errors)
        yield Figure(
            f"{name}: median error, against Pink's", np.median(own_errors), "deg", None, bound
        )
        yield Figure(f"{name}: mean error, unreachable poses included", own_errors.mean(), "deg")
        yield Figure(f"{name}: the same for Pink", pink_errors.mean(), "deg")

    boxes = {name: {"center": [1, 0, 0], "size": [0.2, 0.2, 0.2]} for name in "ab"}
    model = CollisionModel(robot, CollisionSettings(tool_length=0.1, table=-1, boxes=boxes))
    seconds = side_by_side({"check": partial(model.gaps, ours.home)})
    yield Figure("Clearances with a tool, a table and two boxes", 1e3 * seconds["check"], "ms")


def _solve_each(retargeter: Retargeter, track: AngleTrack, start: Floats) -> None:
    retargeter.reset(start)
    for angles, velocities in zip(track.angles, track.velocities, strict=True):
        retargeter.solve(angles, velocities)

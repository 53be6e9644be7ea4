"""Direction errors of the retargeting on every real trial, by independent forward kinematics."""

from collections.abc import Iterator

import numpy as np

from bionic_arm_transfer.control.collision import CollisionModel
from bionic_arm_transfer.control.retarget import Retargeter
from bionic_arm_transfer.control.urdf import load_robot
from bionic_arm_transfer.samples import Floats
from bionic_arm_transfer.settings.bridge import BridgeSettings
from bionic_arm_transfer.settings.robot import CollisionSettings, RetargetingSettings
from bionic_arm_transfer.workflows.simulate import Simulation

from .harness import Figure
from .robots import ARMS, arm_named, direction_errors, joint_axes, real_trials

# Steps are scored on every frame, and the rest on every fifth.
STRIDE = 5
REACHED = 0.1
# A flip turns a joint by about half a turn at once; this is a generous bound for one frame.
FLIP = np.radians(20)


def measure() -> Iterator[Figure]:
    """Yield, for each arm, the share of poses within its limits, the errors and the flips."""
    trials = real_trials()
    angles = np.concatenate([trial.angles[::STRIDE] for trial in trials])
    for name in ARMS:
        settings, trunk = arm_named(name)
        robot = load_robot(settings)
        retargeter = Retargeter(robot, RetargetingSettings())
        paths = [retargeter.solve_track(*trial[:3])[0] for trial in trials]
        q = np.concatenate([path[::STRIDE] for path in paths])
        errors = direction_errors(settings, trunk, angles, q).max(axis=1)

        # A pose is within the limits if any branch reaches it, whichever the arm is on.
        afresh = np.array([_solve_afresh(retargeter, pose) for pose in angles])
        within = np.minimum(direction_errors(settings, trunk, angles, afresh).max(axis=1), errors)
        within = within < REACHED
        yield Figure(f"{name}: poses within the limits", 100 * within.mean(), "%")
        yield Figure(
            f"{name}: worst segment there, median", np.median(errors[within]), "deg", None, 1
        )
        yield Figure(
            f"{name}: the same, over 1 deg", 100 * np.mean(errors[within] > 1), "% of poses"
        )
        yield Figure(f"{name}: the same, 99th percentile", np.percentile(errors[within], 99), "deg")
        yield Figure(f"{name}: worst segment in all poses, median", np.median(errors), "deg")

        # What the bridge sends also obeys the robot's speed limits, which a person can outrun.
        simulation = Simulation(BridgeSettings(robot=settings))
        sent = np.concatenate([simulation.run(trial).positions[::STRIDE] for trial in trials])
        behind = direction_errors(settings, trunk, angles, sent)[within]
        yield Figure(f"{name}: commands there, median of all segments", np.median(behind), "deg")
        yield Figure(f"{name}: the same, worst segment", np.median(behind.max(axis=1)), "deg")

        steps = np.concatenate([np.abs(np.diff(path, axis=0)).max(axis=1) for path in paths])
        yield Figure(f"{name}: largest step of a joint", np.degrees(steps.max()), "deg")
        yield Figure(f"{name}: flips (steps over 20 deg)", np.sum(steps > FLIP), at_most=0)
        ends = np.cumsum([len(path[::STRIDE]) for path in paths])[:-1]
        axes = joint_axes(settings, q)
        for part, ball in (("shoulder", slice(0, 3)), ("wrist", slice(4, 7))):
            # The two branches differ in the handedness of the three axes.
            branches = np.split(np.linalg.det(axes[:, ball]) > 0, ends)
            crossed = sum(branch.any() and not branch.all() for branch in branches)
            yield Figure(f"{name}: trials that pass through the {part}'s singular pose", crossed)

        collisions = CollisionModel(robot, CollisionSettings())
        touching = np.mean([collisions.clearance(pose) < 0 for pose in q])
        yield Figure(f"{name}: poses that the default capsules forbid", 100 * touching, "%")


def _solve_afresh(retargeter: Retargeter, pose: Floats) -> Floats:
    retargeter.reset()
    return retargeter.solve(pose, np.zeros(len(pose)))[0]

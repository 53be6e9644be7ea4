"""How closely the commands follow real arms, beside Ruckig under the same limits."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.signal import welch

from bionic_arm_transfer.control.robot import Robot
from bionic_arm_transfer.evaluation.metrics import correlation_lag, rms
from bionic_arm_transfer.mocap.estimator import AngleEstimator
from bionic_arm_transfer.samples import Floats, MarkerTrack
from bionic_arm_transfer.settings.bridge import BridgeSettings
from bionic_arm_transfer.workflows.angles import MocapJob
from bionic_arm_transfer.workflows.simulate import Simulation

from .harness import Figure, data, peer

PERIOD = 0.01
OURS = "ours"


def measure() -> Iterator[Figure]:
    """Score every real trial against its smoothed angles."""
    simulation = Simulation(BridgeSettings())
    scores = defaultdict(list)
    for person in sorted(data("arm_motion").glob("s[0-9]*")):
        job = MocapJob(calibration=person / "static.trc")
        for path in sorted(person.glob("*_[0-9].trc")):
            markers = job.markers(path)
            calibration = job.calibration(path, markers)
            causal, smooth = (job.estimate(markers, calibration, both) for both in (False, True))
            estimator = AngleEstimator(calibration, job.config.angles, job.model)
            unfiltered = estimator.run(_unfiltered(markers)).angles
            commands = simulation.run(causal)
            robot, led = commands.robot, causal.angles + 0.03 * causal.velocities
            followers = {
                OURS: commands.positions,
                "Ruckig": _ruckig(causal.angles, robot),
                "Ruckig, target led by 30 ms": _ruckig(led, robot),
            }
            too_fast = (np.abs(np.diff(smooth.angles, axis=0)) / PERIOD > robot.velocity).any()
            for name, positions in followers.items():
                error = np.degrees(rms(positions - smooth.angles))
                lag = 1e3 * correlation_lag(smooth.angles, positions, PERIOD)
                noise = np.nanmax(_above_10_hz(positions) / _above_10_hz(unfiltered))
                scores[name].append((error, lag, noise, too_fast))
    for name, rows in scores.items():
        error, lag, noise, too_fast = np.array(rows).T
        degrees, milliseconds, ratio = (1.0, 15.0, 1.0) if name == OURS else (None, None, None)
        yield Figure(
            f"{name}: RMS error, mean of {len(rows)} trials", error.mean(), "deg", at_most=degrees
        )
        yield Figure(f"{name}: RMS error, all pooled", np.sqrt(np.mean(error**2)), "deg")
        yield Figure(f"{name}: RMS error, worst trial", error.max(), "deg")
        yield Figure(f"{name}: trials over 1 deg", (error > 1).sum())
        yield Figure(f"{name}: of those, faster than the robot may move", too_fast[error > 1].sum())
        yield Figure(f"{name}: lag, mean", lag.mean(), "ms", at_most=milliseconds)
        yield Figure(
            f"{name}: power above 10 Hz over unfiltered, worst joint", noise.max(), at_most=ratio
        )


def _unfiltered(markers: MarkerTrack) -> MarkerTrack:
    """Return measured markers in the filter's columns."""
    points = markers.points[..., :3]
    columns = [points, np.zeros_like(points), np.ones_like(points[..., :1])]
    return markers._replace(points=np.concatenate(columns, axis=-1))


def _ruckig(targets: Floats, robot: Robot) -> Floats:
    """Return where Ruckig is at each frame's time, which is what our commands state too."""
    ruckig = peer("ruckig")
    joints = len(robot.joints)
    generator = ruckig.Ruckig(joints, PERIOD)
    asked, answer = ruckig.InputParameter(joints), ruckig.OutputParameter(joints)
    asked.max_velocity, asked.max_acceleration = robot.velocity, robot.acceleration
    asked.max_jerk, asked.synchronization = robot.jerk, ruckig.Synchronization.No
    asked.current_position = asked.target_position = targets[0]
    positions = []
    for target in targets:
        positions.append(asked.current_position)
        if np.isfinite(target).all():
            asked.target_position = target
        generator.update(asked, answer)
        answer.pass_to_input(asked)
    return np.array(positions)


def _above_10_hz(angles: Floats) -> Floats:
    frequencies, power = welch(angles, 1 / PERIOD, nperseg=128, axis=0)
    return power[frequencies > 10].sum(axis=0)

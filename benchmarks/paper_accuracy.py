"""The mocap paper's protocol, on a simulated person and a simulated arm.

One person repeats five actions 50 times with the paper's seven markers. The forests learn from 75 %
of the trials, and all methods are scored on the rest against the true angles. The arm then follows
random mixes of the actions, of which the seconds from 1 to 9 count. ``fused`` uses the shipped
model, which has not seen this person.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bionic_arm_transfer.evaluation.metrics import r_squared, rms
from bionic_arm_transfer.evaluation.scores import mean_scores, score
from bionic_arm_transfer.learning.forest_tuning import split_groups
from bionic_arm_transfer.learning.pso import maximise
from bionic_arm_transfer.mocap.calibration import calibrate
from bionic_arm_transfer.mocap.training import Trial, train_paper_forest
from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.samples import Floats, MarkerTrack
from bionic_arm_transfer.settings.base import changed
from bionic_arm_transfer.settings.config import Config
from bionic_arm_transfer.workflows.angles import MocapJob
from bionic_arm_transfer.workflows.evaluate import Evaluation
from bionic_arm_transfer.workflows.trials import CalibratedRecording

from .genetic import evolve
from .harness import Figure
from .paper_data import PERSON, repeats_of_actions, seven_markers

Motion = tuple[Floats, Floats]

_REPEATS, _MIXES = 50, 20
# Gaps a second, each of one marker for 0.05 to 0.5 s.
_OCCLUSION = {"all seen": 0.0, "with gaps": 0.5}
_CALIBRATION = calibrate(seven_markers(PERSON.calibration_track()), PERSON.side)
_ELBOW = JOINTS.index("elbow_flexion")


def measure() -> Iterator[Figure]:
    """Train the two forests, and score all four methods."""
    motions = list(repeats_of_actions(_REPEATS))
    left_out = split_groups(range(len(motions)), seed=0)
    trials = [
        Trial(_markers(motions[index], index), _CALIBRATION, "person", str(index))
        for index in np.flatnonzero(~left_out)
    ]
    unseen = [motions[index] for index in np.flatnonzero(left_out)]
    mixes = [PERSON.improvise(seed) for seed in range(_MIXES)]
    methods = {"geometric": {"angles.method": "geometric"}, "fused": {}}
    with TemporaryDirectory() as folder:
        for name, optimiser in (("PSO-RF", maximise), ("GA-RF", evolve)):
            path = Path(folder, f"{name}.npz")
            train_paper_forest(trials, Config().swarm, optimiser=optimiser).save(path)
            methods[name] = {"angles.method": "forest", "angles.model": str(path)}
        for condition, occlusion in _OCCLUSION.items():
            for name, changes in methods.items():
                config, label = changed(Config(), changes), f"{name}, {condition}"
                yield from _angle_figures(label, config, unseen, occlusion)
                yield from _arm_figures(label, config, mixes, occlusion)


def _markers(motion: Motion, seed: int, occlusion: float = 0.0) -> MarkerTrack:
    return seven_markers(PERSON.markers(*motion, seed, occlusion=occlusion))


def _angle_figures(
    label: str, config: Config, motions: Sequence[Motion], occlusion: float
) -> Iterator[Figure]:
    job = MocapJob(config)
    tracks = [
        job.estimate(_markers(motion, 1000 + seed, occlusion), _CALIBRATION)
        for seed, motion in enumerate(motions)
    ]
    truth = np.concatenate([angles for _, angles in motions])
    estimate = np.concatenate([track.angles for track in tracks])
    r2 = [r_squared(*pair) for pair in zip(truth.T, estimate.T, strict=True)]
    trusted = np.concatenate([track.trusted for track in tracks])
    yield Figure(f"{label}: elbow R2", r2[_ELBOW])
    yield Figure(f"{label}: R2 of the worst joint", min(r2))
    yield Figure(f"{label}: RMSE of all joints", np.degrees(rms(estimate - truth)), "deg")
    yield Figure(f"{label}: frames trusted", 100 * trusted.mean(), "%")


def _arm_figures(
    label: str, config: Config, motions: Sequence[Motion], occlusion: float
) -> Iterator[Figure]:
    evaluation, scores = Evaluation(config, simulate=True), []
    for seed, (times, angles) in enumerate(motions):
        track = _markers((times, angles), 2000 + seed, occlusion)
        central = np.where(((times >= 1) & (times < 9))[:, None], angles, np.nan)
        run = evaluation.run(CalibratedRecording(Path(label), track, _CALIBRATION), central)
        scores.append(score(run)["paths"]["elbow"]["z"])
    mean = mean_scores(scores)
    yield Figure(f"{label}: elbow z DTW, sum over 800 frames", mean["dtw_mm"], "mm")
    yield Figure(f"{label}: elbow z DTW, for each frame", mean["dtw_per_frame_mm"], "mm")
    yield Figure(f"{label}: elbow z peak latency", mean["peak_latency_ms"], "ms")
    yield Figure(f"{label}: elbow z cross-correlation lag", mean["lag_ms"], "ms")

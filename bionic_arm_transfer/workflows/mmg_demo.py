"""Builds the demo's MMG model: ``python -m bionic_arm_transfer.workflows.mmg_demo OUT``."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arm import CALIBRATION_POSE
from ..mmg.examples import Examples, join_examples, make_examples
from ..mmg.model import MmgModel, Recipe
from ..mmg.training import train
from ..names import JOINTS
from ..samples import Floats, Signals
from ..settings.mmg_training import MmgTrainingSettings
from ..settings.sim_person import SimPersonSettings
from ..simulation.accelerometers import CHANNELS, DEMO_PLACEMENT, Accelerometers
from ..simulation.exercises import perform_exercises
from ..simulation.person import REST_POSE, min_jerk

RECIPE = Recipe(CHANNELS, 1000.0)
EXERCISED = ("shoulder_flexion", "shoulder_abduction", "elbow_flexion")

# The simulated person counts trials from zero, so the demo shows none of these.
_TRIALS = range(10_000, 10_010)


def labelled(signals: Signals, angles: Floats) -> Signals:
    """Return the exercised joints of a simulated trial's ``angles`` (n, 7)."""
    return Signals(signals.times, angles[:, [JOINTS.index(name) for name in EXERCISED]], EXERCISED)


def build_demo_model() -> MmgModel:
    """Train on the default simulated person, who exercises, rests and holds the arm forward."""
    examples = join_examples([_session(SimPersonSettings().seed, trial) for trial in _TRIALS])
    model = train(RECIPE, EXERCISED, examples, MmgTrainingSettings(targets=EXERCISED))
    return replace(model, scores={**model.scores, "simulated": True})


def _session(person: int, trial: int) -> Examples:
    seconds = np.arange(0.0, 12.0, 1 / RECIPE.rate)
    raised = np.interp(seconds, [3.0, 5.0, 8.0, 10.0], [0.0, 1.0, 1.0, 0.0])
    poses = REST_POSE + min_jerk(raised)[:, None] * (CALIBRATION_POSE - REST_POSE)
    parts = [poses, perform_exercises(person, trial, rate=RECIPE.rate)[1]]
    angles = np.vstack(parts if trial % 2 else parts[::-1])
    readings = Accelerometers(person, trial, RECIPE.rate, DEMO_PLACEMENT).step(angles)
    signals = Signals(np.arange(len(angles)) / RECIPE.rate, readings, CHANNELS)
    return make_examples(RECIPE, signals, labelled(signals, angles))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT", help="the model file to write")
    out, built = parser.parse_args().out, build_demo_model()
    built.save(out)
    print(built.scores)

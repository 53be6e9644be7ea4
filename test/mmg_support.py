"""A small made-up muscle, cheaper than the simulator: it vibrates more as the elbow bends."""

import numpy as np

from benchmarks.captures import cloud, entry, write_bag
from bionic_arm_transfer.mmg.examples import make_examples
from bionic_arm_transfer.mmg.model import Recipe
from bionic_arm_transfer.mmg.training import train
from bionic_arm_transfer.recordings import cdr
from bionic_arm_transfer.samples import Signals
from bionic_arm_transfer.settings.mmg_training import MmgTrainingSettings

RATE = 200.0
RECIPE = Recipe(("tilt", "muscle"), RATE)
QUICK = MmgTrainingSettings(population=4, iterations=2)


def muscle(seed, seconds=20.0, offset=0.0):
    """Return signals and labels; `offset` is the tilt of a sensor that was put on again."""
    random = np.random.default_rng(seed)
    times = np.arange(round(seconds * RATE)) / RATE
    elbow = 1 + 0.7 * np.sin(1.7 * times + seed) + 0.2 * np.sin(0.6 * times)
    tilt = 9.8 * np.cos(elbow) + offset + 0.02 * random.standard_normal(len(times))
    vibration = (0.05 + 0.2 * elbow) * random.standard_normal(len(times))
    signals = Signals(times, np.column_stack([tilt, vibration]), RECIPE.channels)
    return signals, Signals(times, elbow[:, None], ("elbow_flexion",))


def trained():
    return train(RECIPE, ("elbow_flexion",), make_examples(RECIPE, *muscle(0, 40.0)), QUICK)


def part(signals, rows):
    return Signals(signals.times[rows], signals.values[rows], signals.channels)


SIGNALS, LABELS = muscle(0, 12.0)
JOINTS = {"imu": ["elbow_flexion"], "mocap": ["elbow_flexion", "wrist_flexion"]}


def bag(path, *sources, channels=SIGNALS.channels):
    """Write the muscle's signals with the angles of each source as labels."""
    return write_bag(path, arm_entries("", SIGNALS._replace(channels=channels), LABELS, *sources))


def arm_entries(namespace, signals, labels, *sources):
    """Return what the recorder keeps of one arm."""
    rows, fields = np.column_stack([signals.times, signals.values]), ["time", *signals.channels]
    entries = [
        cloud(f"{namespace}/mmg/acceleration", part[-1, 0], fields, part - (part[-1, 0], 0, 0))
        for part in np.split(rows, 120)
    ]
    for source in sources:
        topic, names = f"{namespace}/recorded/{source}/joint_angles", JOINTS[source]
        for time, (elbow,) in zip(labels.times[::8], labels.values[::8], strict=True):
            position = np.array([elbow, 0.1][: len(names)])
            state = {"position": position, "velocity": np.empty(0), "effort": np.empty(0)}
            entries.append(entry(topic, cdr.JOINT_STATE, time, name=names, **state))
    return entries

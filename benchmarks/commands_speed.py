"""The file commands as whole processes, on small and large simulated input.

``angles`` is in ``files_speed``. Start-up is included, with the kernels already compiled.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.recordings.table import write_table
from bionic_arm_transfer.recordings.trc import write_trc
from bionic_arm_transfer.simulation.accelerometers import CHANNELS, simulate_trial
from bionic_arm_transfer.simulation.person import ACTIONS, Person
from bionic_arm_transfer.workflows.mmg_demo import EXERCISED, RECIPE

from .captures import moving_arm
from .files_speed import GAPS_A_SECOND, command_cost
from .harness import Figure

_SECONDS = {"10 s": 10, "10 minutes": 600}
_PEOPLE, _MMG_TRIALS = 4, 5


def measure() -> Iterator[Figure]:
    """Yield the figures."""
    for figures in (_on_markers, _training_mocap, _on_accelerations):
        with TemporaryDirectory() as folder:
            yield from figures(Path(folder))


def _cost(what: str, *words: object, warm_up: bool) -> Iterator[Figure]:
    """Time a command; a first run to ``warm_up`` compiles whatever is not cached yet."""
    if warm_up:
        command_cost(*words)
    cost = command_cost(*words)
    yield Figure(what, cost.seconds, "s")
    yield Figure(f"{what}: memory", cost.megabytes, "MB")


def _on_markers(folder: Path) -> Iterator[Figure]:
    trial = folder / "trial.trc"
    commands = {
        "info": (),
        "simulate": ("-o", folder / "commands.csv"),
        "evaluate": ("-o", folder / "report.html"),
    }
    for size, seconds in _SECONDS.items():
        write_trc(trial, moving_arm(100 * seconds, GAPS_A_SECOND))
        for name, options in commands.items():
            yield from _cost(f"{name}, {size}", name, trial, *options, warm_up=size == "10 s")


def _training_mocap(folder: Path) -> Iterator[Figure]:
    """Two trials are the fewest that train; a study has several people do every action."""
    sets = {"2 trials": (1, ACTIONS[:2]), f"{_PEOPLE * len(ACTIONS)} trials": (_PEOPLE, ACTIONS)}
    for size, (people, actions) in sets.items():
        frames = 0
        for seed in range(people):
            person, place = Person.random(seed), folder / size / str(seed)
            write_trc(place / "static.trc", person.calibration_track())
            for action in actions:
                track = person.markers(*person.perform(action, seed), seed, occlusion=0)
                write_trc(place / f"{action}.trc", track)
                frames += len(track.times)
        words = ("train", "mocap", folder / size, "-o", folder / "model.npz")
        yield from _cost(f"train mocap, {size}, {frames / 100:.0f} s", *words, warm_up=people == 1)


def _on_accelerations(folder: Path) -> Iterator[Figure]:
    model, short, rate = folder / "model.npz", folder / "short.csv", round(RECIPE.rate)
    names, labels = ["time", *CHANNELS, *EXERCISED], [JOINTS.index(name) for name in EXERCISED]
    samples = 0
    for trial in range(_MMG_TRIALS):
        signals, angles = simulate_trial(0, trial, rate=rate)
        rows = np.column_stack([signals.times, signals.values, angles[:, labels]])
        write_table(folder / "session" / f"{trial}.csv", names, rows)
        samples += len(rows)
    write_table(short, names, rows[: 10 * rate])
    yield from _cost("train mmg, 10 s", "train", "mmg", short, "-o", model, warm_up=True)
    what = f"train mmg, {_MMG_TRIALS} trials, {samples / rate:.0f} s"
    yield from _cost(what, "train", "mmg", folder / "session", "-o", model, warm_up=False)

    recording = folder / "recording.csv"
    for size, seconds in _SECONDS.items():
        times = np.arange(seconds * rate) / rate
        values = np.resize(signals.values, (len(times), len(CHANNELS)))
        write_table(recording, ["time", *CHANNELS], np.column_stack([times, values]))
        words = ("mmg", recording, "--model", model, "-o", folder / "angles.csv")
        yield from _cost(f"mmg, {size}", *words, warm_up=size == "10 s")

"""Reading a Cometa export down to its true samples, against just loading the file."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bionic_arm_transfer.recordings.signals import read_signal_file

from .harness import Figure, peer, side_by_side

_SENSORS, _RATE, _HOLD = 8, 2000, 14


def measure() -> Iterator[Figure]:
    """Time a minute of eight sensors with EMG, as C3D and as CSV."""
    ezc3d = peer("ezc3d")
    random = np.random.default_rng(0)
    labels = [
        label
        for sensor in range(1, _SENSORS + 1)
        for label in (f"Emg_{sensor}", *(f"Acc_{sensor} :{axis}" for axis in "XYZ"))
    ]
    count = 60 * _RATE
    rows = random.normal(size=(count, len(labels)))[np.arange(count) // _HOLD]
    rows[:, ::4] = random.normal(0, 50, (count, _SENSORS))
    with TemporaryDirectory() as folder:
        c3d, csv = Path(folder, "trial.c3d"), Path(folder, "trial.csv")
        file = ezc3d.c3d()
        file["parameters"]["POINT"]["RATE"]["value"] = [100]
        file["parameters"]["ANALOG"]["RATE"]["value"] = [_RATE]
        file["parameters"]["ANALOG"]["LABELS"]["value"] = labels
        file["data"]["points"] = np.zeros((4, 0, count * 100 // _RATE))
        file["data"]["analogs"] = rows.T[None]
        file.write(str(c3d))
        table = np.column_stack([np.arange(count) / _RATE, rows])
        np.savetxt(csv, table, "%.5f", ",", header=",".join(["Time", *labels]), comments="")
        for kind, path, name, load in (
            ("C3D", c3d, "ezc3d", partial(ezc3d.c3d, str(c3d))),
            ("CSV", csv, "numpy.loadtxt", partial(np.loadtxt, csv, delimiter=",", skiprows=1)),
        ):
            taken = side_by_side({"ours": partial(read_signal_file, path), name: load}, rounds=3)
            yield Figure(f"Cometa {kind}, 60 s of 8 sensors", 1e3 * taken["ours"], "ms")
            yield Figure(f"{kind}: times faster than {name}", taken[name] / taken["ours"], "x")

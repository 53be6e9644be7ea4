"""Which channels of a file or stream are signals, and what they are called.

Files and live streams go through the same rules, so a model trained on one runs on the other.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .errors import InputError, suggest
from .samples import Floats

GRAVITY = 9.80665
SIMULATED_PREFIX = "sim_"

# Cometa writes `Acc_1 :X` in C3D and `Acc_1 :X(g):` or `Biceps :X(g):` in text.
_COMETA_AXIS = re.compile(r"(?P<sensor>.+?):\s*(?P<axis>[xyz])\s*(\((?P<unit>.*)\))?\s*:?", re.I)
# In text, an EMG channel has its muscle's name and is known only by its microvolts.
_EMG = re.compile(r"(?!.*(mmg|acc)).*(emg|[(\[][uµμ]v[)\]])", re.I)


class Selection(NamedTuple):
    """The columns to take, their names, and the factor that converts them."""

    columns: list[int]
    names: tuple[str, ...]
    scale: float

    def apply(self, rows: Floats) -> Floats:
        """Return the chosen columns of ``rows`` (n, all columns), converted."""
        return np.multiply(rows[:, self.columns], self.scale, dtype=np.float64)


def is_simulated(channels: Sequence[str]) -> bool:
    """Whether any of the channels comes from the simulator."""
    return any(name.startswith(SIMULATED_PREFIX) for name in channels)


def sensor_of(channel: str) -> str:
    """Return the sensor that a channel belongs to: its name without the axis."""
    return re.sub(r"_[xyz]$", "", channel, flags=re.I)


def cometa_name(label: str) -> str | None:
    """Return our name, such as ``acc_1_x``, if ``label`` is a Cometa accelerometer's axis."""
    match = _COMETA_AXIS.fullmatch(label.strip())
    if not match or not ("acc" in match["sensor"].lower() or match["unit"] in ("g", "G")):
        return None
    return "_".join(re.findall(r"[^\W_]+", f"{match['sensor']} {match['axis']}".lower()))


def select_signals(labels: Sequence[str], wanted: Sequence[str] = ()) -> Selection:
    """Choose the signals among labelled columns.

    Where there are Cometa accelerometers, they are the signals, and go from g to m/s².
    Otherwise every column is one, in its own unit. Names are in lower case.

    Args:
        labels: The columns' labels, without time and targets.
        wanted: Sensors or channels to keep, in this order; empty keeps all.

    Raises:
        InputError: There is no signal, only EMG, a name twice, or not all that is wanted.
    """
    found = [(column, name) for column, name in enumerate(map(cometa_name, labels)) if name]
    scale = GRAVITY if found else 1.0
    if not found:
        _refuse_without_signals(labels)
        found = [(column, label.strip().lower()) for column, label in enumerate(labels)]
    columns = {name: column for column, name in found}
    if len(columns) < len(found):
        twice = next(name for column, name in found if columns[name] != column)
        raise InputError(f"Two channels are called '{twice}'.")
    names = [name for entry in wanted for name in _matching(entry, list(columns))]
    chosen = tuple(dict.fromkeys(names or columns))
    return Selection([columns[name] for name in chosen], chosen, scale)


def _refuse_without_signals(labels: Sequence[str]) -> None:
    if not labels:
        raise InputError("There is no signal channel.")
    if all(_EMG.match(label) for label in labels):
        raise InputError(
            f"There is EMG only ({', '.join(labels[:4])}{', ...' * (len(labels) > 4)}). MMG comes "
            "from the sensors' accelerometers: turn them on, and export or send their channels."
        )


def _matching(entry: str, names: Sequence[str]) -> list[str]:
    key = cometa_name(entry) or entry.lower()
    matches = [name for name in names if key in (name, sensor_of(name))]
    if not matches:
        raise InputError(f"There is no channel '{entry}'. {suggest(key, names)}")
    return matches

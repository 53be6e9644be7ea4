"""Accelerometer recordings: Cometa's C3D and text exports, plain CSV, and bags."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..channels import Selection, is_simulated, select_signals, sensor_of
from ..errors import InputError, naming, suggest
from ..held_samples import TrueRate, find_hold
from ..marker_sets import name_key
from ..samples import Floats, Signals
from .bag import is_bag
from .c3d import C3d, is_c3d
from .table import read_table

_SLOWEST_ROWS, _FASTEST_ROWS = 10.0, 100_000.0


class SignalRecording(NamedTuple):
    """What a file holds for the MMG chain.

    Attributes:
        signals: The samples that were really measured, without held values.
        rate: How many of them there are a second.
        labels: The target columns, on the file's own rows; None if none were asked for.
    """

    signals: Signals
    rate: float
    labels: Signals | None

    @property
    def simulated(self) -> bool:
        """Whether the signals come from the simulator."""
        return is_simulated(self.signals.channels)


def read_signal_file(
    path: Path, targets: Sequence[str] = (), channels: Sequence[str] = (), topic: str = ""
) -> SignalRecording:
    """Read the signals of a recording at their true rate.

    Args:
        path: A C3D file, a table with a time column, or a bag.
        targets: Columns that are labels and not signals.
        channels: The sensors or channels to read, even if dead. By default, all of those that
            ``select_signals`` finds, but for unused sensors, which are zero throughout.
        topic: The topic in a bag, if not ``mmg/acceleration``.

    Raises:
        InputError: The file cannot be read, or holds no usable signal.
    """
    if is_bag(path):
        rows, labels = _read_bag(path, targets, channels, topic)
    else:
        rows, labels = (_read_c3d if is_c3d(path) else _read_table)(path, targets, channels)
    for name, column in zip(targets, labels.values.T, strict=True):
        if np.isnan(column).all():
            raise InputError(f"{path}: the target '{name}' has no values.")
    rows = _without_padding(rows)
    if not channels:
        rows = _without_unused_sensors(rows)
    true_rate = TrueRate(_row_rate(path, rows.times), find_hold(rows.values) or 1.0)
    signals = true_rate.step(rows)
    if len(signals.times) < 2:
        raise InputError(f"{path} is too short to hold two samples.")
    return SignalRecording(signals, true_rate.rate, labels if targets else None)


def _row_rate(path: Path, times: Floats) -> float:
    steps = np.diff(times)
    steps = steps[steps > 0]
    if not len(steps):
        raise InputError(
            f"{path} has no signal: every accelerometer or signal column is zero or empty, or "
            "there is only one row."
        )
    # The mean undoes the rounding of times, once gaps are left out.
    rate = 1 / float(steps[steps <= 3 * np.median(steps)].mean())
    if not _SLOWEST_ROWS <= rate <= _FASTEST_ROWS:
        raise InputError(
            f"{path} has {rate:.3g} rows a second; {_SLOWEST_ROWS:g} to {_FASTEST_ROWS:g} are "
            "needed. If its time is not in seconds, name the unit, as in 'time (ms)'."
        )
    return rate


def _read_table(
    path: Path, targets: Sequence[str], channels: Sequence[str]
) -> tuple[Signals, Signals]:
    table = read_table(path)
    wanted = [table.index(name) for name in targets]
    selection = _select(path, table.columns, [table.time_column(), *wanted], channels)
    # The zero rows that end an export may have zero for their time too.
    end = _end_of_data(table.values)
    table = table._replace(values=table.values[:end], lines=table.lines[:end])
    rows = Signals(table.times(), table.values, table.columns)
    return _split(rows, selection, wanted, targets)


def _read_c3d(
    path: Path, targets: Sequence[str], channels: Sequence[str]
) -> tuple[Signals, Signals]:
    file = C3d(path)
    wanted = [_column_named(path, file.analog_names, name) for name in targets]
    selection = _select(path, file.analog_names, wanted, channels)
    # Most C3D files hold force plates and EMG, which must not pass for MMG.
    if not channels and not all("acc" in name or "mmg" in name for name in selection.names):
        raise InputError(
            f"{path} has no accelerometer channels labelled like 'Acc_1 :X'. Its analog channels "
            f"begin with {', '.join(file.analog_names[:4])}."
        )
    rows = file.analogs(selection.columns)
    signals = Signals(rows.times, selection.scale * rows.values, selection.names)
    return signals, file.analogs(wanted)._replace(channels=tuple(targets))


def _read_bag(
    path: Path, targets: Sequence[str], channels: Sequence[str], topic: str
) -> tuple[Signals, Signals]:
    from .bag_topics import read_signals

    rows = read_signals(path, topic)
    wanted = [_column_named(path, rows.channels, name) for name in targets]
    return _split(rows, _select(path, rows.channels, wanted, channels), wanted, targets)


def _column_named(path: Path, names: Sequence[str], name: str) -> int:
    keys = [name_key(other) for other in names]
    if name_key(name) not in keys:
        raise InputError(f"{path} has no channel '{name}'. {suggest(name, names)}")
    return keys.index(name_key(name))


def _select(
    path: Path, names: Sequence[str], taken: Sequence[int], channels: Sequence[str]
) -> Selection:
    """Choose the signals among the columns that are not ``taken``."""
    free = [column for column in range(len(names)) if column not in taken]
    with naming(path):
        selection = select_signals([names[column] for column in free], channels)
    return selection._replace(columns=[free[column] for column in selection.columns])


def _split(
    rows: Signals, selection: Selection, wanted: list[int], targets: Sequence[str]
) -> tuple[Signals, Signals]:
    return (
        Signals(rows.times, selection.apply(rows.values), selection.names),
        Signals(rows.times, rows.values[:, wanted], tuple(targets)),
    )


def _end_of_data(values: Floats) -> int:
    """Return the number of rows before those at the end that are all zero or empty."""
    filled = np.flatnonzero((np.abs(values) > 0).any(axis=1))
    return int(filled[-1]) + 1 if len(filled) else 0


def _without_padding(rows: Signals) -> Signals:
    """Drop the zero rows at the end, and rows that are there only for other columns."""
    keep = np.isfinite(rows.times) & ~np.isnan(rows.values).all(axis=1)
    keep[_end_of_data(rows.values) :] = False
    return Signals(rows.times[keep], rows.values[keep], rows.channels)


def _without_unused_sensors(rows: Signals) -> Signals:
    filled = (np.abs(rows.values) > 0).max(axis=0, initial=False)
    used = {sensor_of(name) for name, alive in zip(rows.channels, filled, strict=True) if alive}
    columns = [column for column, name in enumerate(rows.channels) if sensor_of(name) in used]
    names = tuple(rows.channels[column] for column in columns)
    return Signals(rows.times, rows.values[:, columns], names)

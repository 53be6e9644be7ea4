"""Reads the signals of an MMG recording, and finds its labels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import InputError, naming, suggest
from ..marker_sets import name_key
from ..mmg.model import Recipe
from ..names import JOINTS
from ..recordings.markers import is_bag
from ..recordings.signals import SignalRecording, read_signal_file
from ..recordings.table import read_table
from ..samples import TRUSTED, Signals

_JOINT_BY_KEY = {name_key(joint): joint for joint in JOINTS}


def read_signals_for(
    path: Path, recipe: Recipe | None, targets: Sequence[str] = (), topic: str = ""
) -> SignalRecording:
    """Read a recording; if a recipe is given, its channels, which must be there at its rate."""
    if recipe is None:
        return read_signal_file(path, targets, topic=topic)
    try:
        recording = read_signal_file(path, targets, recipe.channels, topic)
    except InputError:
        # If it was the channels, say so in the model's terms.
        channels = read_signal_file(path, targets, topic=topic).signals.channels
        with naming(path):
            recipe.columns(channels)
        raise
    with naming(path):
        recipe.check_rate(recording.rate)
    return recording


def read_labelled(
    path: Path,
    recipe: Recipe | None,
    targets: Sequence[str],
    source: str,
    label_file: str = "",
    topic: str = "",
) -> tuple[SignalRecording, Signals]:
    """Return a recording and its labels.

    Args:
        path: The file or bag.
        recipe: The channels and the rate that it must have, if they are known.
        targets: The labels' names; by default, all the joints that have labels.
        source: "imu", "mocap" or "auto", for the angles in a bag.
        label_file: The path of a table that holds the labels instead.
        topic: The topic or namespace of a bag's accelerations; the labels are those beside them.
    """
    targets = list(dict.fromkeys(_JOINT_BY_KEY.get(name_key(name), name) for name in targets))
    if label_file:
        recording = read_signals_for(path, recipe, topic=topic)
        return recording, _read_label_file(Path(label_file), targets)
    if is_bag(path) and set(targets) <= set(JOINTS):
        recording = read_signals_for(path, recipe, topic=topic)
        return recording, _read_bag_angles(path, targets, source, topic)
    if not targets:
        targets = _joints_among(path, read_signal_file(path).signals.channels)
    recording = read_signals_for(path, recipe, targets, topic)
    assert recording.labels is not None
    return recording, recording.labels


def _joints_among(path: Path, columns: Sequence[str]) -> list[str]:
    keys = {name_key(column) for column in columns}
    joints = [joint for key, joint in _JOINT_BY_KEY.items() if key in keys]
    if not joints:
        raise InputError(
            f"{path} has no joint angles to learn from. Name the label's column with --target, or "
            f"a file of labels with --label-file. It has {', '.join(columns)}."
        )
    return joints


def _read_label_file(path: Path, targets: Sequence[str]) -> Signals:
    table = read_table(path)
    names = tuple(targets or _joints_among(path, table.columns))
    values = table.values[:, [table.index(name) for name in names]]
    if "quality" in map(name_key, table.columns):
        values[~(table.values[:, table.index("quality")] >= TRUSTED)] = np.nan
    return Signals(table.times(), values, names)


def _read_bag_angles(path: Path, targets: Sequence[str], source: str, wish: str) -> Signals:
    from ..recordings.bag_topics import find_topics, read_joint_states, signals_namespace

    sources = ("mocap", "imu") if source == "auto" else (source,)
    space = signals_namespace(path, wish)
    topics = [f"{space}/{name}/joint_angles" for name in sources]
    places = [f"{space}/{at}{name}/joint_angles" for name in sources for at in ("recorded/", "")]
    topic = next((place for place in places if find_topics(path, place)), None)
    if topic is None:
        raise InputError(
            f"{path} has no labels: nothing on {' or '.join(topics)}. Calibrate the markers, or "
            "zero the IMU, before recording."
        )
    angles = read_joint_states(path, topic)
    names = tuple(targets or [joint for joint in JOINTS if joint in angles.channels])
    for name in names or JOINTS:
        if name not in angles.channels:
            raise InputError(f"{path}: {topic} has no '{name}'. {suggest(name, angles.channels)}")
    order = np.argsort(angles.times, kind="stable")
    columns = [angles.channels.index(name) for name in names]
    return Signals(angles.times[order], angles.values[order][:, columns], names)

"""What a recording holds and how its markers were matched, in lines for people."""

from collections.abc import Generator, Iterator
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..marker_sets import listed
from ..names import ELBOW, ROLES, SHOULDER, WRIST
from ..samples import Floats
from ..settings.recording import RecordingSettings
from . import cdr
from .bag import is_bag, open_bag
from .bag_markers import MARKERS_TOPIC, SETUP_TOPIC
from .bag_topics import ACCELERATION_TOPIC, read_setups, read_signals
from .c3d import C3d, is_c3d
from .exports import NoMarkers
from .markers import open_capture, read_arm, stored_settings
from .roles import Arm
from .room import usual_length
from .table import read_table

_MMG_SETUP_TOPIC = "mmg_angles/setup"

Line = tuple[str, str]


def describe(path: Path, settings: RecordingSettings, side: str) -> Iterator[Line]:
    """Yield labelled lines. Why no arm was found is one of them.

    Raises:
        InputError: The recording cannot be opened.
    """
    if is_bag(path):
        has_markers = yield from _describe_bag(path, settings)
    else:
        has_markers = yield from _describe_file(path)
    if has_markers:
        try:
            yield from _describe_arm(read_arm(path, settings, side), side)
        except InputError as problem:
            yield "No arm", str(problem).removeprefix(f"{path}: ")


def _describe_file(path: Path) -> Generator[Line, None, bool]:
    try:
        capture = open_capture(path)
    except NoMarkers:
        table = read_table(path)
        yield "Format", "a table with no markers"
        yield "Columns", listed(table.columns)
        yield "Rows", str(len(table.values))
        return False
    yield "Format", capture.format
    yield "Markers", f"{len(capture.names)}: {listed(capture.names)}" if capture.names else "none"
    if is_c3d(path) and (file := C3d(path)).analog_names:
        yield (
            "Analog",
            f"{len(file.analog_names)} at {file.analog_rate:g} Hz: {listed(file.analog_names)}",
        )
    return bool(capture.names)


def _describe_bag(path: Path, settings: RecordingSettings) -> Generator[Line, None, bool]:
    with open_bag(path) as bag:
        yield "Format", "ROS 2 bag"
        for name, (kind, messages) in sorted(bag.topics.items()):
            yield "Topic", f"{name}: {messages} of {kind.replace('/msg/', '/')}"
        for topic in bag.find(SETUP_TOPIC, cdr.STRING) + bag.find(_MMG_SETUP_TOPIC, cdr.STRING):
            setup = read_setups(bag, topic)[-1]
            calibration = ", and a calibration" if setup.get("calibration") else ""
            yield "Stored", f"{topic}: model {setup.get('model') or 'none'}{calibration}"
        accelerations = bag.find(ACCELERATION_TOPIC, cdr.CLOUD)
        has_markers = bool(bag.find(MARKERS_TOPIC) or bag.find("", cdr.POSE) or settings.topic)
    for number, line in enumerate((stored_settings(path) or "").splitlines()):
        yield "" if number else "Settings", line
    for topic in accelerations:
        signals = read_signals(path, topic)
        yield "Signals", f"{_extent(signals.times)}: {listed(signals.channels)}"
    return has_markers or not accelerations


def _describe_arm(arm: Arm, side: str) -> Iterator[Line]:
    times, points = arm.track
    yield "Frames", _extent(times)
    yield "Room", f"{arm.room.unit}, {arm.room.up.upper()} up"
    if arm.subject:
        yield "Subject", arm.subject
    if arm.marker_set:
        yield "Marker set", f"{arm.marker_set}, {side} arm"
    for role, seen in zip(ROLES, np.isfinite(points[..., 0]).mean(axis=0), strict=True):
        source = "+".join(arm.sources.get(role, ()))
        yield f"  {role}", f"{source}, seen in {seen:.1%} of frames" if source else "-"
    upper, lower = usual_length(points, SHOULDER, ELBOW), usual_length(points, ELBOW, WRIST)
    yield "Lengths", f"upper arm {upper:.3f} m, forearm {lower:.3f} m"


def _extent(times: Floats) -> str:
    seconds = float(times[-1] - times[0]) if len(times) else 0.0
    rate = f" at {(len(times) - 1) / seconds:.5g} Hz" if seconds > 0 else ""
    return f"{len(times)}{rate}, {seconds:.2f} s"

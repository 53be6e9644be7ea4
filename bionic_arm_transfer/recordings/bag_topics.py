"""A bag's topics as arrays. Times are the header stamps, as the live nodes see them."""

import json
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, naming
from ..marker_sets import listed
from ..samples import Floats, Progress, Signals, ignore_progress
from . import cdr
from .bag import Bag, open_bag

ACCELERATION_TOPIC = "mmg/acceleration"
SETTINGS_TOPIC = "recorded/settings"

_MESSAGES_A_REPORT = 20_000


class Stream(NamedTuple):
    """One topic: each message's stamp and number of rows, and all rows as a structured array."""

    times: Floats
    counts: NDArray[np.int64]
    rows: NDArray[Any]

    @property
    def fields(self) -> tuple[str, ...]:
        """The names of a row's fields."""
        return self.rows.dtype.names or ()

    def columns(self, fields: Sequence[str], kind: Any = np.float64) -> NDArray[Any]:
        """Return some fields as (rows, fields), without a copy if they lie that way."""
        if self.rows.dtype == np.dtype([(field, kind) for field in fields]):
            return self.rows.view(kind).reshape(len(self.rows), len(fields))
        with np.errstate(all="ignore"):
            return np.column_stack([self.rows[field].astype(kind) for field in fields])


class _Gatherer:
    """Cuts the numbers out of a topic's messages, parsing only those that look new."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._row: np.dtype[Any] | None = None
        self._known: dict[int, tuple[bytes, int, slice]] = {}
        self._stamps, self._data = bytearray(), bytearray()
        self._received, self._counts = array("q"), array("q")

    def add(self, received: int, message: bytes) -> None:
        known = self._known.get(len(message))
        if known is None or not message.startswith(known[0], cdr.STAMP.stop):
            known = self._known[len(message)] = self._parse(message)
        self._stamps += message[cdr.STAMP]
        self._data += message[known[2]]
        self._received.append(received)
        self._counts.append(known[1])

    def stream(self) -> Stream:
        if self._row is None or not self._row.names:
            raise InputError("it holds no numbers.")
        stamps = np.frombuffer(self._stamps, [("sec", "<i4"), ("nanosec", "<u4")])
        times = stamps["sec"] + stamps["nanosec"] * 1e-9
        if not times.any():
            times = np.array(self._received) * 1e-9
        return Stream(times, np.array(self._counts), np.frombuffer(self._data, self._row))

    def _parse(self, message: bytes) -> tuple[bytes, int, slice]:
        row, rows, place = cdr.find_layout(self._kind, message)
        if self._row is not None and row != self._row:
            before, after = listed(self._row.names or ()), listed(row.names or ())
            raise InputError(f"its fields change from {before} to {after}.")
        self._row = row
        return message[cdr.STAMP.stop : place.start], rows, place


def read_streams(
    bag: Bag, topics: Sequence[str], progress: Progress = ignore_progress
) -> list[Stream]:
    """Return topics of clouds, joint states or poses, read in one pass."""
    gatherers = {topic: _Gatherer(bag.topics[topic].kind) for topic in topics}
    total = sum(bag.topics[topic].messages for topic in gatherers)
    for done, (connection, received, message) in enumerate(bag.messages(gatherers)):
        try:
            gatherers[connection.topic].add(received, message)
        except InputError as problem:
            raise InputError(f"{bag.path}, topic {connection.topic}: {problem}") from None
        if not done % _MESSAGES_A_REPORT:
            progress(min(done / total, 1.0))
    streams = []
    for topic in topics:
        with naming(f"{bag.path}, topic {topic}"):
            streams.append(gatherers[topic].stream())
    return streams


def find_topics(path: Path, name: str) -> list[str]:
    """Return a bag's topics with messages that are called ``name``, in any namespace."""
    with open_bag(path) as bag:
        return bag.find(name)


def read_signals(path: Path, topic: str = "", progress: Progress = ignore_progress) -> Signals:
    """Return the samples of ``mmg/acceleration``, or of the ``topic`` or namespace given."""
    with open_bag(path) as bag:
        chosen = _choose_signals(bag, topic)
        (stream,) = read_streams(bag, [chosen], progress)
    channels = tuple(field for field in stream.fields if field != "time")
    if "time" not in stream.fields or not channels or not len(stream.rows):
        raise InputError(f"{path}, topic {chosen}: expected a field 'time' and one a channel.")
    with np.errstate(all="ignore"):
        times = np.repeat(stream.times, stream.counts) + stream.rows["time"]
    return Signals(times, stream.columns(channels), channels)


def signals_namespace(path: Path, topic: str = "") -> str:
    """Return the namespace of the arm whose accelerations ``read_signals`` reads."""
    with open_bag(path) as bag:
        return _choose_signals(bag, topic).rpartition("/mmg/")[0]


def _choose_signals(bag: Bag, topic: str) -> str:
    chosen = bag.choose(ACCELERATION_TOPIC, cdr.CLOUD, topic)
    if chosen is None:
        raise bag.lacks(f"accelerations: no PointCloud2 topic {topic or ACCELERATION_TOPIC}")
    return chosen


def read_joint_states(path: Path, topic: str) -> Signals:
    """Return the positions on a ``JointState`` topic; a relative name may be in any namespace."""
    with open_bag(path) as bag:
        chosen = bag.choose(topic, cdr.JOINT_STATE, "")
        if chosen is None:
            raise bag.lacks(f"JointState topic {topic}")
        (stream,) = read_streams(bag, [chosen])
    return Signals(stream.times, stream.columns(stream.fields), stream.fields)


def read_texts(bag: Bag, topic: str) -> list[str]:
    """Return the messages of a ``String`` topic."""
    messages = [message for _, _, message in bag.messages([topic])]
    with naming(f"{bag.path}, topic {topic}"):
        if not messages:
            raise InputError("its messages are missing.")
        return list(map(cdr.read_string, messages))


def read_setups(bag: Bag, topic: str) -> list[dict[str, Any]]:
    """Return what an estimator said of its calibration and model, each time that they changed."""
    try:
        return [dict(json.loads(text)) for text in read_texts(bag, topic)]
    except (ValueError, TypeError, RecursionError):
        raise InputError(f"{bag.path}, topic {topic}: a message is damaged.") from None

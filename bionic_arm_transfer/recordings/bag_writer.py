"""Writes a bag that opens at every moment, so that a killed recorder loses almost nothing.

rosbags' own writer commits once, and describes the bag only when it closes. This one keeps its
schema and message definitions, and brings both the database and the description up to date at
every ``save``. Version 8 with SQLite and no compression is what Humble, Jazzy and Kilted all read.
"""

import os
import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Writer
from rosbags.typesys import Stores, get_typestore

from ..errors import InputError
from ..files import atomic_path, stored
from .bag import METADATA, VERSION, VERSION_KEY

_ROSBAG_VERSION = 8
# Recording stops while the computer still has room to work: this many bytes, or this share.
_RESERVE_BYTES, _RESERVE_SHARE = 100e6, 0.02
_ROW_BYTES, _SPARE_BYTES = 64, 32_768
_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


class _Topic(NamedTuple):
    """A row of the table of topics, with the names that the description uses."""

    id: int
    name: str
    type: str
    serialization_format: str
    offered_qos_profiles: str
    type_description_hash: str


def new_bag_path(wish: str) -> Path:
    """Return the path wished for, or one named by the time, with a number if it is taken."""
    path = Path(wish).absolute() if wish else stored("bags", f"{datetime.now():%Y-%m-%d_%H-%M-%S}")
    numbered = (path.with_name(f"{path.name}_{number}") for number in count(2))
    return next(free for free in chain([path], numbered) if not os.path.lexists(free))


class BagWriter:
    """A new bag. Every failure to write is an ``InputError``, after which the bag still opens.

    Attributes:
        path: The bag's folder.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path / f"{path.name}_0.db3"
        self._types = get_typestore(Stores.ROS2_HUMBLE)
        self._topics: dict[str, _Topic] = {}
        self._counts: Counter[int] = Counter()
        self._waiting: list[tuple[int, int, bytes]] = []
        self._span: tuple[int, ...] = ()
        with self._as_input_error():
            path.mkdir(parents=True)
            self._database = sqlite3.connect(self._file)
            self._database.executescript(f"BEGIN; {Sqlite3Writer.SQLITE_SCHEMA} COMMIT;")
            self._database.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")
            # Open until the end: closing any handle of the file would release SQLite's locks.
            self._handle = os.open(self._file, os.O_RDWR)
        self.save()

    @property
    def messages(self) -> int:
        """How many messages are saved."""
        return self._counts.total()

    @property
    def seconds(self) -> float:
        """The time from the first saved message to the last."""
        return (self._span[1] - self._span[0]) * 1e-9 if self._span else 0.0

    def write(self, topic: str, kind: str, received: int, message: bytes) -> None:
        """Take a serialised message of the type ``kind``, received at a time in nanoseconds."""
        if topic not in self._topics:
            self._add_topic(topic, kind)
        self._waiting.append((self._topics[topic].id, received, message))

    def write_text(self, topic: str, received: int, text: str) -> None:
        """Take a text, as a ``String``."""
        kind = "std_msgs/msg/String"
        message = self._types.serialize_cdr(self._types.types[kind](text), kind)
        self.write(topic, kind, received, bytes(message))

    def save(self) -> None:
        """Put what was taken on the disk."""
        waiting, self._waiting = sorted(self._waiting, key=lambda row: row[1]), []
        with self._as_input_error():
            # A disk that filled up in the middle of a checkpoint would leave the file unreadable.
            growth = sum(2 * len(message) + _ROW_BYTES for _, _, message in waiting) + _SPARE_BYTES
            os.posix_fallocate(self._handle, self._size(), growth)
            with self._database:
                self._database.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?)", waiting)
            self._counts.update(topic for topic, _, _ in waiting)
            if waiting:
                ends = (*self._span, waiting[0][1], waiting[-1][1])
                self._span = min(ends), max(ends)
            # Some readers look at the database's main file only.
            self._database.execute("PRAGMA wal_checkpoint")
            with atomic_path(self.path / METADATA) as temporary:
                temporary.write_text(yaml.dump(self._description(), Dumper=_Dumper), "utf-8")
            disk = shutil.disk_usage(self.path)
        if disk.free < min(_RESERVE_BYTES, _RESERVE_SHARE * disk.total):
            raise InputError(f"Cannot write {self.path}: the disk is nearly full.")

    def close(self) -> None:
        """Leave what is saved as one plain file."""
        with suppress(sqlite3.Error):
            self._database.execute("PRAGMA journal_mode=DELETE")
        self._database.close()
        os.close(self._handle)

    def _size(self) -> int:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return self._database.execute(query).fetchone()[0]

    def _add_topic(self, name: str, kind: str) -> None:
        digest = self._types.hash_rihs01(kind)
        topic = _Topic(len(self._topics) + 1, name, kind, "cdr", "", digest)
        with self._as_input_error():
            if all(other.type != kind for other in self._topics.values()):
                definition = self._types.generate_msgdef(kind, ros_version=2)[0]
                self._database.execute(
                    "INSERT INTO message_definitions VALUES (NULL, ?, 'ros2msg', ?, ?)",
                    (kind, definition, digest),
                )
            self._database.execute("INSERT INTO topics VALUES (?, ?, ?, ?, ?, ?)", topic)
        self._topics[name] = topic

    def _description(self) -> dict[str, Any]:
        first, last = self._span or (0, 0)

        def extent() -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": first},
                "duration": {"nanoseconds": last - first},
                "message_count": self.messages,
            }

        topics = [
            {
                "topic_metadata": dict(zip(topic._fields[1:], topic[1:], strict=True)),
                "message_count": self._counts[topic.id],
            }
            for topic in self._topics.values()
        ]
        information = {
            "version": _ROSBAG_VERSION,
            "storage_identifier": "sqlite3",
            "compression_format": "",
            "compression_mode": "",
            "ros_distro": "rosbags",
            "relative_file_paths": [self._file.name],
            "files": [{"path": self._file.name, **extent()}],
            "topics_with_message_count": topics,
            "custom_data": {VERSION_KEY: str(VERSION)},
            **extent(),
        }
        return {"rosbag2_bagfile_information": information}

    @contextmanager
    def _as_input_error(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            problem = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot write {self.path}: {problem}.") from error

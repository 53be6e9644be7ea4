"""ROS 2 bags in SQLite or MCAP, compressed or split, opened without ROS."""

import re
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ..errors import InputError
from ..marker_sets import listed

STORAGE_SUFFIXES = (".db3", ".mcap", ".db3.zstd", ".mcap.zstd")
METADATA = "metadata.yaml"
# What our own bags hold and how it is laid out, apart from rosbag2's version of the container.
VERSION, VERSION_KEY = 1, "bionic_arm_transfer_format"


class Topic(NamedTuple):
    """A topic's message type, such as "sensor_msgs/msg/JointState", and how many it holds."""

    kind: str
    messages: int


def is_bag(path: Path) -> bool:
    """Return whether a path is a bag's folder or one of its storage files."""
    if not path.is_dir():
        return _is_storage(path)
    # A recorder that was killed may have left only its files, which bear the folder's name.
    stem = path.resolve().name
    return (path / METADATA).is_file() or any(
        (path / f"{stem}_0{suffix}").is_file() for suffix in STORAGE_SUFFIXES
    )


class Bag:
    """An open bag; see ``open_bag``.

    Attributes:
        path: As the user gave it.
        topics: Every topic by its full name.
    """

    def __init__(self, path: Path, readers: list[Any]) -> None:
        self.path = path
        # Each file's own list of topics: rosbags skips the messages of a topic whose quality of
        # service is described otherwise in the metadata, whose counts may also be out of date.
        self._connections = {
            reader: [
                connection
                for storage in getattr(reader.storage, "storages", [reader.storage])
                for connection in storage.connections
            ]
            for reader in readers
        }
        self.topics: dict[str, Topic] = {}
        for connection in chain(*self._connections.values()):
            before = self.topics.get(connection.topic, Topic("", 0)).messages
            self.topics[str(connection.topic)] = Topic(
                str(connection.msgtype), before + int(connection.msgcount)
            )

    def find(self, name: str, kind: str = "", within: str = "") -> list[str]:
        """Return the topics with messages whose name is or ends in ``name``.

        Args:
            name: A full name, or the end of one from a slash on; "" for any.
            kind: The message type; "" for any.
            within: A namespace that they must lie in.
        """
        return [
            topic
            for topic, (its_kind, messages) in sorted(self.topics.items())
            if messages
            and kind in ("", its_kind)
            and _rooted(topic).startswith(_rooted(within))
            and (
                _rooted(topic) == _rooted(name)
                or (not name.startswith("/") and _rooted(topic).endswith(_rooted(name)))
            )
        ]

    def choose(self, usual: str, kind: str, wish: str) -> str | None:
        """Return the one topic that ``wish`` names, or else the ``usual`` one in its namespace."""
        found = (wish and self.find(wish, kind)) or self.find(usual, kind, within=wish)
        if len(found) > 1:
            raise InputError(f"{self.path} offers {listed(found)}. Choose with --topic NAME.")
        return found[0] if found else None

    def lacks(self, what: str) -> InputError:
        """Return the error for a bag without ``what``, which lists the topics that it has."""
        topics = [
            f"{name} ({kind.replace('/msg/', '/')}, {messages} messages)"
            for name, (kind, messages) in sorted(self.topics.items())
        ]
        return InputError(f"{self.path} has no {what}. Its topics are: {listed(topics)}.")

    def messages(self, topics: Collection[str]) -> Iterator[tuple[Any, int, bytes]]:
        """Yield the connection, the time of receipt in nanoseconds and the bytes of each."""
        with _as_input_error(self.path):
            for reader, connections in self._connections.items():
                if wanted := [item for item in connections if item.topic in topics]:
                    yield from reader.messages(wanted)


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    """Open a bag's folder or one of its files, also one whose recorder was killed."""
    from rosbags.rosbag2 import Reader

    with ExitStack() as stack:
        with _as_input_error(path):
            folder, files = _parts(path)
            for file in files:
                _recover(file)
            if re.search("[?#%]", str(folder)):
                # rosbags hands the path to SQLite as a URI, in which these have a meaning.
                link = Path(stack.enter_context(TemporaryDirectory()), "bag")
                link.symlink_to(folder.resolve())
                folder = link
            whole = (folder / METADATA).is_file() and (path.is_dir() or len(files) == 1)
            chosen = [file.name for file in files] if path.is_dir() else [path.name]
            places = [folder] if whole else [folder / name for name in chosen]
            readers = [stack.enter_context(Reader(place)) for place in places]
            for reader in readers:
                _check_version(path, reader.storage.metadata.custom or {})
            bag = Bag(path, readers)
        yield bag


def _is_storage(path: Path) -> bool:
    return path.name.lower().endswith(STORAGE_SUFFIXES)


def _rooted(name: str) -> str:
    return f"/{name.strip('/')}/".replace("//", "/")


def _parts(path: Path) -> tuple[Path, list[Path]]:
    """Return a bag's folder and its storage files, in the order of their numbers."""
    if not path.is_dir() and not path.is_file():
        raise InputError(f"Cannot read {path}: it is neither a file nor a folder.")
    folder = path if path.is_dir() else path.parent
    files = [file for file in folder.iterdir() if _is_storage(file)]
    return folder, sorted(files, key=lambda file: (len(file.name), file.name))


def _recover(file: Path) -> None:
    """Have SQLite finish or undo what a killed recorder was writing, which rosbags ignores."""
    logs = [file.with_name(file.name + end) for end in ("-wal", "-journal")]
    if any(log.is_file() and log.stat().st_size for log in logs):
        with suppress(sqlite3.Error), closing(sqlite3.connect(file)) as database:
            database.execute("PRAGMA wal_checkpoint")


def _check_version(path: Path, custom: dict[str, str]) -> None:
    if int(custom.get(VERSION_KEY, VERSION)) > VERSION:
        raise InputError(
            f"{path} has format {custom[VERSION_KEY]}, and this version reads up to {VERSION}. "
            "Update bionic_arm_transfer."
        )


@contextmanager
def _as_input_error(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        # A damaged bag fails in whichever of SQLite, zstd, YAML and struct meets the damage first.
        problem = str(error)[:300].rstrip(".") or type(error).__name__
        raise InputError(f"{path} is not a readable ROS 2 bag: {problem}.") from error

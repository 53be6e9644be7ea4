"""Where shipped and stored files live, and how files are written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError

PACKAGE = "bionic_arm_transfer"


def shipped(*parts: str) -> Path:
    """Return a path among the shipped ``config``, ``models`` and ``urdf`` files."""
    package = Path(__file__).resolve().parent
    places = [package.parent, *(parent / "share" / PACKAGE for parent in package.parents)]
    return next(place for place in places if (place / "package.xml").exists()).joinpath(*parts)


def stored(*parts: str) -> Path:
    """Return a default path for what the user stores: calibrations, models and bags."""
    ros_home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
    return ros_home.joinpath(PACKAGE, *parts)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write, which replaces ``path`` only if the block succeeds.

    Raises:
        InputError: The file cannot be written.
    """
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it exists and is not a plain file.")
    temporary = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            with temporary.open("rb") as written:
                os.fsync(written.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def check_readable(path: Path, max_bytes: int) -> None:
    """Refuse a path that is not a readable file of at most ``max_bytes``."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"Cannot read {path}: it is not a plain file.")
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    size = path.stat().st_size
    if size > max_bytes:
        raise InputError(f"{path} has {size / 1e6:.1f} MB; the limit is {max_bytes / 1e6:g} MB.")

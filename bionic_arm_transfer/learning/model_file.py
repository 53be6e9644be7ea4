"""Model files: a NumPy ``.npz`` archive of numeric arrays, with a description in JSON.

Nothing in a file is ever executed, and equal content gives equal bytes.
"""

import hashlib
import io
import json
import math
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from ..errors import InputError
from ..files import atomic_path, check_readable, shipped

VERSION = 1
# Packed or unpacked. The shipped models are a fortieth of this.
MAX_BYTES = 200_000_000
_MAX_DESCRIPTION_BYTES = 10_000_000
_DESCRIPTION = "model.json"

Arrays = dict[str, NDArray[Any]]


def write_model(
    path: Path, kind: str, description: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> None:
    """Write a model atomically.

    Args:
        path: The file, which gets exactly this name.
        kind: What the model is for; ``read_model`` refuses any other.
        description: Whatever JSON can hold: features, training data, scores.
        arrays: Boolean, integer or floating-point arrays by name.
    """
    header = {"version": VERSION, "kind": kind, "description": description}
    members = {_DESCRIPTION: json.dumps(header, indent=1).encode()}
    for name in sorted(arrays):
        stream = io.BytesIO()
        npy.write_array(stream, np.asarray(arrays[name], order="C"), (1, 0), allow_pickle=False)
        members[f"{name}.npy"] = stream.getvalue()
    with atomic_path(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for name, content in members.items():
            # A bare ZipInfo has a fixed date, where a name would get the time of day.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def read_model(path: Path, kind: str) -> tuple[dict[str, Any], Arrays]:
    """Return the description and the arrays, which are writable and in C order.

    Raises:
        InputError: The file is broken, too large, newer than this program, or of another kind.
    """
    check_readable(path, MAX_BYTES)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{path} unpacks to more than {MAX_BYTES / 1e6:g} MB.")
            description = _read_description(archive, path, kind)
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            return description, {name[:-4]: _read_array(archive, name) for name in names}
    except InputError:
        raise
    # The zip, deflate, JSON and array readers have no error in common.
    except Exception as error:
        raise InputError(
            f"{path} is damaged or is not a model file ({error}). `bionic-arm train` makes one."
        ) from error


def identity(path: Path) -> str:
    """Return the file's name and the start of its SHA-256, as in ``mocap.npz@3f2a9c01b7de``."""
    check_readable(path, MAX_BYTES)
    return f"{path.name}@{hashlib.sha256(path.read_bytes()).hexdigest()[:12]}"


def check_output(path: Path) -> None:
    """Refuse, before any training, to replace a shipped model or a file that is no model."""
    # With a symlink install, the shipped files are links into the source tree.
    protected = {file.resolve() for file in shipped("models").glob("*.npz")}
    if path.resolve() in protected:
        raise InputError(f"{path} is a shipped model, which is never overwritten. Name a new file.")
    if path.exists() and not (path.is_file() and _is_replaceable(path)):
        raise InputError(f"{path} exists and is not a model file. Name a new file.")
    nearest = next(parent for parent in path.resolve().parents if parent.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"Cannot write {path}: {nearest} is not a writable folder.")


def _is_replaceable(path: Path) -> bool:
    return path.suffix == ".npz" or not path.stat().st_size or zipfile.is_zipfile(path)


def _read_description(archive: zipfile.ZipFile, path: Path, kind: str) -> dict[str, Any]:
    with archive.open(_DESCRIPTION) as stream:
        header = json.loads(stream.read(_MAX_DESCRIPTION_BYTES))
    if header["version"] != VERSION:
        raise InputError(
            f"{path} has format version {header['version']}, and this program reads version "
            f"{VERSION}. Update the program, or train the model again."
        )
    if header["kind"] != kind:
        raise InputError(f"{path} is a model of the kind '{header['kind']}', not '{kind}'.")
    return dict(header["description"])


def _read_array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    # numpy.load would allocate whatever shape the header claims before it reads any data.
    with archive.open(name) as stream:
        npy.read_magic(stream)
        shape, fortran_order, dtype = npy.read_array_header_1_0(stream)
        content = stream.read(archive.getinfo(name).file_size)
    if dtype.kind not in "biuf" or fortran_order or not dtype.isnative:
        raise ValueError(f"{name} is not a plain array of numbers")
    if math.prod(shape) * dtype.itemsize != len(content):
        raise ValueError(f"{name} does not have the size that it states")
    return np.frombuffer(content, dtype).reshape(shape).copy()

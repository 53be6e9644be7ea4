"""The one way in which this package compiles numeric code."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile with Numba: cached on disk, without the GIL, and with IEEE division and NaN."""
    return _compiled(function)


def bare_kernel(function: Function) -> Function:
    """Compile a kernel that creates no array without reference counts, which cost on each call."""
    return _compiled(function, _nrt=False)


def entry_point(compiled: Function, *example: Any) -> Function:
    """Compile a kernel for arguments like ``example``, and return it without its type check.

    For large tuples of arrays the check takes longer than the kernel. The caller must always pass
    arguments of exactly these types and layouts.
    """
    return cast(Function, cast(Any, compiled).compile(tuple(map(numba.typeof, example))))


def _compiled(function: Function, **options: Any) -> Function:
    # Numba notices a change only in a kernel's own file, and would go on running the old code of
    # a kernel that it calls in another. The name of its cache file comes from this name.
    function.__qualname__ += f"_{_imported_code(function):08x}"
    compile_it = numba.njit(cache=True, nogil=True, error_model="numpy", **options)
    return cast(Function, compile_it(function))


def _imported_code(function: Any) -> int:
    """Return a checksum of the other files whose kernels this function's module can call."""
    others = [
        value.py_func
        for value in function.__globals__.values()
        if is_jitted(value) and value.__module__ != function.__module__
    ]
    return zlib.crc32(
        repr([(_checksum(f.__code__.co_filename), f.__qualname__) for f in others]).encode()
    )


@cache
def _checksum(path: str) -> int:
    return zlib.crc32(Path(path).read_bytes())

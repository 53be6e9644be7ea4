"""The parameter section of a C3D file, and the number formats of its three kinds of processor."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError

_INTEL, _DEC, _MIPS = 84, 85, 86
_TEXT, _BYTE, _INTEGER, _FLOAT = -1, 1, 2, 4
_MAX_DIMENSIONS = 7


class Processor(NamedTuple):
    """Decodes numbers as the machine that wrote the file stored them."""

    code: int

    def integers(self, data: Any) -> NDArray[np.int16]:
        """Return bytes as 16-bit integers."""
        return np.frombuffer(data, ">i2" if self.code == _MIPS else "<i2")

    def floats(self, data: Any) -> NDArray[np.float32]:
        """Return bytes as 32-bit floats."""
        if self.code != _DEC:
            return np.frombuffer(data, ">f4" if self.code == _MIPS else "<f4")
        # DEC has the two halves the other way round, and an exponent that is larger by two.
        swapped = np.frombuffer(data, "<u2").reshape(-1, 2)[:, ::-1].copy()
        with np.errstate(invalid="ignore"):
            return swapped.view("<f4").ravel() / np.float32(4)


class Parameters:
    """A file's parameters by upper-case name, such as "POINT:RATE"."""

    def __init__(self, section: bytes) -> None:
        if len(section) < 4 or section[3] not in (_INTEL, _DEC, _MIPS):
            raise InputError("its parameter section is missing or damaged")
        self.processor = Processor(section[3])
        groups: dict[int, str] = {}
        members: list[tuple[int, str, Any]] = []
        at = 4
        while at + 4 <= len(section) and section[at] and section[at + 1]:
            length, group = np.frombuffer(section, np.int8, 2, at).tolist()
            link = at + 2 + abs(length)
            if link + 2 > len(section):
                break
            name = _text(section[at + 2 : link]).upper()
            if group < 0:
                groups[-group] = name
            else:
                members.append((group, name, self._value(section, link + 2)))
            step = int(self.processor.integers(section[link : link + 2])[0]) & 0xFFFF
            if not step:
                break
            at = link + step
        self._values = {f"{groups.get(group)}:{name}": value for group, name, value in members}

    def texts(self, name: str) -> list[str]:
        """Return a list of texts, with its continuations ``name2``, ``name3`` and so on."""
        return [item for part in self._parts(name) if isinstance(part, list) for item in part]

    def numbers(self, name: str) -> NDArray[np.float64]:
        """Return a list of numbers, with its continuations."""
        parts = [part for part in self._parts(name) if isinstance(part, np.ndarray)]
        with np.errstate(invalid="ignore"):
            return np.concatenate([np.empty(0), *parts])

    def text(self, name: str) -> str:
        """Return one text, or "" if it is absent."""
        return next(iter(self.texts(name)), "")

    def number(self, name: str, default: float) -> float:
        """Return one number, or ``default`` if it is absent, zero or not finite."""
        value = float(next(iter(self.numbers(name)), 0))
        return value if value and math.isfinite(value) else default

    def _parts(self, name: str) -> list[Any]:
        parts = [self._values.get(name)]
        while f"{name}{len(parts) + 1}" in self._values:
            parts.append(self._values[f"{name}{len(parts) + 1}"])
        return parts

    def _value(self, section: bytes, at: int) -> Any:
        """Return a parameter's texts or numbers, or None if it is damaged."""
        if at + 2 > len(section) or section[at + 1] > _MAX_DIMENSIONS:
            return None
        kind = int(np.frombuffer(section, np.int8, 1, at)[0])
        start = at + 2 + section[at + 1]
        shape = list(section[at + 2 : start])
        size = abs(kind) * math.prod(shape)
        data = section[start : start + size]
        if len(data) < size:
            return None
        if kind == _TEXT:
            length = max([*shape[:1], 1])
            return [_text(data[at : at + length]) for at in range(0, size, length)]
        if kind == _BYTE:
            return np.frombuffer(data, np.uint8)
        if kind == _INTEGER:
            return self.processor.integers(data)
        return self.processor.floats(data) if kind == _FLOAT else None


def _text(data: bytes) -> str:
    return data.decode(errors="replace").strip(" \0")

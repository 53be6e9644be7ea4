"""C3D files: markers and analog channels.

The data block is read piece by piece with NumPy, and only the wanted columns are kept, so that a
recording of hours needs little memory.
"""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..files import check_readable
from ..samples import Floats, MarkerTrack, Progress, Signals, ignore_progress
from .c3d_parameters import Parameters
from .capture import Capture

MAX_BYTES = 20 * 10**9

_BLOCK = 512
_SIGNATURE = 0x50
_MAX_PARAMETER_BYTES = 1 << 20
_PIECE_BYTES = 1 << 22
# The header counts frames in 16 bits.
_WRAP = 1 << 16
_WORDS_PER_POINT = 4

log = logging.getLogger(__name__)


def is_c3d(path: Path) -> bool:
    """Return whether a file is named or begins like a C3D file."""
    check_readable(path, MAX_BYTES)
    with path.open("rb") as file:
        start = file.read(2)
    return path.suffix.lower() == ".c3d" or start == bytes([2, _SIGNATURE])


class C3d:
    """An opened C3D file, whose times start at zero.

    Attributes:
        parameters: Its parameter section.
        rate: Marker frames a second.
        frames: The number of frames.
        point_names: The markers' names; there may be none.
        analog_names: The analog channels' names; there may be none.
        analog_units: Their units as written, or "".
        analog_rate: Samples a second of each channel.
    """

    def __init__(self, path: Path) -> None:
        check_readable(path, MAX_BYTES)
        self.path = path
        try:
            self._read_header()
        except InputError as problem:
            raise InputError(f"{path} is not a usable C3D file: {problem}.") from None

    def capture(self) -> Capture:
        """Return the markers behind the common interface."""
        up = {"+Y": "y", "+Z": "z"}.get(self.parameters.text("POINT:Y_SCREEN").upper(), "")
        return Capture(
            "C3D", self.point_names, self.points, self.parameters.text("POINT:UNITS"), up
        )

    def points(self, indices: Sequence[int], progress: Progress = ignore_progress) -> MarkerTrack:
        """Return some markers in the file's unit, NaN where the residual marks one as hidden."""
        columns = (_WORDS_PER_POINT * np.array(indices, int)[:, None] + np.arange(4)).ravel()
        points = np.empty((self.frames, len(indices), 3), np.float32)
        for start, words in self._pieces(progress):
            chosen = words.take(columns, axis=1).reshape(len(words), -1, _WORDS_PER_POINT)
            piece = points[start : start + len(words)]
            with np.errstate(all="ignore"):
                piece[:] = chosen[..., :3] if self._scale < 0 else chosen[..., :3] * self._scale
                piece[chosen[..., 3] < 0] = np.nan
        return MarkerTrack(np.arange(self.frames) / self.rate, points)

    def analogs(
        self, indices: Sequence[int] | None = None, progress: Progress = ignore_progress
    ) -> Signals:
        """Return some analog channels, or all, scaled to their units."""
        count = len(self.analog_names)
        chosen = list(range(count) if indices is None else indices)
        values = np.empty((self.frames, self._samples, len(chosen)))
        offsets = self._per_channel("ANALOG:OFFSET", 0.0)[chosen]
        scales = self._per_channel("ANALOG:SCALE", 1.0)[chosen]
        unsigned = self.parameters.text("ANALOG:FORMAT").upper() == "UNSIGNED"
        with np.errstate(all="ignore"):
            for start, words in self._pieces(progress):
                samples = words[:, _WORDS_PER_POINT * len(self.point_names) :]
                samples = samples.reshape(len(words), self._samples, count)
                values[start : start + len(words)] = samples[..., chosen]
            if unsigned and self._scale > 0:
                values %= _WRAP
            values -= offsets % _WRAP if unsigned else offsets
            values *= scales * self.parameters.number("ANALOG:GEN_SCALE", 1.0)
        rows = values.reshape(self.frames * self._samples, len(chosen))
        names = tuple(self.analog_names[index] for index in chosen)
        return Signals(np.arange(len(rows)) / self.analog_rate, rows, names)

    def _read_header(self) -> None:
        with self.path.open("rb") as file:
            header = file.read(_BLOCK)
            if len(header) < _BLOCK or header[1] != _SIGNATURE or not header[0]:
                raise InputError("it does not begin with a C3D header")
            file.seek(_BLOCK * (header[0] - 1))
            self.parameters = parameters = Parameters(file.read(_MAX_PARAMETER_BYTES))
        integers, floats = parameters.processor.integers, parameters.processor.floats
        points, analog_words, first, last = (int(word) % _WRAP for word in integers(header[2:10]))
        data_block, samples = (int(word) % _WRAP for word in integers(header[16:20]))
        self._scale = parameters.number("POINT:SCALE", float(floats(header[12:16])[0]))
        self.rate = parameters.number("POINT:RATE", float(floats(header[20:24])[0]))

        channels = int(parameters.number("ANALOG:USED", analog_words // max(samples, 1))) % _WRAP
        channels *= analog_words > 0
        self._samples = analog_words // channels if channels else 0
        if self._samples * channels != analog_words:
            raise InputError(f"{analog_words} analog values a frame do not fit {channels} channels")
        if not self.rate > 0 and channels:
            self.rate = parameters.number("ANALOG:RATE", 0.0) / self._samples
        if not 1e-3 < self.rate < 1e7 or not abs(self._scale) > 0:
            raise InputError("it states no frame rate, or no scale")
        self.analog_rate = self.rate * max(self._samples, 1)
        self.point_names = _padded(parameters.texts("POINT:LABELS"), points, "Point{}")
        self.analog_names = _padded(parameters.texts("ANALOG:LABELS"), channels, "Channel{}")
        self.analog_units = _padded(parameters.texts("ANALOG:UNITS"), channels, "")

        self._start = _BLOCK * (data_block - 1)
        self._words = _WORDS_PER_POINT * points + analog_words
        self._frame_bytes = self._words * (4 if self._scale < 0 else 2)
        if data_block <= header[0] or not self._words:
            raise InputError("it holds neither markers nor analog channels")
        self.frames = self._count_frames(first, last)
        if not self.frames:
            raise InputError("it holds no frames")

    def _count_frames(self, first: int, last: int) -> int:
        """Return the number of frames. Beyond 65,535, the header's count wraps or sticks."""
        room = max(0, self.path.stat().st_size - self._start) // self._frame_bytes
        padding = _BLOCK // self._frame_bytes + 1
        count = (last - first + 1) % _WRAP
        for stated in self._long_counts():
            if stated >= max(count, 1) and 0 <= room - stated <= padding:
                return int(stated)
        if count > room:
            log.warning("%s: the header says %d frames, but %d follow.", self.path, count, room)
            return room
        if self.parameters.number("ROTATION:USED", 0):
            # What follows the frames is then not more of them.
            return count
        if last == _WRAP - 1:
            return max(count, self._without_padding(room))
        spare = (room - count) % _WRAP
        return room - spare if spare <= padding else count

    def _long_counts(self) -> Iterator[float]:
        yield self.parameters.number("POINT:LONG_FRAMES", 0)
        ends = [self.parameters.numbers(f"TRIAL:ACTUAL_{end}_FIELD") for end in ("START", "END")]
        if all(len(words) == 2 and np.isfinite(words).all() for words in ends):
            start, end = (float(words % _WRAP @ [1, _WRAP]) for words in ends)
            yield end - start + 1

    def _without_padding(self, frames: int) -> int:
        with self.path.open("rb") as file:
            file.seek(self._start + frames * self._frame_bytes - _BLOCK)
            end = file.read(_BLOCK)
        return frames - (len(end) - len(end.rstrip(b"\0"))) // self._frame_bytes

    def _pieces(self, progress: Progress) -> Iterator[tuple[int, NDArray[Any]]]:
        """Yield the first frame and the words, (frames, words), of each piece of the data."""
        processor = self.parameters.processor
        decode: Any = processor.floats if self._scale < 0 else processor.integers
        step = max(1, _PIECE_BYTES // self._frame_bytes)
        with self.path.open("rb") as file:
            file.seek(self._start)
            for start in range(0, self.frames, step):
                count = min(step, self.frames - start)
                yield start, decode(file.read(count * self._frame_bytes)).reshape(count, -1)
                progress((start + count) / self.frames)

    def _per_channel(self, name: str, default: float) -> Floats:
        values = np.full(len(self.analog_names), default)
        given = self.parameters.numbers(name)[: len(values)]
        values[: len(given)] = given
        return values


def _padded(texts: Sequence[str], count: int, stand_in: str) -> tuple[str, ...]:
    given = [*texts[:count], *[""] * (count - len(texts))]
    return tuple(text or stand_in.format(at + 1) for at, text in enumerate(given))

"""Kernels that turn rows of delimited numbers into arrays, and back."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernel import kernel
from ..samples import Floats

Bytes = NDArray[np.uint8]
Integers = NDArray[np.int64]

NEWLINE, TAB, SPACE, QUOTE, POINT, COMMA, PLUS, MINUS, ZERO, NINE, LETTER_E = b'\n\t ".,+-09e'
WROTE_POINT, WROTE_COMMA = 1, 2
NO_VALUE_WORDS = ("nan", "-nan", "na", "n/a", "#n/a", "null", "none")
# What a cell is read as if it holds neither a number nor one of the words above.
NOT_A_NUMBER = np.inf
DECIMALS = 9
LONGEST_NUMBER = 30

_LOWER_CASE = 0x20
_NO_VALUE = tuple(int.from_bytes(word.encode(), "big") for word in NO_VALUE_WORDS)
_LONGEST_WORD = max(map(len, NO_VALUE_WORDS))
_POWERS = 10.0 ** np.arange(309)
_FULL_MANTISSA = 10**17
_LARGEST_WRITTEN = 1e18


class Rows(NamedTuple):
    """The rows of a text that hold anything.

    Attributes:
        values: (rows, wanted columns), NaN where a cell is empty.
        lines: Each row's line in the text, from 0.
        cells: How many cells the row has.
        filled: How many cells it has up to the last one that is not empty.
        marks: The decimal marks that its wanted cells use, as ``WROTE_`` bits.
    """

    values: Floats
    lines: Integers
    cells: Integers
    filled: Integers
    marks: Integers


@kernel
def _read_word(text: Bytes, start: int, end: int) -> float:
    word = 0
    for at in range(start, min(end, start + _LONGEST_WORD + 1)):
        word = word << 8 | text[at] | _LOWER_CASE
    return np.nan if word in _NO_VALUE else NOT_A_NUMBER


@kernel
def _read_exponent(text: Bytes, start: int, end: int) -> tuple[int, bool]:
    at = start + 1
    negative = at < end and text[at] == MINUS
    if negative or (at < end and text[at] == PLUS):
        at += 1
    if text[start] | _LOWER_CASE != LETTER_E or not 0 < end - at <= 3:
        return 0, False
    exponent = 0
    for digit in range(at, end):
        if not ZERO <= text[digit] <= NINE:
            return 0, False
        exponent = 10 * exponent + (text[digit] - ZERO)
    return -exponent if negative else exponent, True


@kernel
def _read_number(text: Bytes, start: int, end: int) -> tuple[float, int]:
    """Return the number in a cell that is not empty, and the decimal mark that it uses."""
    negative = text[start] == MINUS
    at = start + 1 if negative or text[start] == PLUS else start
    mantissa, power, digits, mark = 0, 0, 0, 0
    while at < end:
        byte = text[at]
        if ZERO <= byte <= NINE:
            digits += 1
            if mantissa < _FULL_MANTISSA:
                mantissa = 10 * mantissa + (byte - ZERO)
                power -= mark != 0
            else:
                power += mark == 0
        elif mark == 0 and byte in (POINT, COMMA):
            mark = WROTE_POINT if byte == POINT else WROTE_COMMA
        else:
            break
        at += 1
    if digits == 0:
        return _read_word(text, start, end), 0
    if at < end:
        exponent, valid = _read_exponent(text, at, end)
        if not valid:
            return NOT_A_NUMBER, 0
        power += exponent
    scale = _POWERS[min(abs(power), len(_POWERS) - 1)]
    size = mantissa / scale if power < 0 else mantissa * scale
    return -size if negative else size, mark


@kernel
def _is_padding(byte: int) -> bool:
    return byte in (SPACE, QUOTE, TAB)


@kernel
def read_rows(text: Bytes, separator: int, slots: Integers, rows: Rows) -> int:
    """Fill ``rows`` from a text that ends with a newline, and return how many there are.

    Args:
        text: The bytes. Their lines must not outnumber ``rows``, whose values start as NaN.
        separator: The byte between cells. A run of spaces counts as one.
        slots: For each column of the text, its column in ``rows.values``, or -1 to skip it.
        rows: Where the result goes.
    """
    values = rows.values
    at, line, row = 0, 0, 0
    while at < len(text):
        cells, filled, marks, byte = 0, 0, 0, 0
        while byte != NEWLINE:
            start, quoted = at, False
            byte = text[at]
            while byte != NEWLINE and (quoted or byte != separator):
                quoted ^= byte == QUOTE
                at += 1
                byte = text[at]
            end = at
            at += 1
            while start < end and _is_padding(text[start]):
                start += 1
            while start < end and _is_padding(text[end - 1]):
                end -= 1
            if start < end:
                filled = cells + 1
                if cells < len(slots) and slots[cells] >= 0:
                    values[row, slots[cells]], mark = _read_number(text, start, end)
                    marks |= mark
            cells += start < end or separator != SPACE
        if filled:
            rows.lines[row], rows.marks[row] = line, marks
            rows.cells[row], rows.filled[row] = cells, filled
            row += 1
        line += 1
    return row


@kernel
def _write_digits(number: int, count: int, text: Bytes, at: int) -> int:
    rest = np.uint64(number)
    for place in range(at + count - 1, at - 1, -1):
        text[place] = ZERO + rest % np.uint64(10)
        rest //= np.uint64(10)
    return at + count


@kernel
def _write_number(value: float, decimals: int, text: Bytes, at: int) -> int:
    whole = int(abs(value))
    fraction = int((abs(value) - whole) * _POWERS[decimals] + 0.5)
    if fraction >= _POWERS[decimals]:
        whole, fraction = whole + 1, 0
    if value < 0 and (whole or fraction):
        text[at] = MINUS
        at += 1
    digits = 1
    while whole >= _POWERS[digits]:
        digits += 1
    at = _write_digits(whole, digits, text, at)
    if fraction:
        text[at] = POINT
        at = _write_digits(fraction, decimals, text, at + 1)
        while text[at - 1] == ZERO:
            at -= 1
    return at


@kernel
def write_rows(values: Floats, separator: int, decimals: int, text: Bytes) -> int:
    """Write rows of numbers into ``text``, and return the bytes used.

    ``text`` needs ``LONGEST_NUMBER`` bytes a value at up to ``DECIMALS`` decimals. NaN, and
    anything too large to be a measurement, gives an empty cell.
    """
    at = 0
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            if abs(values[row, column]) < _LARGEST_WRITTEN:
                at = _write_number(values[row, column], decimals, text, at)
            text[at] = separator
            at += 1
        text[at - 1] = NEWLINE
    return at

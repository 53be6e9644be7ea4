"""Kernels that turn rows of delimited numbers into arrays, and back."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernel import bare_kernel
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
_FULL_WORD = 1 << 48
_PADDING = (SPACE, QUOTE, TAB)
_POWERS = np.array([float(f"1e{power}") for power in range(310)])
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


@bare_kernel
def _byte(text: Bytes, at: int) -> int:
    # An unsigned index spares the test for a negative one, in the innermost loops.
    return text[np.uint64(at)]


@bare_kernel
def _read_digits(text: Bytes, at: int, number: int) -> tuple[int, int, int]:
    """Append digits to ``number``; return it, how many did not fit, and where they end."""
    dropped = 0
    while ZERO <= _byte(text, at) <= NINE:
        if number < _FULL_MANTISSA:
            number = 10 * number + (_byte(text, at) - ZERO)
        else:
            dropped += 1
        at += 1
    return number, dropped, at


@bare_kernel
def _read_number(text: Bytes, start: int, comma_is_mark: bool) -> tuple[float, int, int]:
    """Return the number at ``start``, its decimal mark and its end, which is ``start`` if none."""
    negative = _byte(text, start) == MINUS
    first = start + (negative or _byte(text, start) == PLUS)
    mantissa, power, at = _read_digits(text, first, 0)
    mark = 0
    if _byte(text, at) == POINT or (comma_is_mark and _byte(text, at) == COMMA):
        mark = WROTE_POINT if _byte(text, at) == POINT else WROTE_COMMA
        mantissa, dropped, end = _read_digits(text, at + 1, mantissa)
        power, at = power - (end - at - 1 - dropped), end
    if at - first == (mark != 0):
        return np.nan, 0, start
    if _byte(text, at) | _LOWER_CASE == LETTER_E:
        sign = _byte(text, at + 1)
        first = at + 1 + (sign in (PLUS, MINUS))
        exponent, _, end = _read_digits(text, first, 0)
        if end > first:
            power, at = power + (-exponent if sign == MINUS else exponent), end
    scale = _POWERS[min(abs(power), len(_POWERS) - 1)]
    size = mantissa / scale if power < 0 or mantissa == 0 else mantissa * scale
    return -size if negative else size, mark, at


@bare_kernel
def _read_word(text: Bytes, at: int, separator: int, quoted: bool) -> tuple[int, int]:
    """Return the start of the rest of a cell as a lower-case code, 0 if blank, and its end."""
    word = 0
    while _byte(text, at) != NEWLINE and (quoted or _byte(text, at) != separator):
        byte = _byte(text, at)
        quoted ^= byte == QUOTE
        if byte not in _PADDING and word < _FULL_WORD:
            word = word << 8 | byte | _LOWER_CASE
        at += 1
    return word, at


@bare_kernel
def read_rows(text: Bytes, separator: int, slots: Integers, rows: Rows) -> int:
    """Fill ``rows`` from a text that ends with a newline, and return how many there are.

    Args:
        text: The bytes. Their lines must not outnumber ``rows``.
        separator: The byte between cells. A run of spaces counts as one.
        slots: For each column of the text, its column in ``rows.values``, or -1 to skip it.
        rows: Where the result goes.
    """
    values = rows.values
    at, line, row = 0, 0, 0
    while at < len(text):
        cells, filled, marks, row_ended = 0, 0, 0, False
        for slot in range(values.shape[1]):
            values[row, slot] = np.nan
        while not row_ended:
            quoted = False
            while _byte(text, at) in _PADDING and (quoted or _byte(text, at) != separator):
                quoted ^= _byte(text, at) == QUOTE
                at += 1
            slot = slots[cells] if cells < len(slots) else -1
            value, mark, end = np.nan, 0, at
            if slot >= 0:
                value, mark, end = _read_number(text, at, quoted or separator != COMMA)
            has_number = end > at
            word, at = _read_word(text, end, separator, quoted)
            if word and (has_number or word not in _NO_VALUE):
                value = NOT_A_NUMBER
            if has_number or word:
                filled = cells + 1
                if slot >= 0:
                    values[row, slot] = value
                    marks |= mark
            cells += filled > cells or separator != SPACE
            row_ended = _byte(text, at) == NEWLINE
            at += 1
        if filled:
            rows.lines[row], rows.marks[row] = line, marks
            rows.cells[row], rows.filled[row] = cells, filled
            row += 1
        line += 1
    return row


@bare_kernel
def _write_digits(number: int, count: int, text: Bytes, at: int) -> int:
    rest = np.uint64(number)
    for place in range(at + count - 1, at - 1, -1):
        text[place] = ZERO + rest % np.uint64(10)
        rest //= np.uint64(10)
    return at + count


@bare_kernel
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


@bare_kernel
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

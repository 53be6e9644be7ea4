"""Damaged inputs for the parsers: a few in a test run, and many in `python -m benchmarks.fuzz`."""

import itertools
import random
import re
import time

_BYTES = [b"", b"\0", b"\x7f", b"\x80", b"\xff", b"\xff" * 4, b"\x7f\xff\xff\xff", bytes(4)]
_CHARACTERS = ["", *"\0\n\r\t ,;:.-e09é\"'()[]{}<>&*!?~"]
_WORDS = ["0", "1", "-1", "1e300", "-1e308", "1e-300", "inf", "NaN", "null", "x", "9" * 400]
_TOKEN = re.compile(r"[\w.+-]+|.", re.S)


class Fuzzer:
    """Gives a test its number of rounds or, if `seconds` are asked for, as many as fit.

    Attributes:
        chance: Seeded, for a test's own choices.
        inputs: How many rounds have been made.
        slowest: The seconds that the longest round took, but for the first, which may compile.
    """

    def __init__(self, seed, seconds):
        self.chance = random.Random(seed)
        self.inputs, self.slowest = 0, 0.0
        self._seconds = seconds

    def rounds(self, count):
        end = time.monotonic() + self._seconds
        for number in itertools.count():
            start = time.monotonic()
            if number >= count and start > end:
                return
            self.inputs += 1
            yield number
            self.slowest = max(self.slowest, bool(number) * (time.monotonic() - start))

    def mutations(self, original, count):
        return (self.mutate(original) for _ in self.rounds(count))

    def mutate(self, original):
        """Return bytes or text with a few pieces replaced, added or lost, and perhaps cut short."""
        chance = self.chance
        if isinstance(original, bytes):
            pieces, junk = bytearray(original), [*_BYTES, *(chance.randbytes(1) for _ in _BYTES)]
        elif chance.random() < 0.5:
            pieces, junk = list(original), [[character] for character in _CHARACTERS]
        else:
            pieces = _TOKEN.findall(original)
            junk = [[word] for word in ("", "\n", *_WORDS, *chance.choices(pieces, k=4))]
        for _ in range(chance.choice([1, 1, 2, 3, 8])):
            # Headers decide the most, so the beginning gets more than its share.
            at = chance.randrange(min(chance.choice([40, 1500, 10**9, 10**9]), len(pieces)) or 1)
            new = chance.choice(junk)
            pieces[at : at + chance.choice([len(new)] * 6 + [0, 4])] = new
        if chance.random() < 0.15:
            del pieces[chance.randrange(len(pieces) + 1) :]
        return bytes(pieces) if isinstance(original, bytes) else "".join(pieces)

"""Pairs of streamed features and labels, which is what a model learns from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..samples import Floats, Progress, Signals, ignore_progress
from .features import SETTLING, Features, chunks, join
from .model import Recipe

# Neighbouring hops are nearly equal, so only about this many a second are kept.
ROWS_A_SECOND = 20.0
# Labels are not interpolated across a hole of this many of their periods.
_LABEL_HOLE = 5.0


class Examples(NamedTuple):
    """Rows in time order: ``labels`` is (n, targets)."""

    features: Features
    labels: Floats

    @property
    def seconds(self) -> float:
        """About how much of a recording the rows stand for."""
        return len(self.labels) / ROWS_A_SECOND


def join_examples(pieces: Sequence[Examples]) -> Examples:
    """Return the rows of several recordings, one after another."""
    features, labels = zip(*pieces, strict=True)
    return Examples(join(list(features)), np.concatenate(labels))


def make_examples(
    recipe: Recipe, signals: Signals, labels: Signals, progress: Progress = ignore_progress
) -> Examples:
    """Stream a recording, and keep the rows where the input is good and every label is known.

    Raises:
        InputError: There is no such row, or the channels are not the recipe's.
    """
    known = np.isfinite(labels.values).all(axis=1)
    times, values = labels.times[known], labels.values[known]
    if len(times) < 2:
        raise InputError(f"There are no values for the labels {', '.join(labels.channels)}.")
    if times[0] >= signals.times[-1] or times[-1] <= signals.times[0]:
        raise InputError(
            f"The labels ({times[0]:.2f} to {times[-1]:.2f} s) do not overlap the signal "
            f"({signals.times[0]:.2f} to {signals.times[-1]:.2f} s) in time. Use one clock."
        )
    spans = np.diff(times, prepend=-np.inf, append=np.inf)
    bridged = spans <= _LABEL_HOLE * np.median(np.diff(times))

    stream, columns, pieces = recipe.stream(), recipe.columns(signals.channels), []
    problem, every = "", round(stream.hop_rate / ROWS_A_SECOND)
    for part in chunks(len(signals.times), progress):
        rows = stream.step(signals.times[part], signals.values[part, columns])
        usable = (rows.ages > 0) & bridged[np.searchsorted(times, rows.times)]
        pieces.append(rows.rows(np.flatnonzero(usable)[::every]))
        problem = stream.watch.problem or problem
    rows = join(pieces)
    if not (rows.ages >= SETTLING).any():
        raise InputError(f"Nothing can be learned: {problem or 'too little signal has labels'}.")
    return Examples(rows, np.column_stack([np.interp(rows.times, times, one) for one in values.T]))

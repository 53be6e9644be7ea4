"""Validation folds for rows in time order, which must never be shuffled."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..samples import Floats


class Fold(NamedTuple):
    """Which rows are scored, and which are kept out of training: those and their neighbours."""

    scored: NDArray[np.bool_]
    withheld: NDArray[np.bool_]


def time_blocks(times: Floats, block: float, margin: float, folds: int = 5) -> list[Fold]:
    """Deal blocks of ``block`` seconds to the folds in turn.

    Rows near in time are nearly the same, so those within ``margin`` of a scored block are not
    trained on.
    """

    def fold_at(shift: float) -> Floats:
        return (times + shift - times[0]) // block % folds

    own, before, after = fold_at(0.0), fold_at(-margin), fold_at(margin)
    return [
        Fold(own == fold, (own == fold) | (before == fold) | (after == fold))
        for fold in np.unique(own)
    ]

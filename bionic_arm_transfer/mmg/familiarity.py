"""How like the training data an input is. A regression gives an answer to anything at all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..learning.bls_folds import Fold
from ..samples import TRUSTED, Floats
from .features import SETTLING, Features

_LANDMARKS = 200
# Trust ends at this many times the distance, and the level, that training reached.
_MARGIN = 2.5
# No direction counts as having varied less than this share of the widest, since skin creeps.
_LEAST_SPREAD = 0.05
_TINY = 1e-12


class Familiarity(NamedTuple):
    """What training saw.

    Attributes:
        whitening: Maps the slow part, (channels,), to a posture that varied equally in every
            direction. Sensors that were moved show in the directions that hardly varied.
        landmarks: Postures, (landmarks, channels), spread over all those of the training.
        reach: How far from the nearest landmark a training posture may be, shape ().
        quietest: Each channel's lowest vibration level.
        loudest: And its highest.
    """

    whitening: Floats
    landmarks: Floats
    reach: Floats
    quietest: Floats
    loudest: Floats

    def strangeness(self, features: Features) -> tuple[Floats, Floats]:
        """Return that of the posture, (n,), and of each channel's vibration, (n, channels).

        Up to 1 is within what training saw.
        """
        level = _level(features)
        vibration = np.maximum(level / self.loudest, self.quietest / level)
        postures = features.slow[:, 0] @ self.whitening
        return _distance(postures, self.landmarks) / self.reach, vibration

    def quality(self, features: Features) -> Floats:
        """Return 1 for familiar rows, ``TRUSTED`` at the margin, and less beyond it."""
        posture, vibration = self.strangeness(features)
        excess = (np.maximum(posture, vibration.max(axis=1)) - 1) / (_MARGIN - 1)
        return np.clip(1 - (1 - TRUSTED) * excess, 0.0, 1.0)


def learn_familiarity(features: Features, folds: Sequence[Fold]) -> Familiarity:
    """Describe the training rows whose filters have settled."""
    usable, slow = features.ages >= SETTLING, features.slow[:, 0]
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(slow[usable].T)))
    whitening = axes / np.sqrt(np.maximum(variances, _LEAST_SPREAD**2 * variances[-1] + _TINY))
    postures = slow @ whitening
    distances = [
        _distance(postures[usable & fold.scored], _landmarks(postures[~fold.withheld]))
        for fold in folds
    ]
    # A posture that was held only once is far from every other fold, and must not widen the reach.
    reach = 2 * float(np.percentile(np.concatenate(distances), 75))
    landmarks = _landmarks(postures[usable])
    reach = max(reach, _distance(postures[usable], landmarks).max(), _TINY)
    level = _level(features)[usable]
    return Familiarity(whitening, landmarks, np.array(reach), level.min(axis=0), level.max(axis=0))


def _level(features: Features) -> Floats:
    return features.bands[:, 0].sum(axis=-1) + _TINY


def _distance(postures: Floats, landmarks: Floats) -> Floats:
    here, there = postures - landmarks[0], landmarks - landmarks[0]
    nearest = ((there**2).sum(axis=1) - 2 * here @ there.T).min(axis=1)
    return np.sqrt(np.maximum(nearest + (here**2).sum(axis=1), 0.0))


def _landmarks(postures: Floats) -> Floats:
    """Pick postures one by one, each the farthest from those before."""
    picked, squares = [0], np.full(len(postures), np.inf)
    while len(picked) < min(_LANDMARKS, len(postures)):
        squares = np.minimum(squares, ((postures - postures[picked[-1]]) ** 2).sum(axis=1))
        picked.append(int(squares.argmax()))
    return postures[picked]

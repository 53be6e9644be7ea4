"""A committee of small neural networks, fitted by scikit-learn and run from flat arrays."""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernel import kernel
from ..samples import Floats, Floats32

MEMBERS = 6
_WIDTHS = (96, 48)
_CLIP = 5.0  # Standard deviations; a network must not extrapolate far.
_EPOCHS, _WEIGHT_DECAY = 12, 0.3


class Committee(NamedTuple):
    """Networks of two rectified layers. A matrix is (members, inputs + 1, outputs), bias last."""

    scaling: Floats32  # (2, inputs): each input's mean and standard deviation
    first: Floats32
    second: Floats32
    last: Floats32


def blank_committee(inputs: int, outputs: int) -> Committee:
    """Return a committee that answers zero, with the shapes of a fitted one."""
    sizes = (inputs, *_WIDTHS, outputs)
    layers = [np.zeros((MEMBERS, sizes[k] + 1, sizes[k + 1]), np.float32) for k in range(3)]
    return Committee(np.ones((2, inputs), np.float32), *layers)


def fit_committee(
    features: Floats, targets: Floats, weights: Floats, folds: NDArray[np.intp], seed: int
) -> tuple[Committee, Floats]:
    """Fit member k without fold k, and also return each row's answer by the member without it."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    committee = blank_committee(features.shape[1], targets.shape[1])
    committee.scaling[:] = features.mean(axis=0), features.std(axis=0) + 1e-3
    scaled = np.clip((features - committee.scaling[0]) / committee.scaling[1], -_CLIP, _CLIP)
    scaled, answers = scaled.astype(np.float32), np.zeros_like(targets)
    random = np.random.default_rng(seed)
    for member in range(MEMBERS):
        left_out = folds == member
        chances = weights * ~left_out
        if not chances.any():
            continue
        drawn = random.choice(
            len(targets), _EPOCHS * np.count_nonzero(chances), p=chances / chances.sum()
        )
        network = MLPRegressor(
            hidden_layer_sizes=_WIDTHS, alpha=_WEIGHT_DECAY, max_iter=1, random_state=seed + member
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            for epoch in np.split(drawn, _EPOCHS):
                network.partial_fit(scaled[epoch], targets[epoch].astype(np.float32))
        for layer, matrix, bias in zip(
            committee[1:], network.coefs_, network.intercepts_, strict=True
        ):
            # Weights that have decayed into the subnormal range would slow every frame down.
            layer[member] = np.vstack([matrix, bias]).round(6)
        if left_out.any():
            answers[left_out] = network.predict(scaled[left_out])
    return committee, answers


@kernel
def _layer(matrix: Floats32, inputs: Floats32, floor: float) -> Floats32:
    out = matrix[-1].copy()
    for i in range(len(inputs)):
        value = inputs[i]
        if value > floor:
            for j in range(len(out)):
                out[j] += value * matrix[i, j]
    return out


@kernel
def vote(committee: Committee, features: Floats, out: Floats) -> None:
    """Write the members' mean answer to ``out``."""
    scaling = committee.scaling
    scaled = np.empty(len(features), np.float32)
    for i in range(len(scaled)):
        scaled[i] = min(max((features[i] - scaling[0, i]) / scaling[1, i], -_CLIP), _CLIP)
    for j in range(len(out)):
        out[j] = 0.0
    for member in range(MEMBERS):
        hidden = _layer(committee.first[member], scaled, -np.inf)
        answer = _layer(committee.last[member], _layer(committee.second[member], hidden, 0.0), 0.0)
        for j in range(len(out)):
            out[j] += answer[j] / MEMBERS

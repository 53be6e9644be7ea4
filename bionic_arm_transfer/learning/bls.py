"""The broad learning system (Chen and Liu, 2018): fixed nodes, and a ridge solve for the rest.

    Z = (X - centre) mapping          feature nodes
    H = tanh(Z mixing + bias)         enhancement nodes
    A = [1 | Z | H],    weights = (A'A + n diag(ridge))^-1 A'Y

A model keeps A'A and A'Y. So it learns new samples without the old ones, and new nodes without
forming the old nodes' products again, and ends where a refit would.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..samples import Floats

# The spread of an enhancement node's sum over the samples, and of the biases over the nodes.
_SUM_SPREAD = 0.7
_BIAS_SPREAD = 0.6


class Network(NamedTuple):
    """The nodes. ``mapping`` is (inputs, feature nodes), ``mixing`` (feature nodes, enhancers)."""

    centre: Floats
    mapping: Floats
    mixing: Floats
    bias: Floats

    def nodes(self, inputs: Floats) -> Floats:
        """Return A, a row for each row of ``inputs``."""
        features = (inputs - self.centre) @ self.mapping
        enhanced = np.tanh(features @ self.mixing + self.bias)
        return np.concatenate([np.ones((len(inputs), 1)), features, enhanced], axis=1)


class Bls(NamedTuple):
    """A trained system: each node's ``ridge``, A'A as ``gram`` and A'Y as ``moment``."""

    network: Network
    ridge: Floats
    gram: Floats
    moment: Floats
    weights: Floats

    @property
    def samples(self) -> float:
        """How many samples the system has learned, each counted by its weight."""
        return float(self.gram[0, 0])

    def predict(self, inputs: Floats) -> Floats:
        """Return (n, targets) for ``inputs`` (n, inputs)."""
        return self.network.nodes(inputs) @ self.weights

    def add_samples(self, inputs: Floats, targets: Floats, keep: float = 1.0) -> "Bls":
        """Return the system that has also learned these; the earlier ones now weigh ``keep``."""
        nodes = self.network.nodes(inputs)
        gram, moment = keep * self.gram + nodes.T @ nodes, keep * self.moment + nodes.T @ targets
        return solve(self.network, self.ridge, gram, moment)

    def add_nodes(
        self, mixing: Floats, bias: Floats, ridge: Floats, inputs: Floats, targets: Floats
    ) -> "Bls":
        """Return the system with further enhancement nodes.

        ``inputs`` and ``targets`` are samples that it has learned, at full weight. On any that
        are left out the new nodes count as silent, so they learn what sets the given ones apart.
        """
        network = self.network._replace(
            mixing=np.hstack([self.network.mixing, mixing]), bias=np.append(self.network.bias, bias)
        )
        nodes, old = network.nodes(inputs), len(self.gram)
        border = nodes.T @ nodes[:, old:]
        gram = np.block([[self.gram, border[:old]], [border.T]])
        moment = np.vstack([self.moment, nodes[:, old:].T @ targets])
        return solve(network, np.append(self.ridge, ridge), gram, moment)

    def draw_more(self, count: int, random: np.random.Generator) -> tuple[Floats, Floats, Floats]:
        """Return ``mixing``, ``bias`` and ``ridge`` of new nodes of the kinds that it has."""
        features, enhancers = self.network.mixing.shape
        like = random.integers(max(enhancers, 1), size=count if enhancers else 0)
        variances = self.gram.diagonal()[1 : 1 + features] / self.samples
        reads = self.network.mixing[:, like] != 0
        return *draw_enhancers(variances, reads, random), self.ridge[1 + features + like]

    def to_arrays(self) -> dict[str, Floats]:
        """Return the arrays of a model file, with one triangle of the symmetric ``gram``."""
        arrays = {**self.network._asdict(), **self._asdict()}
        del arrays["network"]
        return {**arrays, "gram": self.gram[np.triu_indices(len(self.gram))]}


def from_arrays(arrays: Mapping[str, Floats], inputs: int, targets: int) -> Bls:
    """Return the system of ``Bls.to_arrays``.

    Raises:
        KeyError: An array is missing.
        ValueError: The arrays do not fit together, or hold something other than finite numbers.
    """
    features, enhancers = arrays["mixing"].shape
    size = 1 + features + enhancers
    shapes = {
        "centre": (inputs,),
        "mapping": (inputs, features),
        "mixing": (features, enhancers),
        "bias": (enhancers,),
        "ridge": (size,),
        "gram": (size * (size + 1) // 2,),
        "moment": (size, targets),
        "weights": (size, targets),
    }
    found = checked_arrays(arrays, shapes)
    gram = np.empty((size, size))
    rows, columns = np.triu_indices(size)
    gram[rows, columns] = gram[columns, rows] = found["gram"]
    network = Network(*(found[name] for name in Network._fields))
    return Bls(network, found["ridge"], gram, found["moment"], found["weights"])


def checked_arrays(
    arrays: Mapping[str, Floats], shapes: Mapping[str, tuple[int, ...]]
) -> dict[str, Floats]:
    """Return the named arrays, or raise ``ValueError`` unless finite and of these shapes."""
    found = {name: np.asarray(arrays[name], float) for name in shapes}
    for name, array in found.items():
        if array.shape != shapes[name] or not np.isfinite(array).all():
            raise ValueError(f"'{name}' should be {shapes[name]} finite numbers")
    return found


def draw_enhancers(
    variances: Floats, reads: NDArray[np.bool_], random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return ``mixing`` and ``bias`` of random nodes, which bend their inputs gently.

    Args:
        variances: Those of the feature nodes.
        reads: (feature nodes, new nodes), true where a new node mixes in a feature node.
        random: The source of the weights.
    """
    spread = np.sqrt(variances @ reads) / _SUM_SPREAD
    mixing = reads * random.standard_normal(reads.shape) / np.where(spread > 0, spread, 1.0)
    return mixing, random.standard_normal(len(spread)) * _BIAS_SPREAD


def fit(network: Network, ridge: Floats, inputs: Floats, targets: Floats) -> Bls:
    """Train a system from nothing."""
    nodes = network.nodes(inputs)
    return solve(network, ridge, nodes.T @ nodes, nodes.T @ targets)


def solve(network: Network, ridge: Floats, gram: Floats, moment: Floats) -> Bls:
    """Return the system for these sums."""
    weights = np.linalg.solve(gram + np.diag(gram[0, 0] * ridge), moment)
    return Bls(network, ridge, gram, moment, weights)

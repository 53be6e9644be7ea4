"""A trained MMG model, and its file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..channels import is_simulated
from ..errors import InputError
from ..learning import bls
from ..learning.model_file import identity, read_model, write_model
from ..samples import Floats
from . import features
from .familiarity import Familiarity
from .features import Features, FeatureStream
from .integrity import rates_agree

_KIND = "mmg"


@dataclass(frozen=True)
class Recipe:
    """How a model's inputs are made: from which channels at which true rate in Hz, and which."""

    channels: tuple[str, ...]
    rate: float
    envelope_order: int = 2
    inputs: str = "all"

    def __post_init__(self) -> None:
        if not features.LOWEST_RATE <= self.rate <= features.HIGHEST_RATE:
            raise InputError(
                f"The signal's true rate is {self.rate:.4g} Hz, and MMG needs "
                f"{features.LOWEST_RATE:g} to {features.HIGHEST_RATE:g} Hz. Is time in seconds?"
            )
        if not 0 < len(self.channels) <= features.MOST_CHANNELS:
            raise InputError(
                f"There are {len(self.channels)} channels; the limit is {features.MOST_CHANNELS}."
            )

    def stream(self) -> FeatureStream:
        """Return a new stream of the features."""
        return FeatureStream(self.channels, self.rate, self.envelope_order)

    def columns(self, channels: Sequence[str]) -> list[int]:
        """Return where the recipe's channels are among those of a signal, which may have more."""
        if is_simulated(self.channels) and not is_simulated(channels):
            raise InputError(
                "The model was trained on simulated data and is refused for real sensors. "
                "Train one on these sensors with `bionic-arm train mmg`."
            )
        if missing := [name for name in self.channels if name not in channels]:
            raise InputError(
                f"The channels differ from the model's: {', '.join(missing)} "
                f"{'is' if len(missing) == 1 else 'are'} missing, among {', '.join(channels)}."
            )
        return [channels.index(name) for name in self.channels]

    def check_rate(self, rate: float) -> None:
        """Refuse a signal whose true rate is another."""
        if not rates_agree(rate, self.rate):
            raise InputError(
                f"The signal's true rate is {rate:.5g} Hz, but the model's is {self.rate:.5g} Hz."
            )


@dataclass(frozen=True)
class MmgModel:
    """Features to targets.

    Attributes:
        recipe: How the inputs are made.
        targets: The joints or columns that it estimates.
        system: The broad learning system.
        limits: (2, targets), the lowest and highest label, which no estimate exceeds.
        validation_r2: Each target's, on time blocks that were not trained on.
        familiarity: What the training inputs were like.
        scores: The training data, the search's choices and the scores, as JSON holds them.
        identity: The name and digest of its file.
    """

    recipe: Recipe
    targets: tuple[str, ...]
    system: bls.Bls
    limits: Floats
    validation_r2: Floats
    familiarity: Familiarity
    scores: dict[str, Any]
    identity: str = ""

    @property
    def simulated(self) -> bool:
        """Whether it was trained on the simulator."""
        return is_simulated(self.recipe.channels)

    def predict(self, rows: Features) -> Floats:
        """Return the estimates, (n, targets); NaN where the input is lost."""
        inputs = np.concatenate(rows.groups(self.recipe.inputs), axis=1)
        return self.system.predict(inputs).clip(*self.limits)

    def save(self, path: Path) -> None:
        """Write the model's file."""
        description = {
            "features": vars(self.recipe),
            "targets": self.targets,
            "scores": self.scores,
        }
        arrays = {"limits": self.limits, "validation_r2": self.validation_r2}
        arrays |= self.system.to_arrays() | self.familiarity._asdict()
        write_model(path, _KIND, description, arrays)

    @classmethod
    def load(cls, path: Path) -> "MmgModel":
        """Read a model's file, or raise ``InputError``."""
        description, arrays = read_model(path, _KIND)
        try:
            recipe, targets = _read_recipe(description["features"]), _names(description["targets"])
            channels = len(recipe.channels)
            shapes = {
                "limits": (2, len(targets)),
                "validation_r2": (len(targets),),
                "whitening": (channels, channels),
                "landmarks": (max(len(arrays["landmarks"]), 1), channels),
                "reach": (),
                "quietest": (channels,),
                "loudest": (channels,),
            }
            found = bls.checked_arrays(arrays, shapes)
            familiarity = Familiarity(*(found[name] for name in Familiarity._fields))
            if min(found[name].min() for name in ("reach", "quietest", "loudest")) <= 0:
                raise ValueError("a scale is not positive")
            nothing = recipe.stream().step(np.empty(0), np.empty((0, channels)))
            inputs = sum(group.shape[1] for group in nothing.groups(recipe.inputs))
            system = bls.from_arrays(arrays, inputs, len(targets))
            scores = dict(description["scores"])
        except (InputError, KeyError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"{path} is a damaged MMG model ({error}). Train it again.") from error
        limits, r2 = found["limits"], found["validation_r2"]
        return cls(recipe, targets, system, limits, r2, familiarity, scores, identity(path))


def _read_recipe(stored: Any) -> Recipe:
    order, rate = stored["envelope_order"], float(stored["rate"])
    if order not in range(1, 5) or stored["inputs"] not in features.INPUTS:
        raise ValueError("unknown features")
    return Recipe(_names(stored["channels"]), rate, int(order), stored["inputs"])


def _names(stored: Any) -> tuple[str, ...]:
    names = tuple(stored)
    if not names or len(set(names)) < len(names) or not all(isinstance(n, str) for n in names):
        raise ValueError("names are missing or repeated")
    return names

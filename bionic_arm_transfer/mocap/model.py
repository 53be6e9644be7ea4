"""What ``bionic-arm train mocap`` learns, and its file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..errors import InputError, naming
from ..learning import model_file
from ..learning.forest import LEAF, Forest, from_arrays, to_arrays
from .correction import CASES, FEATURE_COUNT, FEATURES, HAND_ANGLES, RISK_FEATURE_COUNT, GapModel
from .gaps import Habits
from .network import Committee, blank_committee
from .pose import ANGLES, SIZE
from .tracker import FOREST_INPUTS

KIND = "mocap"
_LARGEST = 1e4  # No number of a sound model comes near it.

Part = TypeVar("Part", Habits, Committee)


@dataclass(frozen=True, eq=False)
class MocapModel:
    """The learnt parts of the methods ``fused`` and ``forest``.

    Attributes:
        gaps: What ``fused`` knows about hidden markers.
        forest: The paper's forest, from markers to angles.
        description: The training data, hyper-parameters and ``scores``, as JSON holds them.
        identity: The name and hash of the file that this was loaded from.
    """

    gaps: GapModel
    forest: Forest
    description: dict[str, Any] = field(default_factory=dict)
    identity: str = ""

    @property
    def scores(self) -> dict[str, Any]:
        """The scores on the people or trials that were left out."""
        return dict(self.description.get("scores", {}))

    @classmethod
    def blank(cls, habits: Habits | None = None) -> "MocapModel":
        """Return a model that corrects nothing and trusts no gap."""
        habits = habits or Habits(np.zeros(SIZE), np.eye(SIZE), np.eye(SIZE))
        committee = blank_committee(FEATURE_COUNT, HAND_ANGLES)
        gaps = GapModel(habits, _stump(0.0), committee, _stump(1.0), np.full(CASES, 0.01))
        return cls(gaps, _stump(0.0))

    def save(self, path: Path) -> None:
        """Write the model's file."""
        gaps = self.gaps
        arrays = to_arrays(self.forest, "forest") | to_arrays(gaps.error, "error")
        arrays |= to_arrays(gaps.risk, "risk") | {"trusted_risks": gaps.trusted_risks}
        for name, part in (("habits", gaps.habits), ("committee", gaps.committee)):
            arrays |= {f"{name}.{key}": array for key, array in part._asdict().items()}
        description = {**self.description, "features": FEATURES}
        model_file.write_model(Path(path), KIND, description, arrays)

    @classmethod
    def load(cls, path: Path) -> "MocapModel":
        """Read a model's file.

        Raises:
            InputError: The file is broken, or is not a model for this program's features.
        """
        description, arrays = model_file.read_model(Path(path), KIND)
        blank = cls.blank().gaps
        with naming(path):
            if description.get("features") != FEATURES:
                raise InputError("The model has other features than this program. Train it again.")
            gaps = GapModel(
                _stored(blank.habits, "habits", arrays),
                from_arrays(arrays, "error", FEATURE_COUNT, ANGLES),
                _stored(blank.committee, "committee", arrays),
                from_arrays(arrays, "risk", RISK_FEATURE_COUNT, ANGLES),
                _like(blank.trusted_risks, "trusted_risks", arrays),
            )
            forest = from_arrays(arrays, "forest", FOREST_INPUTS, ANGLES)
            _check(gaps)
        return cls(gaps, forest, description, model_file.identity(Path(path)))


def _stump(value: float) -> Forest:
    arrays: model_file.Arrays = {
        "stump.roots": np.zeros(1, np.int32),
        "stump.feature": np.full(1, LEAF, np.int16),
        "stump.threshold": np.zeros(0, np.float32),
        "stump.values": np.full((1, ANGLES), value, np.float32),
    }
    return from_arrays(arrays, "stump", 1, ANGLES)


def _like(pattern: np.ndarray, name: str, arrays: model_file.Arrays) -> np.ndarray:
    """Return the stored array of this name, which must have the type and shape of ``pattern``."""
    array = arrays.get(name)
    if array is None or (array.dtype, array.shape) != (pattern.dtype, pattern.shape):
        raise InputError(f"The model has no '{name}' of the shape {pattern.shape}.")
    if not (np.abs(array) < _LARGEST).all():
        raise InputError(f"The model's '{name}' holds numbers out of range.")
    return array


def _stored(pattern: Part, name: str, arrays: model_file.Arrays) -> Part:
    items = pattern._asdict().items()
    return type(pattern)(*(_like(array, f"{name}.{key}", arrays) for key, array in items))


def _check(gaps: GapModel) -> None:
    for spread in (gaps.habits.pose_spread, gaps.habits.change_spread):
        if not (np.array_equal(spread, spread.T) and np.linalg.eigvalsh(spread).min() > 0):
            raise InputError("The model's habits are not covariances.")
    if gaps.risk.values.min() < 0 or min(*gaps.trusted_risks, *gaps.committee.scaling[1]) <= 0:
        raise InputError("The model has a negative risk or scale.")

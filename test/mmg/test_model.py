import contextlib
import copy

import numpy as np
import pytest
from mmg_support import muscle

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.learning.model_file import read_model, write_model
from bionic_arm_transfer.mmg.estimator import estimate
from bionic_arm_transfer.mmg.model import MmgModel, Recipe

SIGNALS = muscle(1, 1.0)[0]


def test_a_saved_model_gives_the_same_estimates_and_can_still_learn(model, tmp_path):
    model.save(tmp_path / "me.npz")
    loaded = MmgModel.load(tmp_path / "me.npz")
    assert loaded.identity.startswith("me.npz@")
    assert loaded.system.gram == pytest.approx(model.system.gram)
    for found, expected in zip(estimate(loaded, SIGNALS), estimate(model, SIGNALS), strict=True):
        assert found == pytest.approx(expected, abs=1e-9)


def test_a_damaged_model_is_refused_or_runs(model, tmp_path, monkeypatch, fuzz):
    path, choose = tmp_path / "me.npz", fuzz.chance.choice
    model.save(path)
    description, arrays = read_model(path, "mmg")
    junk = [None, -1, 0, 3, 1e308, float("nan"), "x", [], [[]], ["a", "a"], {}, 10**400]
    for _ in fuzz.rounds(200):
        words, numbers = copy.deepcopy(description), dict(arrays)
        place = choose([words, words["features"], numbers])
        key = choose(list(place))
        if place is numbers:
            old = place[key]
            options = [old.ravel()[:-1], old * np.nan, old[None], old * 0, np.array(1.0), old.T]
        place[key] = choose(options if place is numbers else junk)
        if choose([False, False, True]):
            del place[key]
        monkeypatch.setattr(
            "bionic_arm_transfer.mmg.model.read_model", lambda *_, found=(words, numbers): found
        )
        with contextlib.suppress(InputError):
            assert len(estimate(MmgModel.load(path), SIGNALS).times)


def test_another_kind_of_model_is_refused(tmp_path):
    write_model(tmp_path / "other.npz", "mocap", {}, {})
    with pytest.raises(InputError, match="kind 'mocap'"):
        MmgModel.load(tmp_path / "other.npz")


def test_a_rate_that_holds_no_mmg_is_refused():
    with pytest.raises(InputError, match="true rate is 1 Hz"):
        Recipe(("a",), 1.0)

import numpy as np
import pytest

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.files import shipped
from bionic_arm_transfer.learning.model_file import read_model, write_model
from bionic_arm_transfer.mocap.model import KIND, MocapModel
from bionic_arm_transfer.mocap.network import MEMBERS, fit_committee, vote
from bionic_arm_transfer.mocap.training import train
from bionic_arm_transfer.settings.swarm import SwarmSettings
from bionic_arm_transfer.workflows.simulated_trials import simulated_trials

SWARM = SwarmSettings(trees=(6, 6), features=(0.3, 0.3), rows_per_tree=500, jobs=1)


def test_a_trained_model_repeats_and_works_from_its_file(new_rig, tmp_path):
    trials, done = simulated_trials(1)[:2], []
    for name in "ab":
        train(trials, SWARM, done.append).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert done[-1] == pytest.approx(1)

    rig = new_rig()
    rig.model = MocapModel.load(tmp_path / "a")
    assert rig.model.description["trials"] == [trial.name for trial in trials]
    track, truth = rig.act()
    result = rig.angles(rig.without(track, "Elbow", slice(100, 150)))
    assert np.degrees(np.abs(result.angles - truth)).max() < 8


def test_too_little_data_is_refused(rig):
    first, second = simulated_trials(1)[:2]
    with pytest.raises(InputError, match="1 of the 2"):
        train([first, second._replace(track=rig.without(second.track, "Palm1"))], SWARM)


def test_the_committees_kernel_is_scikit_learns_network():
    features = np.random.default_rng(0).normal(size=(2400, 5))
    targets = np.abs(features[:, :2])
    folds = np.arange(len(features)) % MEMBERS
    committee, answers = fit_committee(features, targets, np.ones(len(features)), folds, seed=0)
    assert np.std(answers - targets) < 0.5 * np.std(targets)
    for layer in committee[1:]:
        layer[1:] = layer[0]
    ours = np.empty(2)
    for row in np.flatnonzero(folds == 0)[:20]:
        vote(committee, features[row], ours)
        np.testing.assert_allclose(ours, answers[row], atol=1e-4)


def test_the_shipped_model_is_small():
    assert shipped("models", "mocap.npz").stat().st_size <= 5_000_000


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("habits.change_spread", np.negative),
        ("habits.pose", lambda array: array * np.nan),
        ("committee.first", lambda array: array[:, 1:]),
        ("committee.scaling", np.zeros_like),
        ("trusted_risks", lambda array: array[:5]),
        ("risk.values", lambda array: array - 2),
        ("error.feature", lambda array: array + np.int16(500)),
    ],
)
def test_a_broken_model_is_refused(tmp_path, name, spoil):
    MocapModel.blank().save(tmp_path / "model.npz")
    description, arrays = read_model(tmp_path / "model.npz", KIND)
    write_model(tmp_path / "model.npz", KIND, description, arrays | {name: spoil(arrays[name])})
    with pytest.raises(InputError, match=r"model\.npz: The model"):
        MocapModel.load(tmp_path / "model.npz")

import pytest
from trial_support import QUICK, set_options, write_person

from bionic_arm_transfer.files import shipped
from bionic_arm_transfer.mocap.model import MocapModel
from bionic_arm_transfer.settings.config import Config, overridden
from bionic_arm_transfer.workflows.train_mocap import train_mocap


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    for seed in range(2):
        write_person(folder / f"p{seed}", seed)
    return folder


def test_the_command_and_the_library_train_the_same_usable_model(command, people, tmp_path):
    result = command("train", "mocap", people, "-o", tmp_path / "a.npz", *set_options(QUICK))
    model = MocapModel.load(tmp_path / "a.npz")
    assert f"{model.scores['validation_r2']:.3f}" in result.stdout
    assert model.description["trials"] == ["p0/take_cup.trc", "p1/take_cup.trc"]

    steps = []
    train_mocap([people], tmp_path / "b.npz", overridden(Config(), QUICK), steps.append)
    assert (tmp_path / "b.npz").read_bytes() == (tmp_path / "a.npz").read_bytes()
    assert steps == sorted(steps) and steps[-1] == pytest.approx(1)


def test_a_shipped_model_is_never_overwritten(command, people):
    # With one trial, training would fail before it saves even if the guard did not hold.
    result = command(
        "train", "mocap", people / "p0", "-o", shipped("models", "mocap.npz"), status=2
    )
    assert "shipped model" in result.stderr


def test_simulated_people_can_be_added(people, tmp_path):
    train_mocap([people / "p0"], tmp_path / "a.npz", overridden(Config(), QUICK), simulated=1)
    assert len(MocapModel.load(tmp_path / "a.npz").description["trials"]) > 5


def test_one_trial_is_too_few(command, people, tmp_path):
    result = command("train", "mocap", people / "p0", "-o", tmp_path / "a.npz", status=2)
    assert "at least two trials" in result.stderr
    assert not list(tmp_path.iterdir())

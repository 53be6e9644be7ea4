import numpy as np
import pytest
from mmg_support import arm_entries, muscle, part
from sklearn.metrics import r2_score

from benchmarks.captures import write_bag
from bionic_arm_transfer.cli.main import main
from bionic_arm_transfer.mmg.estimator import DEMO_MODEL
from bionic_arm_transfer.mmg.model import MmgModel
from bionic_arm_transfer.recordings.table import read_table, write_table

QUICK = ["--set", "mmg_training.population=4", "--set", "mmg_training.iterations=2"]
SIGNALS, LABELS = muscle(0)


def write(path, *parts):
    names = [name for one in parts for name in one.channels]
    write_table(
        path, ["time", *names], np.column_stack([parts[0].times, *(p.values for p in parts)])
    )
    return path


def run(*words):
    return main(list(map(str, words)))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trials")
    for seed in (0, 1):
        write(folder / f"{seed}.csv", *muscle(seed))
    assert run("train", "mmg", folder, "-o", folder / "me.npz", *QUICK) == 0
    return folder / "me.npz"


def test_a_named_column_is_learned_and_estimated(command, tmp_path):
    def with_force(seed):
        signals, labels = muscle(seed)
        return signals, labels._replace(values=40 * labels.values, channels=("Force",))

    known, new = (write(tmp_path / f"{seed}.csv", *with_force(seed)) for seed in (0, 1))
    trained = command("train", "mmg", known, "--target", "Force", "-o", tmp_path / "m", *QUICK)
    assert "Force" in trained.stdout
    assert MmgModel.load(tmp_path / "m").recipe.channels == ("tilt", "muscle")
    command("mmg", new, "--model", tmp_path / "m", "-o", tmp_path / "out.csv")
    table, truth = read_table(tmp_path / "out.csv"), with_force(1)[1]
    assert table.columns == ("time", "Force")
    assert (
        r2_score(np.interp(table.times(), truth.times, truth.values[:, 0]), table.values[:, 1])
        > 0.95
    )


def test_lost_rows_are_empty_and_have_no_quality(model, tmp_path):
    values = SIGNALS.values.copy()
    values[1000:2000, 1] = 0.5
    trials = [
        write(tmp_path / "a.csv", SIGNALS._replace(values=values)),
        write(tmp_path / "b.csv", SIGNALS),
    ]
    assert run("mmg", *trials, "--model", model, "-o", tmp_path / "out", "--quality") == 0
    times, angles, quality = read_table(tmp_path / "out" / "a.csv").values.T
    assert np.array_equal(np.isnan(angles), (times > 5.151) & (times < 10))
    assert not quality[np.isnan(angles)].any()
    assert np.isfinite(read_table(tmp_path / "out" / "b.csv").values).all()


def test_a_label_file_gives_only_its_trusted_rows(tmp_path):
    good = (LABELS.times < 15)[:, None]
    angles = LABELS._replace(
        values=np.hstack([LABELS.values * good, good]), channels=("Elbow_Flexion", "quality")
    )
    labels = write(tmp_path / "angles.csv", part(angles, slice(None, None, 2)))
    signals = write(tmp_path / "signals.csv", SIGNALS)
    assert run("train", "mmg", signals, "--label-file", labels, "-o", tmp_path / "m", *QUICK) == 0
    found = MmgModel.load(tmp_path / "m")
    assert found.targets == ("elbow_flexion",)
    assert found.validation_r2 > 0.9


def test_a_quick_update_reports_its_gain(model, tmp_path, capsys):
    moved = write(tmp_path / "moved.csv", *muscle(3, 12.0, offset=4.0))
    assert run("train", "mmg", moved, "--update", model, "-o", tmp_path / "new.npz") == 0
    scores = MmgModel.load(tmp_path / "new.npz").scores
    assert scores["r2_before_update"] < 0.5 < 0.9 < scores["validation_r2"]
    assert "Before the update" in capsys.readouterr().out


def test_modes_are_written_and_drawn(tmp_path, capsys):
    trial = write(tmp_path / "trial.csv", part(SIGNALS, slice(600)))
    assert run("mmg", trial, "--modes", "muscle", "-o", tmp_path / "modes.csv") == 0
    modes = read_table(tmp_path / "modes.csv").values[:, 1:]
    assert modes.sum(axis=1) == pytest.approx(SIGNALS.values[:600, 1], abs=1e-7)
    assert (tmp_path / "modes.png").read_bytes().startswith(b"\x89PNG")
    assert "band-pass" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("signals", "words"),
    [
        (SIGNALS._replace(channels=("tilt", "other")), "channels differ from the model's: muscle"),
        (SIGNALS._replace(times=SIGNALS.times / 2), "rate is 400 Hz, but the model's is 200 Hz"),
        (SIGNALS._replace(channels=("Emg_1", "Emg_2")), "EMG only"),
        (SIGNALS._replace(values=SIGNALS.values * [1, 0]), "constant signal from muscle"),
    ],
)
def test_a_recording_that_does_not_suit_the_model_is_refused(
    model, tmp_path, capsys, signals, words
):
    trial = write(tmp_path / "trial.csv", signals)
    assert run("mmg", trial, "--model", model, "-o", tmp_path / "out.csv") == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "out.csv").exists()


def test_the_demo_model_is_refused_for_a_real_recording(tmp_path, capsys):
    trial = write(tmp_path / "trial.csv", SIGNALS)
    assert run("mmg", trial, "--model", DEMO_MODEL, "-o", tmp_path / "out.csv") == 2
    assert "refused for real sensors" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "Name the label's column with --target"),
        (["--target", "force"], "no column 'force'"),
        (["--label-file", "late.csv"], "do not overlap the signal"),
        (["--label-file", "late.csv", "late.csv"], "1 recordings and 2 label files"),
    ],
)
def test_missing_labels_are_named(tmp_path, monkeypatch, capsys, options, words):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "late.csv", LABELS._replace(times=LABELS.times + 100))
    assert run("train", "mmg", write(tmp_path / "trial.csv", SIGNALS), *options, "-o", "m") == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "m").exists()


ARMS = {"left": muscle(0, 12.0), "right": muscle(2, 12.0), "spare": muscle(4, 12.0)}


@pytest.fixture(scope="module")
def arms(tmp_path_factory):
    """A bag in which each arm has labels of another source, or none."""
    entries = arm_entries("/left", *ARMS["left"], "imu") + arm_entries("/spare", *ARMS["spare"])
    entries += arm_entries("/right", *ARMS["right"], "mocap")
    return write_bag(tmp_path_factory.mktemp("arms") / "bag", entries)


@pytest.mark.parametrize(
    ("arm", "choice"),
    [
        ("left", ["--topic", "left"]),
        ("right", ["--topic", "/right/mmg/acceleration"]),
        ("right", ["--set", "recording.topic=/right"]),
    ],
)
def test_a_topic_chooses_an_arms_signals_and_its_labels(arms, tmp_path, arm, choice):
    (signals, truth), model, out = ARMS[arm], tmp_path / "m", tmp_path / "out.csv"
    assert run("train", "mmg", arms, *choice, "-o", model, *QUICK) == 0
    assert run("mmg", arms, *choice, "--model", model, "-o", out) == 0
    times, elbow = read_table(out).values.T
    assert r2_score(np.interp(times, truth.times, truth.values[:, 0]), elbow) > 0.9
    assert run("mmg", arms, *choice, "--modes", "muscle", "-o", out) == 0
    assert read_table(out).values[:, 1:].sum(axis=1) == pytest.approx(
        signals.values[:, 1], abs=1e-6
    )


def test_no_arm_is_guessed_and_none_gets_anothers_labels(command, arms, model, tmp_path):
    for words in (["train", "mmg", arms], ["mmg", arms, "--model", model]):
        assert "Choose with --topic" in command(*words, "-o", tmp_path / "out", status=2).stderr
    refusal = command("train", "mmg", arms, "--topic", "spare", "-o", tmp_path / "m", status=2)
    assert "no labels: nothing on /spare/mocap/joint_angles" in refusal.stderr


def test_real_mmg_explains_force_at_efforts_that_were_not_trained(data, tmp_path):
    def efforts(*levels):
        return [data / "mmg_force" / "s3" / f"effort_{level}.csv" for level in levels]

    known, new = efforts(10, 30, 50, 70, 90), efforts(20, 40, 60, 80)
    assert run("train", "mmg", *known, "--target", "force", "-o", tmp_path / "m") == 0
    assert run("mmg", *new, "--model", tmp_path / "m", "-o", tmp_path) == 0
    forces, estimates = [], []
    for path in new:
        truth, found = read_table(path).values, read_table(tmp_path / path.name).values
        forces.extend(np.interp(found[:, 0], truth[:, 0], truth[:, 2]))
        estimates.extend(found[:, 1])
    assert r2_score(forces, estimates) > 0.9

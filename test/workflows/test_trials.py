import numpy as np
import pytest
from trial_support import write_person

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.settings.config import Config
from bionic_arm_transfer.workflows.trials import read_trials


def read(*paths, calibration=None):
    notes = []
    return list(read_trials(paths, Config(), calibration, notes.append)), "\n".join(notes)


def test_each_folder_is_calibrated_by_its_own_static_recording(tmp_path):
    people = [
        write_person(tmp_path / "a", 1, ["take_cup", "move_cup"]),
        write_person(tmp_path / "b", 2, static="B Cal 01.trc"),
    ]
    trials, _ = read(tmp_path, tmp_path / "b" / ".." / "b" / "take_cup.trc")
    assert [trial.path.name for trial in trials] == ["move_cup.trc", *["take_cup.trc"] * 2]
    for trial, person in zip(trials, [people[0], *people], strict=True):
        assert trial.calibration.heading == pytest.approx(person.heading, abs=0.01)
        assert not trial.calibration.assumptions


def test_a_saved_or_given_calibration_is_used_and_else_the_motion(tmp_path):
    write_person(tmp_path / "a", 1, static=None)
    other = write_person(tmp_path / "b", 2)
    (trial,), notes = read(tmp_path / "a")
    assert "from the motion" in notes
    (trial,), _ = read(tmp_path / "a", calibration=tmp_path / "b" / "static.trc")
    assert trial.calibration.forearm == pytest.approx(other.forearm, abs=1e-3)
    trial.calibration.save(tmp_path / "a" / "calibration.json")
    np.testing.assert_allclose(read(tmp_path / "a")[0][0].calibration.palm, trial.calibration.palm)


def test_other_files_are_passed_over_in_a_folder_and_refused_by_name(tmp_path):
    write_person(tmp_path, 1)
    table = tmp_path / "angles_deg.csv"
    table.write_text("frame,elbow_flexion\n1,20\n2,21\n")
    trials, notes = read(tmp_path)
    assert len(trials) == 1 and f"Passed over: {table}" in notes
    with pytest.raises(InputError, match="angles_deg"):
        read(tmp_path, table)
    (tmp_path / "take_cup.trc").unlink()
    with pytest.raises(InputError, match="None of the files"):
        read(tmp_path)


def test_calibrations_that_are_ambiguous_or_alone_are_refused(tmp_path):
    write_person(tmp_path, 1)
    with pytest.raises(InputError, match="not a static or calibration"):
        read(tmp_path / "static.trc")
    write_person(tmp_path, 1, static="static2.trc")
    with pytest.raises(InputError, match=r"several calibrations \(static.trc, static2.trc\)"):
        read(tmp_path)

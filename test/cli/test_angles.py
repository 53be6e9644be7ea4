import os
import pty
import shutil
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

from benchmarks.captures import marker_clouds, write_bag
from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.workflows.angles import MocapJob


def read(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def angles_in(path):
    return np.column_stack([read(path)[joint] for joint in JOINTS])


@pytest.mark.parametrize("options", [[], ["--smooth"], ["--method", "geometric"]])
def test_the_csv_holds_the_persons_angles(command, trial, tmp_path, options):
    command("angles", trial.motion, "--calibration", trial.pose, "-o", tmp_path / "a.csv", *options)
    assert read(tmp_path / "a.csv").dtype.names == ("time", *JOINTS, "quality")
    error = np.degrees(angles_in(tmp_path / "a.csv") - trial.angles)
    assert np.sqrt(np.mean(error**2)) < 1.0


def test_several_recordings_go_to_a_folder_and_assumptions_are_said(command, trial, tmp_path):
    result = command("angles", trial.motion, trial.pose, "-o", tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"motion.csv", "static.csv"}
    assert "worked out from the motion" in result.stderr


def test_a_topic_chooses_one_of_two_arms_in_a_bag(command, trial, tmp_path):
    moving, still = map(MocapJob().markers, (trial.motion, trial.pose))
    entries = [
        *marker_clouds(still, "/a/mocap/markers"),
        *marker_clouds(moving, "/b/mocap/markers"),
    ]
    bag, out = write_bag(tmp_path / "bag", entries), tmp_path / "a.csv"
    words = ["angles", bag, "--calibration", trial.pose, "-o", out]
    assert "Choose with --topic" in command(*words, status=2).stderr
    command(*words, "--topic", "b")
    assert np.degrees(np.sqrt(np.mean((angles_in(out) - trial.angles) ** 2))) < 1.0
    command(*words, "--topic", "/a/mocap/markers")
    assert len(read(out)) == len(still.times)


def test_a_terminal_shows_the_progress(trial, tmp_path):
    screen, terminal = pty.openpty()
    line = [sys.executable, "-m", "bionic_arm_transfer", "angles", trial.motion, "-o", tmp_path]
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=terminal, env=environment) as child:
        os.close(terminal)
        shown = b""
        # Reading fails once the child has closed its end.
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as reader:
            while piece := reader.read(4096):
                shown += piece
        printed = child.communicate(timeout=240)[0]
    assert child.returncode == 0
    assert any(b"motion.trc" in row and b"100%" in row for row in shown.split(b"\r"))
    assert b"frames" in printed and b"\x1b" not in printed


def test_an_output_never_replaces_a_recording_or_another_output(command, trial, tmp_path):
    twin = shutil.copy(trial.motion, tmp_path)
    assert "would overwrite" in command("angles", twin, "-o", twin, status=2).stderr
    assert "would both" in command("angles", twin, trial.motion, "-o", tmp_path, status=2).stderr
    assert (tmp_path / "motion.trc").read_bytes() == trial.motion.read_bytes()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--unit", "m"], "unit"),
        (["--marker", "Elbow=Knee"], "Shoulder"),
        (["--model", __file__], "model"),
        (["--calibration", "absent.trc"], "absent.trc"),
    ],
)
def test_wrong_input_gets_one_message_and_no_file(command, trial, tmp_path, options, cause):
    result = command("angles", trial.motion, "-o", tmp_path / "a.csv", *options, status=2)
    assert cause in result.stderr.splitlines()[-1]
    assert result.stderr.count("bionic-arm:") == 1
    assert not list(tmp_path.iterdir())

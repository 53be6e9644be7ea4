"""What a release stored still opens, and means the same. Never write these samples anew.

They were made from simulated data; each CSV is what that release computed from the others.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

from bionic_arm_transfer.body_fit import BodyFit
from bionic_arm_transfer.cli.main import main
from bionic_arm_transfer.mocap.calibration import Calibration
from bionic_arm_transfer.recordings.markers import stored_calibration
from bionic_arm_transfer.settings.config import load_config


@pytest.fixture
def version_1(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "version_1", tmp_path / "copy"))


def test_settings_calibration_and_body_fit(version_1):
    config = load_config(Path("settings.yaml"))
    assert (config.mocap_source.markers["Elbow"], config.bridge.speed) == ("Arm_Marker3", 0.25)
    assert config.bridge.collision.boxes["shelf"].size == (0.2, 1, 0.1)
    calibration = Calibration.load(Path("calibration.json"))
    assert Calibration.from_json(stored_calibration(Path("bag"))).to_json() == calibration.to_json()
    assert BodyFit.load(Path("bodies.json")).forearm.tolist() == [[0, 0, 0.12], [0, 0, -0.13]]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("angles bag --model mocap.npz", "fused.csv"),
        ("angles bag --model mocap.npz --method forest", "forest.csv"),
        ("mmg signals.csv --model mmg.npz", "mmg.csv"),
    ],
)
def test_bag_and_models_give_the_angles_that_they_gave(version_1, line, expected):
    assert main([*line.split(), "-o", "now.csv"]) == 0
    now, then = (
        np.genfromtxt(name, delimiter=",", skip_header=1) for name in ("now.csv", expected)
    )
    assert np.isfinite(then).mean() > 0.5
    np.testing.assert_allclose(now, then, atol=0.02)

import numpy as np

from bionic_arm_transfer.mocap.calibration import calibrate
from bionic_arm_transfer.recordings.markers import read_markers
from bionic_arm_transfer.settings.recording import RecordingSettings


def test_every_real_person_calibrates_and_combs_without_a_jump(rig, data):
    folders = sorted((data / "arm_motion").glob("s*"))
    assert len(folders) == 12
    for folder in folders:
        pose, trial = (
            read_markers(folder / name, RecordingSettings(), "right")
            for name in ("static.trc", "comb_2.trc")
        )
        result = rig.angles(trial, calibrate(pose, "right"))
        assert result.trusted.all()
        assert np.degrees(np.abs(np.diff(result.angles, axis=0))).max() < 15

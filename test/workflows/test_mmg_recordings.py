import numpy as np
import pytest
from mmg_support import QUICK, muscle

from benchmarks.captures import cloud, entry, write_bag
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.recordings import cdr
from bionic_arm_transfer.settings.config import Config
from bionic_arm_transfer.workflows.mmg_recordings import read_labelled
from bionic_arm_transfer.workflows.train_mmg import train_mmg

SIGNALS, LABELS = muscle(0, 12.0)
JOINTS = {"imu": ["elbow_flexion"], "mocap": ["elbow_flexion", "wrist_flexion"]}


def bag(path, *sources):
    rows = np.column_stack([SIGNALS.times, SIGNALS.values])
    entries = [
        cloud(
            "/mmg/acceleration",
            part[-1, 0],
            ["time", *SIGNALS.channels],
            part - (part[-1, 0], 0, 0),
        )
        for part in np.split(rows, 120)
    ]
    for source in sources:
        topic, names = f"/recorded/{source}/joint_angles", JOINTS[source]
        for time, (elbow,) in zip(LABELS.times[::8], LABELS.values[::8], strict=True):
            position = np.array([elbow, 0.1][: len(names)])
            fields = {"position": position, "velocity": np.empty(0), "effort": np.empty(0)}
            entries.append(entry(topic, cdr.JOINT_STATE, time, name=names, **fields))
    return write_bag(path, entries)


@pytest.mark.parametrize("source", ["imu", "mocap"])
def test_a_bag_is_labelled_by_the_angles_recorded_alongside(tmp_path, source):
    done = []
    scores = train_mmg(
        [bag(tmp_path / "bag", source)], tmp_path / "m", Config(mmg_training=QUICK), done.append
    )
    assert list(scores["validation_r2_by_target"]) == ["elbow_flexion"]
    assert scores["validation_r2"] > 0.9
    assert done == sorted(done) and done[-1] == 1


def test_mocap_is_preferred_unless_the_imu_is_asked_for(tmp_path):
    path = bag(tmp_path / "bag", "imu", "mocap")
    for wish, source in (("auto", "mocap"), ("imu", "imu")):
        assert list(read_labelled(path, None, (), wish)[1].channels) == JOINTS[source]
    with pytest.raises(InputError, match="imu/joint_angles has no 'wrist_flexion'"):
        read_labelled(path, None, ["wrist_flexion"], "imu")


def test_a_bag_without_angles_is_refused(tmp_path):
    with pytest.raises(InputError, match="has no labels"):
        read_labelled(bag(tmp_path / "bag"), None, (), "auto")

import pytest
from mmg_support import JOINTS, QUICK, bag

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.settings.config import Config
from bionic_arm_transfer.workflows.mmg_recordings import read_labelled
from bionic_arm_transfer.workflows.train_mmg import train_mmg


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

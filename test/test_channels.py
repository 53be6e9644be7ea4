import pytest

from bionic_arm_transfer.channels import GRAVITY, cometa_name, select_signals
from bionic_arm_transfer.errors import InputError

COMETA = [name for n in (1, 2, 10) for name in (f"Emg_{n}", *(f"Acc_{n} :{a}" for a in "XYZ"))]


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("Acc_1 :X", "acc_1_x"),
        ("Acc_1 :X(g):", "acc_1_x"),
        ("ACC_1:x (G)", "acc_1_x"),
        ("R.Biceps Br. :Z(g):", "r_biceps_br_z"),
        ("Chest_ImuGyro :X(D/s):", None),
        ("R.Biceps Br.(uV):", None),
        ("acc_x", None),
    ],
)
def test_cometa_labels_have_one_name_in_every_format(label, name):
    assert cometa_name(label) == name


def test_cometa_accelerometers_are_chosen_by_sensor_or_channel():
    selection = select_signals(COMETA, ["Acc_2 :Z", "ACC_1"])
    assert selection.names == ("acc_2_z", "acc_1_x", "acc_1_y", "acc_1_z")
    assert selection.columns == [7, 1, 2, 3]
    assert selection.scale == GRAVITY


def test_other_columns_are_all_signals_in_their_own_unit():
    assert select_signals(["MMG (uV)", "emg"]) == ([0, 1], ("mmg (uv)", "emg"), 1.0)


@pytest.mark.parametrize(
    ("labels", "wanted", "words"),
    [
        (["Emg_1", "R.Biceps Br.(uV):"], [], "EMG only"),
        ([], [], "no signal"),
        (["a", "A"], [], "Two channels are called 'a'"),
        (COMETA, ["acc_3"], "no channel 'acc_3'.*acc_10_z"),
    ],
)
def test_unusable_channels_are_refused(labels, wanted, words):
    with pytest.raises(InputError, match=words):
        select_signals(labels, wanted)

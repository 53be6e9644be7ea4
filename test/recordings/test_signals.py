from contextlib import suppress

import numpy as np
import pytest
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from bionic_arm_transfer.channels import GRAVITY
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.recordings.signals import read_signal_file

SAMPLES = np.random.default_rng(0).normal(size=(60, 6)).round(4)
NAMES = tuple(f"acc_{sensor}_{axis}" for sensor in (1, 3) for axis in "xyz")
LABELS = [name for n in (1, 2, 3) for name in (f"Emg_{n}", *(f"Acc_{n} :{a}" for a in "XYZ"))]


def cometa_rows():
    """Sensors 1 and 3 held for 14 rows, sensor 2 unused, and 100 zero rows at the end."""
    count = 14 * len(SAMPLES)
    rows = np.zeros((count + 100, len(LABELS)))
    rows[:count, [1, 2, 3, 9, 10, 11]] = np.repeat(SAMPLES, 14, axis=0)
    rows[:count, [0, 8]] = np.random.default_rng(1).normal(0, 50, (count, 2))
    return rows


def write_text(path, header, rows, separator=",", rate=2000):
    table = np.column_stack([np.arange(len(rows)) / rate, rows])
    np.savetxt(path, table, "%.5f", separator, header=header, comments="")
    return path


def write_csv(folder, columns=slice(None)):
    return write_text(
        folder / "a.csv", ",".join(["Time", *LABELS[columns]]), cometa_rows()[:, columns]
    )


def write_export(folder, columns=slice(None)):
    names = [f"{name}(g):" if "Acc" in name else f"R.Muscle {name[-1]}(uV):" for name in LABELS]
    header = "trial 1.c3d\n\n\n\n" + "\t".join(["Time(s):", *names[columns]])
    return write_text(folder / "a.txt", header, cometa_rows()[:, columns], "\t")


def write_c3d(folder, columns=slice(None), labels=LABELS):
    file = pytest.importorskip("ezc3d").c3d()
    rows = cometa_rows()[:, columns]
    file["parameters"]["POINT"]["RATE"]["value"] = [100]
    file["parameters"]["ANALOG"]["RATE"]["value"] = [2000]
    file["parameters"]["ANALOG"]["LABELS"]["value"] = labels[columns]
    file["data"]["points"] = np.zeros((4, 0, len(rows) // 20))
    file["data"]["analogs"] = rows.T[None]
    file.write(str(folder / "a.c3d"))
    return folder / "a.c3d"


each_format = pytest.mark.parametrize("write", [write_csv, write_export, write_c3d])


@each_format
def test_cometa_files_give_just_what_was_measured(tmp_path, write):
    recording = read_signal_file(write(tmp_path))
    assert recording.signals.channels == NAMES
    assert recording.rate == pytest.approx(2000 / 14)
    np.testing.assert_allclose(recording.signals.values, GRAVITY * SAMPLES, atol=1e-5)
    np.testing.assert_allclose(recording.signals.times, 0.007 * np.arange(60), atol=1e-9)
    assert recording.labels is None
    assert not recording.simulated


@each_format
def test_a_file_with_emg_only_is_refused(tmp_path, write):
    with pytest.raises(InputError, match=r"a\.\w+: There is EMG only"):
        read_signal_file(write(tmp_path, slice(None, None, 4)))


@each_format
def test_accelerometers_that_were_off_are_refused(tmp_path, write):
    with pytest.raises(InputError, match="every accelerometer or signal column is zero"):
        read_signal_file(write(tmp_path, slice(4, 9)))


@each_format
def test_a_dead_sensor_is_kept_when_it_is_asked_for(tmp_path, write):
    signals = read_signal_file(write(tmp_path), channels=["acc_2", "acc_1_x"]).signals
    assert signals.channels == ("acc_2_x", "acc_2_y", "acc_2_z", "acc_1_x")
    np.testing.assert_allclose(
        signals.values, GRAVITY * np.outer(SAMPLES[:, 0], [0, 0, 0, 1]), atol=1e-5
    )


@each_format
def test_damaged_files_are_read_or_refused(tmp_path, write, fuzz):
    path = write(tmp_path)
    original = path.read_bytes() if path.suffix == ".c3d" else path.read_text("latin-1")
    for damaged in fuzz.mutations(original, 100):
        path.write_bytes(damaged if isinstance(damaged, bytes) else damaged.encode("latin-1"))
        with suppress(InputError):
            recording = read_signal_file(path)
            assert 0 < recording.rate <= 1050
            assert recording.signals.values.shape[1] == len(recording.signals.channels) > 0


def test_the_force_plates_of_a_c3d_file_are_not_mmg(tmp_path):
    with pytest.raises(InputError, match=r"no accelerometer channels.*Fx"):
        read_signal_file(write_c3d(tmp_path, slice(3), ["Fx", "Fy", "Fz"]))


def test_in_a_plain_table_all_but_time_and_targets_is_signal(tmp_path):
    path = write_text(tmp_path / "a.csv", "time,Sim_A,Force (N),b", SAMPLES[:, :3], rate=400.64)
    recording = read_signal_file(path, ["force"])
    assert recording.signals.channels == ("sim_a", "b")
    assert recording.simulated
    assert recording.rate == pytest.approx(400.64, rel=1e-4)
    np.testing.assert_allclose(recording.signals.values, SAMPLES[:, [0, 2]])
    assert recording.labels.channels == ("force",)
    np.testing.assert_allclose(recording.labels.values, SAMPLES[:, [1]])
    with pytest.raises(InputError, match="no column 'torque'"):
        read_signal_file(path, ["torque"])


def test_empty_rows_are_a_gap_and_do_not_change_the_rate(tmp_path):
    rows = SAMPLES[:, :2].copy()
    rows[20:40, 0] = np.nan
    recording = read_signal_file(write_text(tmp_path / "a.csv", "t,a,b", rows, rate=500), ["b"])
    assert (len(recording.signals.times), len(recording.labels.times)) == (40, 60)
    assert recording.rate == pytest.approx(500)


def test_an_empty_target_is_refused(tmp_path):
    path = write_text(tmp_path / "a.csv", "t,a,b", SAMPLES[:, :2] * [1, np.nan])
    with pytest.raises(InputError, match="'b' has no values"):
        read_signal_file(path, ["b"])


def test_the_closing_zero_rows_may_have_no_time(tmp_path):
    path = write_csv(tmp_path)
    with path.open("a") as file:
        file.write((",".join("0" * 13) + "\n") * 5)
    assert len(read_signal_file(path).signals.times) == len(SAMPLES)


def test_milliseconds_are_not_taken_for_seconds(tmp_path):
    with pytest.raises(InputError, match="not in seconds"):
        read_signal_file(write_text(tmp_path / "a.csv", "time,a", SAMPLES[:, :1], rate=0.5))
    path = write_text(tmp_path / "a.csv", "time (ms),a", SAMPLES[:, :1], rate=0.5)
    assert read_signal_file(path).rate == pytest.approx(500)


def test_a_bag_gives_back_what_was_published(tmp_path):
    store = get_typestore(Stores.ROS2_JAZZY)
    cloud, field = (store.types[f"sensor_msgs/msg/Point{end}"] for end in ("Cloud2", "Field"))
    fields = [field(name, 8 * at, 8, 1) for at, name in enumerate(("time", *NAMES))]
    with Writer(tmp_path / "bag", version=8) as bag:
        topic = bag.add_connection("/mmg/acceleration", cloud.__msgtype__, typestore=store)
        for at, block in enumerate(np.split(SAMPLES, 6)):
            stamp = store.types["builtin_interfaces/msg/Time"](100, at * 10**7)
            header = store.types["std_msgs/msg/Header"](stamp, "")
            data = np.column_stack([np.arange(-9, 1) / 1000, block]).view(np.uint8).ravel()
            message = cloud(header, 1, 10, fields, False, 56, 560, data, False)
            bag.write(topic, at, store.serialize_cdr(message, cloud.__msgtype__))
    recording = read_signal_file(tmp_path / "bag")
    assert recording.signals.channels == NAMES
    assert recording.rate == pytest.approx(1000)
    np.testing.assert_array_equal(recording.signals.values, SAMPLES)


def test_real_mmg_keeps_every_row(data):
    for path in sorted((data / "mmg_force").glob("*/*.csv")):
        recording = read_signal_file(path, ["force"])
        assert recording.rate == pytest.approx(400.64, abs=0.01)
        assert len(recording.signals.times) == len(path.read_text().splitlines()) - 1

import io
import json
import zipfile

import numpy as np
import pytest

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.files import shipped
from bionic_arm_transfer.learning import model_file
from bionic_arm_transfer.learning.model_file import check_output, identity, read_model, write_model

ARRAYS = {
    "weights": np.arange(12.0).reshape(3, 4).T,
    "mask": np.array([True, False]),
    "scale": np.array(2.5, np.float32),
    "none": np.empty((0, 3), np.int16),
}
HEADER = json.dumps({"version": 1, "kind": "toy", "description": {}})


@pytest.fixture
def path(tmp_path):
    write_model(tmp_path / "model", "toy", {"who": "Zoë"}, ARRAYS)
    return tmp_path / "model"


def pack(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def test_a_model_comes_back_as_written_and_numpy_reads_it_too(path):
    description, arrays = read_model(path, "toy")
    assert description == {"who": "Zoë"}
    assert arrays.keys() == ARRAYS.keys()
    with np.load(path) as plain:
        for name, array in arrays.items():
            np.testing.assert_array_equal(array, ARRAYS[name])
            np.testing.assert_array_equal(plain[name], ARRAYS[name])
            assert (array.dtype, array.shape) == (ARRAYS[name].dtype, ARRAYS[name].shape)
            assert array.flags.writeable and array.flags.c_contiguous


def test_the_bytes_depend_on_the_content_alone(path, monkeypatch):
    before, name = path.read_bytes(), identity(path)
    monkeypatch.setattr("time.time", lambda: 2e9)
    write_model(path, "toy", {"who": "Zoë"}, dict(reversed(ARRAYS.items())))
    assert path.read_bytes() == before
    write_model(path, "toy", {"who": "Zoe"}, ARRAYS)
    assert identity(path) != name


def test_another_kind_or_a_newer_version_is_refused(path):
    with pytest.raises(InputError, match="kind 'toy', not 'mocap'"):
        read_model(path, "mocap")
    pack(path, {"model.json": HEADER.replace("1", "2")})
    with pytest.raises(InputError, match="format version 2"):
        read_model(path, "toy")


def test_pickled_objects_are_refused(path):
    stream = io.BytesIO()
    np.save(stream, np.array([{}], dtype=object))
    pack(path, {"model.json": HEADER, "a.npy": stream.getvalue()})
    with pytest.raises(InputError, match="not a plain array"):
        read_model(path, "toy")


def test_a_claimed_size_is_not_believed(path):
    stream = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(stream, header)
    pack(path, {"model.json": HEADER, "a.npy": stream.getvalue()})
    with pytest.raises(InputError, match="size that it states"):
        read_model(path, "toy")


def test_a_file_that_unpacks_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_BYTES", 100_000)
    write_model(path, "toy", {}, {"a": np.zeros(20_000)})
    with pytest.raises(InputError, match="unpacks to more than"):
        read_model(path, "toy")


def test_mutated_files_are_read_or_refused(path, fuzz):
    packed = path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    refused = 0
    for turn in fuzz.rounds(400):
        if turn % 2:
            path.write_bytes(fuzz.mutate(packed))
        else:
            # Packed again, so that the damage gets past the archive's checksums.
            name = fuzz.chance.choice(list(members))
            pack(path, members | {name: fuzz.mutate(members[name])})
        try:
            read_model(path, "toy")
        except InputError:
            refused += 1
    assert refused > 200


def test_only_the_users_own_models_may_be_replaced(path, tmp_path):
    check_output(path)
    check_output(tmp_path / "new" / "folder" / "model.npz")
    (tmp_path / "trial.trc").write_text("PathFileType")
    for wrong in (tmp_path / "trial.trc", tmp_path, tmp_path / "trial.trc" / "model.npz"):
        with pytest.raises(InputError):
            check_output(wrong)


def test_a_shipped_model_is_protected_under_any_name(tmp_path):
    (tmp_path / "link.npz").symlink_to(shipped("models", "mocap.npz"))
    for name in (shipped("models", "mocap.npz"), tmp_path / "link.npz"):
        with pytest.raises(InputError, match="shipped model"):
            check_output(name)

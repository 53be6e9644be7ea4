import contextlib

import ezc3d
import numpy as np
import pytest

from benchmarks.captures import moving_arm, write_c3d
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.names import ELBOW, ROLES, WRIST
from bionic_arm_transfer.recordings.c3d import C3d
from bionic_arm_transfer.recordings.markers import read_markers
from bionic_arm_transfer.settings.recording import RecordingSettings

POINTS = moving_arm(30).points
POINTS[5:9, ELBOW] = np.nan


@pytest.fixture
def path(tmp_path):
    return tmp_path / "trial.c3d"


def write_with_ezc3d(path, points=None, analogs=None, unit="mm"):
    file = ezc3d.c3d()
    file["parameters"]["POINT"]["RATE"]["value"] = [100]
    if points is not None:
        file["parameters"]["POINT"]["LABELS"]["value"] = ROLES[: points.shape[1]]
        file["parameters"]["POINT"]["UNITS"]["value"] = [unit]
        file["data"]["points"] = points.T.astype(float)
    if analogs is not None:
        file["parameters"]["ANALOG"]["RATE"]["value"] = [1000]
        file["parameters"]["ANALOG"]["LABELS"]["value"] = ["a", "b"]
        file["data"]["analogs"] = analogs.T[None]
        if points is None:
            file["data"]["points"] = np.zeros((4, 0, len(analogs) // 10))
    file.write(str(path))


@pytest.mark.parametrize(("unit", "size"), [("mm", 1000), ("cm", 100), ("m", 1), ("", 1000)])
def test_a_file_of_markers_only_is_read_in_its_own_unit(path, unit, size):
    write_with_ezc3d(path, POINTS * size, unit=unit)
    track = read_markers(path, RecordingSettings())
    np.testing.assert_allclose(track.times, np.arange(30) / 100)
    np.testing.assert_allclose(track.points, POINTS, atol=1e-6)
    assert C3d(path).analogs().values.size == 0


def test_negative_residuals_and_all_zero_points_are_gaps(path):
    points, expected = POINTS * 1000, POINTS.copy()
    points[20, WRIST], expected[20, WRIST] = 0, np.nan
    write_c3d(path, ROLES, points)
    np.testing.assert_allclose(read_markers(path, RecordingSettings()).points, expected, atol=1e-6)


@pytest.mark.parametrize("points", [None, POINTS])
def test_analog_channels_are_read_with_or_without_markers(path, points):
    analogs = np.random.default_rng(0).normal(size=(300, 2))
    write_with_ezc3d(path, points, analogs)
    signals = C3d(path).analogs([1])
    assert signals.channels == ("b",)
    np.testing.assert_allclose(signals.times, np.arange(300) / 1000)
    np.testing.assert_allclose(signals.values[:, 0], analogs[:, 1], rtol=1e-6)
    if points is None:
        with pytest.raises(InputError, match="The markers are: none"):
            read_markers(path, RecordingSettings())


@pytest.mark.parametrize("processor", ["intel", "dec", "mips"])
@pytest.mark.parametrize("scale", [-1.0, 0.125])
def test_every_number_format_is_read(path, processor, scale):
    write_c3d(path, ROLES, POINTS * 1000, scale=scale, processor=processor)
    np.testing.assert_allclose(read_markers(path, RecordingSettings()).points, POINTS, atol=7e-5)
    if processor != "mips":  # ezc3d cannot read it.
        theirs = ezc3d.c3d(str(path))["data"]["points"][:3].T
        np.testing.assert_array_equal(C3d(path).points(range(9)).points[10:], theirs[10:])


@pytest.mark.parametrize(
    ("frames", "header"),
    [
        (65_535, {}),
        (65_536, {}),
        (131_073, {}),
        (70_000, {"last_frame": 70_000 % 65_536}),
        (70_000, {"parameters": {"POINT:LONG_FRAMES": 70_000.0}}),
        (
            70_000,
            {
                "last_frame": 9,
                "parameters": {
                    "TRIAL:ACTUAL_START_FIELD": (1, 0),
                    "TRIAL:ACTUAL_END_FIELD": (70_000 % 65_536, 1),
                },
            },
        ),
    ],
)
def test_all_frames_are_read_beyond_what_the_header_can_count(path, frames, header):
    points = np.ones((frames, 1, 3)) * np.arange(1, frames + 1)[:, None, None]
    write_c3d(path, ["a"], points, **header)
    np.testing.assert_array_equal(C3d(path).points([0]).points, points)


def test_a_file_that_was_cut_short_gives_its_whole_frames_and_a_warning(path, caplog):
    write_c3d(path, ROLES, POINTS * 1000)
    path.write_bytes(path.read_bytes()[: 9 * 512 + 20 * 144 + 50])
    assert len(read_markers(path, RecordingSettings()).times) == 20
    assert "the header says 30 frames, but 20 follow" in caplog.text


def test_real_files_are_read_as_ezc3d_reads_them(data):
    for path in sorted((data / "exports").glob("*.c3d")):
        ours, theirs = C3d(path), ezc3d.c3d(str(path))
        assert list(ours.point_names) == theirs["parameters"]["POINT"]["LABELS"]["value"]
        points = ours.points(range(len(ours.point_names))).points
        np.testing.assert_array_equal(points, theirs["data"]["points"][:3].T)
        if ours.analog_names:
            analogs = theirs["data"]["analogs"][0].T
            np.testing.assert_allclose(ours.analogs().values, analogs, rtol=1e-6)


def test_a_mutated_file_gives_a_result_or_a_message(path, fuzz):
    write_with_ezc3d(path, POINTS * 1000, np.ones((300, 2)))
    for mutated in fuzz.mutations(path.read_bytes(), 400):
        path.write_bytes(mutated)
        with contextlib.suppress(InputError):
            assert C3d(path).analogs().values.size <= len(mutated)
            assert not np.isinf(read_markers(path, RecordingSettings()).points).any()

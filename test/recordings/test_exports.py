import contextlib
import re

import numpy as np
import pytest

from benchmarks.captures import moving_arm
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.names import ELBOW, OTHER_SHOULDER, ROLES
from bionic_arm_transfer.recordings.markers import open_capture, read_markers
from bionic_arm_transfer.recordings.trc import write_trc
from bionic_arm_transfer.samples import MarkerTrack
from bionic_arm_transfer.settings.recording import RecordingSettings

FRAMES = 12
POINTS = moving_arm(FRAMES).points.round(4)
POINTS[3:5, ELBOW] = POINTS[4:6, OTHER_SHOULDER] = np.nan
SPREAD_NAMES = [cell for role in ROLES for cell in (f"Zoé:{role}", "", "")]
NUMBERED_AXES = [f"{axis}{number}" for number in range(1, 10) for axis in "XYZ"]


def rows(lead, points=POINTS * 1000, gap=""):
    return [
        [*lead(frame), *(gap if np.isnan(value) else f"{value:.4f}" for value in values.ravel())]
        for frame, values in enumerate(points)
    ]


def joined(separator, *lines):
    return "".join(separator.join(map(str, line)) + "\n" for line in lines)


def trc(gap="", frames=FRAMES):
    return joined(
        "\t",
        ["PathFileType", 4, "(X/Y/Z)", "trial"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        ["120.00", 120, frames, 9, "mm"],
        ["Frame#", "Time", *SPREAD_NAMES],
        ["", "", *NUMBERED_AXES],
        [],
        *rows(lambda frame: [frame + 1, f"{frame / 120:.2f}"], gap=gap),
    )


def nokov():
    keys = [
        "DataRate",
        "CameraRate",
        "NumFrames",
        "NumMarkers",
        "Units",
        "OrigDataRate",
        "useTimeStamp",
    ]
    return joined(
        "\t",
        ["PathFileType", 4, "(X/Y/Z)", "D:\\\udcca\udcfd\udcbe\udcdd\\trial"],
        keys,
        [cell for value in (120, 120, FRAMES, 9, "mm", 120, 1) for cell in (value, "")],
        ["Frame#", "Time", "Timestamp", *SPREAD_NAMES],
        ["", "", "", *NUMBERED_AXES],
        *rows(lambda at: [at + 1, at * 1000 // 120 / 1000, 1700000000000 + at], gap="9999999.0"),
    )


def nexus():
    devices = [["Devices"], [1200], ["", "", "Plate"], ["Frame", "Sub Frame", "Fz"], ["", "", "N"]]
    return "\ufeff" + joined(
        ",",
        *devices,
        *([frame // 10, frame % 10, 0.5] for frame in range(250)),
        [],
        ["Trajectories"],
        [120],
        ["", "", *SPREAD_NAMES],
        ["Frame", "Sub Frame", *"XYZ" * 9],
        ["", "", *["mm"] * 27],
        *rows(lambda frame: [frame + 301, 0]),
        [],
        *devices,
    )


def motive():
    y_up = POINTS[..., [1, 2, 0]]
    both = np.concatenate([y_up[:, 2:3] + 1, y_up], axis=1)
    return joined(
        ",",
        ["Format Version", "1.23", "Export Frame Rate", "120.000000", "Length Units", "Meters"],
        [],
        ["", "Type", *["Bone Marker"] * 3, *["Marker"] * 27],
        ["", "Name", *(f"Zoé:{role}" for role in ("Elbow", *ROLES) for _ in range(3))],
        ["", "ID", *[1] * 30],
        ["", "", *["Position"] * 30],
        ["Frame", "Time (Seconds)", *"XYZ" * 10],
        *rows(lambda frame: [frame, f"{frame / 120:.6f}"], both),
    )


def qualisys(bare=False):
    titles = ["Frame", "Time", *(f"{role} {axis}" for role in ROLES for axis in "XYZ")]
    return joined(
        "\t",
        ["NO_OF_FRAMES", FRAMES],
        ["FREQUENCY", 120],
        ["EVENT", "Start", 3, "0.016"],
        ["MARKER_NAMES", *ROLES],
        *[titles] * (not bare),
        *rows(lambda frame: [frame + 1, f"{frame / 120:.5f}"] * (not bare), gap="0.000"),
    )


def plain(title="{}_{}"):
    titles = [title.format(role, axis) for role in ROLES for axis in "xyz"]
    return joined(",", ["time", *titles], *rows(lambda frame: [f"{frame / 120:.7f}"]))


TEXTS = {
    "trc": trc(),
    "nokov": nokov(),
    "nexus": nexus(),
    "motive": motive(),
    "qualisys": qualisys(),
    "bare qualisys": qualisys(bare=True),
    "plain": plain(),
    "plain with units": plain("{} {} (mm)"),
    "plain in two rows": joined(
        ",", ["Time", *SPREAD_NAMES], ["", *"XYZ" * 9], *rows(lambda at: [f"{at / 120:.7f}"])
    ),
}


def padded(text):
    width = max(line.count(",") for line in text.split("\n"))
    return "".join(line + "," * (width - line.count(",")) + "\n" for line in text.split("\n"))


RESAVINGS = {
    "as exported": lambda text: text,
    "commas, padded": lambda text: padded(text.replace("\t", ",")),
    "tabs": lambda text: text.replace(",", "\t"),
    "decimal commas": lambda text: re.sub("[,\t]", ";", text).replace(".", ","),
    "quoted": lambda text: re.sub("[^,\t\n\ufeff]+", r'"\g<0>"', text),
    "Windows": lambda text: "\ufeff" + text.lstrip("\ufeff").replace("\n", "\r\n"),
    "empty rows": lambda text: text.replace("\n", "\n\n"),
    "capitals": str.upper,
}


@pytest.fixture
def read(tmp_path):
    def read(text, **settings):
        path = tmp_path / "données (2).txt"
        path.write_bytes(text.encode(errors="surrogateescape"))
        return read_markers(path, RecordingSettings(**settings))

    return read


def check(track):
    np.testing.assert_allclose(track.times, np.arange(FRAMES) / 120, atol=1e-7)
    np.testing.assert_allclose(track.points, POINTS, atol=1e-6)


@pytest.mark.parametrize("resaving", RESAVINGS)
@pytest.mark.parametrize("name", TEXTS)
def test_every_format_gives_the_same_markers_however_it_was_saved(read, name, resaving):
    check(read(RESAVINGS[resaving](TEXTS[name])))


def test_empty_cells_between_tabs_are_gaps_and_shift_nothing(read):
    assert "\t\t\t\t" in trc().split("\n")[9]
    check(read(trc()))
    check(read(re.sub("\t+\n", "\n", trc())))


def test_a_trc_may_be_separated_by_spaces_unless_that_hides_its_gaps(read):
    check(read(trc(gap="NaN").replace("\t", "  ")))
    with pytest.raises(
        InputError, match=r"line 10: expected 29 cells, found 26.*Spaces cannot show"
    ):
        read(trc().replace("\t", " "))


def test_a_wrong_frame_count_is_a_warning(read, caplog):
    check(read(trc(frames=652)))
    assert "the header says 652 frames, but 12 follow" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\n2\t0.01\t", "\n2\t0.01\t#REF!", "line 8: '#REF!"),
        ("\n2\t0.01\t", "\n2\t", "line 8: expected 29 cells, found 28"),
        ("\n2\t0.01\t", "\n2\t0.01\t5\t", "line 8: expected 29 cells, found 30"),
        ("\n3\t0.02\t", "\n2\t0.01\t", "line 9: the frame number goes from 2 to 2"),
        ("Zoé:Hip", "", "line 4: .*names"),
        ("\tmm", "\tm", "read in m, the arm is .* m long. The unit seems to be mm"),
        ("\tmm", "\tinch", "its unit 'inch' is not m, cm or mm"),
    ],
)
def test_a_damaged_trc_is_refused_with_its_line(read, old, new, message):
    text = trc().replace(old, new)
    if not new:
        text = re.sub("\t+", "\t", text)
    with pytest.raises(InputError, match=message):
        read(text)


def test_times_that_contradict_the_rate_are_followed_with_a_warning(read, caplog):
    head = trc().replace("120.00", "30").partition("\n\n")[0]
    check(read(head + "\n" + joined("\t", *rows(lambda at: [at + 1, f"{at / 120:.7f}"]))))
    assert "do not match the times" in caplog.text


def test_a_plain_table_needs_times_in_seconds_or_their_unit(read):
    in_milliseconds = re.sub(
        r"\n([\d.]+)", lambda found: f"\n{float(found[1]) * 1000:.4f}", plain()
    )
    check(read(in_milliseconds.replace("time", "time_ms")))
    with pytest.raises(InputError, match=r"name the column 'time \(ms\)'"):
        read(in_milliseconds)
    with pytest.raises(InputError, match="no column 'time'"):
        read(plain().replace("time", "frame"))


def test_a_written_trc_keeps_times_gaps_and_dropped_frames(tmp_path):
    times, points = moving_arm(400, occlusion=2.0)
    keep = np.r_[:100, 130:400]
    write_trc(tmp_path / "out.trc", MarkerTrack(5 + times[keep], points[keep]))
    track = read_markers(tmp_path / "out.trc", RecordingSettings())
    assert open_capture(tmp_path / "out.trc").format == "TRC"
    np.testing.assert_allclose(track.times, 5 + times[keep], atol=1e-9)
    np.testing.assert_allclose(track.points, points[keep], atol=3e-7)


@pytest.mark.parametrize("name", TEXTS)
def test_a_mutated_export_gives_a_result_or_a_message(read, name, fuzz):
    for text in fuzz.mutations(TEXTS[name], 60):
        with contextlib.suppress(InputError):
            track = read(text)
            assert (np.diff(track.times) > 0).all()
            assert not np.isinf(track.points).any()

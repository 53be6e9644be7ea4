import numpy as np

from benchmarks.captures import cloud, marker_clouds, moving_arm, write_bag, write_c3d
from bionic_arm_transfer.cli.main import main
from bionic_arm_transfer.names import ELBOW, ROLES


def info(capsys, *words):
    assert main(["info", *map(str, words)]) == 0
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_info_shows_how_the_markers_were_matched(tmp_path, capsys):
    points = moving_arm(101).points[:, :7, [1, 2, 0]] * 1000
    points[:20, ELBOW] = np.nan
    names = [f"{who}:{role}" for who in ("Ann", "Bo") for role in ROLES[:7]]
    write_c3d(tmp_path / "two.c3d", names, np.concatenate([points, points], axis=1))

    assert info(capsys, tmp_path)[-1].startswith("No arm there are 2 people: Ann, Bo")
    assert {
        "Format C3D",
        "Frames 101 at 100 Hz, 1.00 s",
        "Room mm, Y up",
        "Subject Bo",
        "Elbow Bo:Elbow, seen in 80.2% of frames",
        "Sternum -",
    } <= set(info(capsys, tmp_path / "two.c3d", "--subject", "bo"))


def test_info_lists_a_bags_topics_and_a_tables_columns(tmp_path, capsys):
    block = cloud("/mmg/acceleration", 1, ["time", "acc_x"], np.array([[-0.001, 1], [0, 2]]))
    write_bag(tmp_path / "bag", [block, *marker_clouds(moving_arm(5))])
    (tmp_path / "table.csv").write_text("time,mmg\x1b\n0,1\n")
    assert {
        "Topic /mocap/markers: 5 of sensor_msgs/PointCloud2",
        "Signals 2 at 1000 Hz, 0.00 s: acc_x",
        "Frames 5 at 100 Hz, 0.04 s",
        "Columns time, mmg?",
    } <= set(info(capsys, tmp_path))


def test_a_file_that_cannot_be_opened_is_an_error(tmp_path, capsys):
    (tmp_path / "empty.c3d").touch()
    assert main(["info", str(tmp_path / "empty.c3d")]) == 2
    assert "does not begin with a C3D header" in capsys.readouterr().err

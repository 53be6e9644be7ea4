import contextlib
import json
import shutil
import sqlite3

import numpy as np
import pytest
import yaml
from rosbags.rosbag2 import Reader
from vrpn_support import PERSON, body_poses, fitting_angles

from benchmarks.captures import (
    EPOCH,
    TYPES,
    cloud,
    entry,
    marker_clouds,
    marker_poses,
    moving_arm,
    write_bag,
)
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.names import ELBOW, ROLES, WRIST
from bionic_arm_transfer.recordings import cdr
from bionic_arm_transfer.recordings.bag import open_bag
from bionic_arm_transfer.recordings.bag_topics import read_joint_states, read_signals, read_texts
from bionic_arm_transfer.recordings.bag_writer import BagWriter
from bionic_arm_transfer.recordings.markers import read_markers, stored_calibration
from bionic_arm_transfer.settings.mocap_source import BodySettings
from bionic_arm_transfer.settings.recording import RecordingSettings

TRACK = moving_arm(60)
TRACK.points[20:25, ELBOW] = np.nan
CLOUDS = list(marker_clouds(TRACK))
EMPTY = np.empty(0)


def check(path, atol=0.0, **settings):
    track = read_markers(path, RecordingSettings(**settings))
    np.testing.assert_allclose(track.times - EPOCH, TRACK.times, atol=1e-6)
    np.testing.assert_allclose(track.points, TRACK.points, rtol=0, atol=atol)


def described(path):
    return yaml.safe_load((path / "metadata.yaml").read_text())["rosbag2_bagfile_information"]


def describe(path, information):
    (path / "metadata.yaml").write_text(yaml.dump({"rosbag2_bagfile_information": information}))


@pytest.mark.parametrize(
    ("storage", "compression", "version"),
    [
        ("sqlite3", "none", 8),
        ("sqlite3", "file", 9),
        ("sqlite3", "message", 9),
        ("mcap", "none", 9),
        ("mcap", "file", 8),
        ("mcap", "storage", 9),
    ],
)
def test_every_kind_of_bag_is_read_by_its_folder_or_file(tmp_path, storage, compression, version):
    path = write_bag(tmp_path / "séance", CLOUDS, storage, compression, version)
    path = path.rename(tmp_path / "séance #1 at 50%")
    check(path)
    check(next(path.glob("séance*")))


@pytest.mark.parametrize(("storage", "suffix"), [("sqlite3", "db3"), ("mcap", "mcap")])
def test_a_split_bag_is_read_whole_even_without_its_description(tmp_path, storage, suffix):
    path = tmp_path / "split"
    path.mkdir()
    names = [f"split_{part}.{suffix}" for part in range(12)]
    for part, name in enumerate(names):
        piece = write_bag(tmp_path / f"p{part}", CLOUDS[5 * part : 5 * part + 5], storage)
        shutil.move(piece / f"p{part}.{suffix}", path / name)
    check(path)
    describe(path, described(piece) | {"relative_file_paths": names})
    check(path)


def test_two_arms_in_a_bag_need_a_choice_and_each_has_its_calibration(tmp_path):
    writer = BagWriter(tmp_path / "bag")
    for arm in ("left", "right"):
        writer.write_text(f"/{arm}/recorded/angles/setup", 1, json.dumps({"calibration": [arm]}))
        for topic, kind, time, message in marker_clouds(TRACK, f"/{arm}/mocap/markers"):
            writer.write(topic, kind, round(time * 1e9), message)
    writer.save()
    writer.close()
    with pytest.raises(InputError, match=r"/left/mocap/markers, /right/mocap/markers. Choose with"):
        check(writer.path)
    for topic in ("/right/mocap/markers", "right/mocap/markers", "right"):
        check(writer.path, topic=topic)
        assert stored_calibration(writer.path, topic) == '["right"]'
    with pytest.raises(InputError, match="no markers at /middle"):
        check(writer.path, topic="/middle")


def test_a_cloud_of_unlabelled_markers_is_refused(tmp_path):
    clouds = [cloud("/pointCloud", 1 + at, "xyz", TRACK.points[at, : 9 - at]) for at in range(3)]
    with pytest.raises(InputError, match="Unlabelled markers cannot be used"):
        check(write_bag(tmp_path / "bag", clouds), topic="pointCloud")


def test_pose_topics_are_matched_grouped_and_converted(tmp_path):
    topics = [f"/vrpn_mocap/Arm_{role}/pose" for role in ROLES]
    raw = TRACK.points[..., [1, 2, 0]] * 1000
    raw[20:22, ELBOW] = 9999999
    check(write_bag(tmp_path / "bag", marker_poses(TRACK.times, raw, topics), "mcap"), atol=1e-6)


def test_pose_topics_with_other_names_can_be_given_also_as_midpoints(tmp_path):
    topics = [f"/Marker{number}/pose" for number in range(10)]
    raw = np.concatenate([TRACK.points, TRACK.points[:, WRIST, None] + 0.02], axis=1)
    raw[:, WRIST] -= 0.02
    path = write_bag(tmp_path / "bag", marker_poses(TRACK.times, raw, topics))
    with pytest.raises(InputError, match="The markers are: /Marker0, /Marker1"):
        check(path)
    markers = dict(zip(ROLES, topics, strict=False)) | {"Wrist": "/Marker3/pose+Marker9"}
    check(path, atol=1e-6, markers=markers)


def test_rigid_bodies_give_the_joints_once_the_up_axis_is_given(tmp_path):
    angles = fitting_angles()[:500]
    poses = marker_poses(np.arange(500) / 50, body_poses(angles), ["/a/pose", "/b/pose", "/c/pose"])
    path, bodies = write_bag(tmp_path / "bag", poses), BodySettings("a", "/b/pose", "c")
    with pytest.raises(InputError, match="Give --up"):
        check(path, bodies=bodies)
    points = read_markers(path, RecordingSettings(bodies=bodies, up="z")).points
    np.testing.assert_allclose(points[450:, ELBOW], PERSON.points(angles)[450:, ELBOW], atol=0.008)


def test_blocks_of_samples_are_joined(tmp_path):
    samples = np.column_stack([np.arange(20) / 1000, np.random.default_rng(0).random((20, 2))])
    blocks = [
        cloud(
            "/arm/mmg/acceleration", 5 + part[-1, 0], ["time", "a", "b"], part - (part[-1, 0], 0, 0)
        )
        for part in np.split(samples, [3, 10, 13])
    ]
    signals = read_signals(write_bag(tmp_path / "bag", blocks))
    assert signals.channels == ("a", "b")
    np.testing.assert_allclose(signals.times, 5 + samples[:, 0])
    np.testing.assert_array_equal(signals.values, samples[:, 1:])


def joint_state(time, names):
    fields = {"position": time + np.arange(len(names)), "velocity": EMPTY, "effort": EMPTY}
    return entry("/recorded/imu/joint_angles", cdr.JOINT_STATE, time, name=names, **fields)


def test_joint_states_are_read_unless_their_joints_change(tmp_path):
    states = [joint_state(time, ["elbow", "x"]) for time in (1.0, 2.0)]
    angles = read_joint_states(write_bag(tmp_path / "a", states), "imu/joint_angles")
    assert (angles.channels, angles.values.tolist()) == (("elbow", "x"), [[1, 2], [2, 3]])
    path = write_bag(tmp_path / "b", [*states, joint_state(3.0, ["wrist", "x"])])
    with pytest.raises(InputError, match="change from elbow, x to wrist, x"):
        read_joint_states(path, "imu/joint_angles")


def test_messages_of_rosbag2_itself_are_decoded(data):
    for name in ("talker_mcap", "talker_sqlite3"):
        with open_bag(data / "bags" / name) as bag:
            assert read_texts(bag, "/topic") == [f"Hello, world! {count}" for count in range(10)]


@pytest.fixture
def writer(tmp_path):
    with contextlib.closing(BagWriter(tmp_path / "ours")) as writer:
        for topic, kind, time, message in CLOUDS:
            writer.write(topic, kind, round(time * 1e9), message)
        writer.save()
        yield writer


def test_our_bags_have_the_form_that_humble_reads(writer):
    information = described(writer.path)
    assert (information["version"], information["storage_identifier"]) == (8, "sqlite3")
    assert information["compression_mode"] == information["compression_format"] == ""
    (topic,) = information["topics_with_message_count"]
    assert isinstance(topic["topic_metadata"]["offered_qos_profiles"], str)
    assert topic["message_count"] == information["message_count"] == 60
    assert "*" not in (writer.path / "metadata.yaml").read_text()


def test_our_bags_open_in_another_reader_before_they_are_closed(writer):
    with Reader(writer.path) as reader:
        clouds = [TYPES.deserialize_cdr(raw, item.msgtype) for item, _, raw in reader.messages()]
    assert [cloud.data.tobytes() for cloud in clouds] == [row.tobytes() for row in TRACK.points]


def test_what_a_killed_recorder_left_in_its_log_is_recovered(tmp_path):
    path = write_bag(tmp_path / "bag", CLOUDS[:10])
    with contextlib.closing(sqlite3.connect(path / "bag.db3")) as database:
        database.execute("PRAGMA journal_mode=WAL")
        with database:
            rows = [(round(time * 1e9), message) for _, _, time, message in CLOUDS[10:]]
            database.executemany("INSERT INTO messages VALUES (NULL, 1, ?, ?)", rows)
        shutil.copytree(path, tmp_path / "killed")
    check(tmp_path / "killed")


def test_a_bag_of_a_newer_format_is_refused(writer):
    describe(
        writer.path, described(writer.path) | {"custom_data": {"bionic_arm_transfer_format": "2"}}
    )
    with pytest.raises(InputError, match="has format 2, and this version reads up to 1"):
        check(writer.path)


@pytest.mark.parametrize("storage", ["sqlite3", "mcap"])
def test_a_mutated_bag_gives_a_result_or_a_message(tmp_path, storage, fuzz):
    path = write_bag(tmp_path / "bag", CLOUDS[:8], storage)
    originals = {file: file.read_bytes() for file in sorted(path.iterdir())}
    for _ in fuzz.rounds(80):
        file = fuzz.chance.choice(list(originals))
        file.write_bytes(fuzz.mutate(originals[file]))
        with contextlib.suppress(InputError):
            assert read_markers(path, RecordingSettings()).points.shape[1:] == (9, 3)
        file.write_bytes(originals[file])


def test_a_mutated_message_gives_a_layout_or_a_message(fuzz):
    for _, kind, _, message in (CLOUDS[0], joint_state(1.0, ["a", "b"])):
        for mutated in fuzz.mutations(message, 500):
            with contextlib.suppress(InputError):
                row, rows, place = cdr.find_layout(kind, mutated)
                assert len(mutated[place]) == rows * row.itemsize

from pathlib import Path

import pytest

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.files import shipped
from bionic_arm_transfer.settings.config import Config, load_config, overridden, write_config

TEXT = """\
version: 1
mocap_source:
  host: mocap-pc
  unit: mm
  markers:
    Elbow: Coude_é
bridge:
  speed: 0.25
  collision:
    boxes:
      shelf: {center: [0.5, 0, 1], size: [0.2, 1, 0.1]}
"""


def load(folder, text):
    path = folder / "lab.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_config(path)


def test_a_file_sets_what_it_names_and_leaves_the_rest(tmp_path):
    config = load(tmp_path, TEXT)
    assert (config.mocap_source.host, config.bridge.speed) == ("mocap-pc", 0.25)
    assert config.bridge.collision.boxes["shelf"].size == (0.2, 1.0, 0.1)
    assert config.angles == Config().angles


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("version: 1", "version: '1'"),
        "# Our lab\n\n" + TEXT.replace("\n", "\n\n"),
        TEXT.replace("unit: mm", "Unit: MM").replace("0.25", "25e-2"),
    ],
)
def test_other_savings_give_the_same_settings(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, TEXT)


def test_a_leading_zero_does_not_make_a_number_octal(tmp_path):
    assert load(tmp_path, "swarm: {seed: 010}").swarm.seed == 10


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXT.replace("speed", "sped"), "Did you mean 'speed'"),
        (TEXT.replace("0.25", "0,25"), "decimals with a point"),
        (TEXT.replace("0.25", ".nan"), "speed: nan is outside"),
        (TEXT.replace("0.25", "yes"), "expected a number"),
        (TEXT.replace("[0.5, 0, 1]", "[0,5, 0, 1]"), "expected 3 values, got 4"),
        (TEXT + "bridge: {}\n", "line 12: 'bridge' is given twice"),
        (TEXT.replace("version: 1", "version: 2"), "format version 2"),
        (TEXT.encode("latin-1"), "not UTF-8"),
        ("a: &a [1, 1]\nb: [*a, *a]", "aliases"),
        ("sim_arm: {robot: {tip: hand}}", "set bridge.robot instead"),
        ("just words", "expected 'key: value'"),
        ("[" * 5000, "not plain YAML"),
        ("#" * 1_100_000, "the limit is 1 MB"),
    ],
    ids=range(13),
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, text)


def test_a_damaged_file_is_read_or_refused(tmp_path, fuzz):
    refused = 0
    for _ in fuzz.rounds(300):
        try:
            load(tmp_path, fuzz.mutate(fuzz.chance.choice([TEXT, TEXT.encode()])))
        except InputError:
            refused += 1
    assert refused > 100


def test_written_settings_read_back_equal(tmp_path):
    config = load(tmp_path, TEXT)
    write_config(config, tmp_path / "copy.yaml")
    assert load_config(tmp_path / "copy.yaml") == config


def test_file_names_are_relative_to_where_they_were_written(tmp_path):
    config = load(tmp_path, "angles: {model: mine.npz}")
    assert config.angles.model == str(tmp_path / "mine.npz")
    assert overridden(config, ["angles.model=b.npz"]).angles.model == str(Path.cwd() / "b.npz")


def test_an_assignment_keeps_text_as_text():
    config = overridden(Config(), ["recording.markers.Elbow=007", "recording.subject=no"])
    assert (config.recording.markers, config.recording.subject) == ({"Elbow": "007"}, "no")


def test_shared_facts_reach_the_nodes_that_need_them():
    config = overridden(Config(), ["angles.side=left", "bridge.robot.tip=hand"])
    assert config.for_node("imu_source").side == "left"
    assert config.for_node("servo_driver").robot.tip == "hand"


def test_the_shipped_settings_name_no_other_host_and_keep_the_arm_slow():
    config = load_config(shipped("config", "teleop.yaml"))
    assert config.mocap_source.host == "127.0.0.1"
    assert config.bridge.speed == 0.1

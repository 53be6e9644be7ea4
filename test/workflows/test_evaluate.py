import base64
import json
import re

import numpy as np
import pytest
from trial_support import write_person

from benchmarks.captures import EPOCH, entry, marker_clouds, write_bag
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.evaluation.report import figure_text, to_html, to_json
from bionic_arm_transfer.evaluation.scores import score
from bionic_arm_transfer.names import ELBOW, JOINTS, PALM1, PALM3, SHOULDER, WRIST
from bionic_arm_transfer.recordings.trc import write_trc
from bionic_arm_transfer.settings.config import Config, overridden
from bionic_arm_transfer.workflows.evaluate import Evaluation, report_paths
from bionic_arm_transfer.workflows.trials import read_trials


def evaluation(*assignments, **options):
    return Evaluation(overridden(Config(), assignments), **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("person")


@pytest.fixture(scope="module")
def person(folder):
    return write_person(folder, 3, ["draw_circle"])


@pytest.fixture(scope="module")
def recording(folder, person):
    return next(read_trials([folder], Config()))


def test_the_paths_are_the_markers_and_the_robot_keeps_to_them(person, recording):
    run = evaluation().run(recording)
    markers = person.points(person.perform("draw_circle", 3)[1])
    true = markers[:, [ELBOW, WRIST]] - markers[:, [SHOULDER]]
    forward = [np.cos(person.heading), np.sin(person.heading), 0]
    np.testing.assert_allclose(run.paths[..., 0], true @ forward, atol=0.002)
    np.testing.assert_allclose(run.paths[..., 2], true[..., 2], atol=0.002)
    np.testing.assert_allclose(run.robot.paths, run.paths, atol=0.05)
    for stage in score(run)["stages"].values():
        assert min(joint["r2"] for joint in stage["joints"].values()) > 0.95


def test_every_measure_of_delay_sees_slower_servos(recording):
    quick, slow = (score(evaluation(f"sim_arm.lag={lag}").run(recording)) for lag in (0, 0.05))
    assert quick["stages"]["arm"] == quick["stages"]["commands"] == slow["stages"]["commands"]
    assert slow["stages"]["arm"]["lag_ms"] - quick["stages"]["arm"]["lag_ms"] == pytest.approx(
        50, abs=3
    )
    before, after = quick["paths"]["elbow"]["z"], slow["paths"]["elbow"]["z"]
    assert after["lag_ms"] - before["lag_ms"] == pytest.approx(50, abs=3)
    assert after["peak_latency_ms"] - before["peak_latency_ms"] == pytest.approx(50, abs=5)


def test_hidden_markers_are_counted_and_stop_an_arm_that_needs_them(recording):
    scores = score(evaluation("angles.method=geometric", hidden=["elbow"], gap=2).run(recording))
    gaps = scores["gaps"]
    assert list(gaps["markers"]) == ["Elbow"]
    assert gaps["markers"]["Elbow"]["longest_s"] == pytest.approx(2)
    assert gaps["markers"]["Elbow"]["count"] == scores["limits"]["stops"] == 3
    assert gaps["trusted_percent"] < 5


def test_errors_in_gaps_are_measured_against_the_markers_that_were_hidden(recording):
    gaps = score(evaluation(hidden=["wrist"], gap=0.2).run(recording))["gaps"]
    assert 0.05 < gaps["rmse_deg"] < 3


def joint_states(topic, times, angles, names=JOINTS):
    nothing = {"velocity": np.empty(0), "effort": np.empty(0)}
    for time, position in zip(EPOCH + times, angles, strict=True):
        kind = "sensor_msgs/msg/JointState"
        yield entry(topic, kind, time, name=list(names), position=position.copy(), **nothing)


def test_a_bag_is_scored_on_the_arm_that_it_recorded(folder, person, recording, tmp_path):
    times, angles = person.perform("draw_circle", 3)
    ramping = angles + np.clip(2 - times, 0, 1)[:, None]
    entries = [
        *marker_clouds(recording.track, "/left/mocap/markers"),
        *joint_states("/left/recorded/bridge/command", times[100:600], ramping[100:600]),
        *joint_states("/left/recorded/joint_states", times + 0.08, angles[:, ::-1], JOINTS[::-1]),
    ]
    bag = write_bag(tmp_path / "bag", sorted(entries, key=lambda item: item[2]), "mcap")
    static = folder / "static.trc"
    (scores,) = evaluation().report([bag], static).recordings
    assert scores["robot"] == "recorded"
    assert scores["stages"]["arm"]["lag_ms"] == pytest.approx(80, abs=2)
    assert scores["stages"]["commands"]["rmse_deg"] < 1
    assert evaluation(simulate=True).report([bag], static).recordings[0]["robot"] == "simulated"


def test_an_arm_without_a_hand_still_gets_a_report(recording, tmp_path):
    track = recording.track._replace(points=recording.track.points.copy())
    track.points[:, PALM1 : PALM3 + 1] = np.nan
    write_trc(tmp_path / "no_hand.trc", track)
    report = evaluation().report([tmp_path / "no_hand.trc"])
    stages = json.loads(to_json(report))["recordings"][0]["stages"]
    assert stages["angles"]["joints"]["elbow_flexion"]["r2"] > 0.99
    assert stages["arm"]["rmse_deg"] is None
    assert "the robot cannot follow" in to_html(report)


def test_the_command_writes_one_page_and_the_same_figures_as_json(command, tmp_path):
    write_person(tmp_path / "<b>&", 1, ["take_cup", "move_cup"])
    command("evaluate", tmp_path / "<b>&", "-o", tmp_path / "out")
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    figures = json.loads((tmp_path / "out" / "report.json").read_text())
    lags = [scores["stages"]["arm"]["lag_ms"] for scores in figures["recordings"]]
    assert figures["mean"]["stages"]["arm"]["lag_ms"] == pytest.approx(np.mean(lags), abs=1e-4)
    for scores in figures["recordings"]:
        for value in scores["paths"]["wrist"]["z"].values():
            assert f"<td>{figure_text(np.nan if value is None else value)}</td>" in page
    assert "&lt;b&gt;&amp;" in page and "<b>&" not in page and "<script" not in page
    sources = re.findall(r'src="([^"]*)"', page)
    assert len(sources) == 4
    for source in sources:
        assert b"<svg" in base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"))


def test_wrong_requests_are_refused_before_any_work(tmp_path):
    with pytest.raises(InputError, match="unsigned"):
        evaluation("angles.convention=paper")
    with pytest.raises(InputError, match="gap of 0 s"):
        evaluation(hidden=["elbow"], gap=0)
    with pytest.raises(InputError, match=r"such as .*trial\.html"):
        report_paths(tmp_path / "trial.trc")
    (tmp_path / "calibration.json").write_text('{"version": 1}')
    with pytest.raises(InputError, match="is not a report"):
        report_paths(tmp_path / "calibration.html")

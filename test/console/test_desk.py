import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bionic_arm_transfer.console.desk import CONFIGURED_NODES, SERVICES, Desk
from bionic_arm_transfer.console.stack import OK, Answer, Report, Reports
from bionic_arm_transfer.settings.config import Config


class Bench:
    """A desk whose requests are noted, and all answered alike."""

    def __init__(self):
        self.reports, self.asked, self.answer = Reports(), [], Answer(True, "Done.")
        self.desk = Desk(Config(), 5.0, self.reports, self)
        self.node("angles")

    def node(self, name, **values):
        self.reports.nodes[name] = Report(name, OK, "", values, 0.0)
        self.desk.step(0.0)

    def call(self, service, then):
        assert service in SERVICES
        self.asked.append(service)
        then(self.answer)

    def configure(self, node, values, then):
        assert node in CONFIGURED_NODES
        self.asked.append((node, values))
        then(self.answer)

    def do(self, name, now=0.0, **details):
        self.asked.clear()
        self.desk.act({"do": name, "seen": now, **details}, now)
        return self.asked

    def view(self):
        return self.desk.view(0.0)


@pytest.fixture
def bench():
    return Bench()


def test_a_press_on_an_old_view_moves_nothing_but_a_stop_always_counts(bench):
    assert bench.do("engage", now=10.0, seen=1.0) == []
    assert "out of date" in bench.view()["answer"]["message"]
    assert bench.do("stop", now=10.0, seen=None) == ["bridge/stop"]
    assert bench.do("engage", now=10.0) == ["bridge/engage"]


def test_calibrating_disengages_counts_down_and_poses_the_simulated_person(bench):
    bench.node("sim_person", action="take_cup")
    assert bench.do("calibrate") == ["bridge/disengage", ("sim_person", {"action": "calibration"})]
    assert bench.do("engage") == []
    bench.desk.step(4.9)
    assert bench.asked == [] and bench.desk.view(4.0)["countdown"] == 1.0
    bench.desk.step(5.0)
    bench.desk.step(5.1)
    assert bench.asked == ["angles/calibrate", ("sim_person", {"action": "take_cup"})]


@pytest.mark.parametrize("action", ["stop", "cancel_calibration"])
def test_a_countdown_can_be_ended(bench, action):
    bench.do("calibrate")
    bench.do(action)
    bench.desk.step(6.0)
    assert "angles/calibrate" not in bench.asked


def test_only_finished_and_ticked_takes_are_trained_on(bench, tmp_path):
    bench.node("recorder", path="/bags/a", recording="True", seconds="12.0")
    bench.node("recorder", path="/bags/a", recording="False")
    bench.node("recorder", path="/bags/b", recording="True", seconds="1.0")
    bench.do("add_take", value=f" {tmp_path} ")
    bench.do("add_take", value="/no/such\0file")
    assert not bench.view()["answer"]["accepted"]
    takes = [(take["path"], take["seconds"]) for take in bench.view()["training"]["takes"]]
    assert takes == [("/bags/a", 12.0), (str(tmp_path), None)]
    assert bench.do("train", kind="mocap", takes=["/bags/a", "/bags/b"], update=False) == [
        ("trainer", {"recordings": ["/bags/a"], "update": ""}),
        "trainer/train_mocap",
    ]
    assert bench.do("train", kind="mocap", takes=[], update=False) == []


def test_a_model_counts_as_in_use_only_once_its_node_has_taken_it(bench):
    assert bench.do("use_model", kind="mmg") == []
    bench.reports.training = Report("done", OK, "", {"job": "mmg", "output": "/new.npz"})
    assert bench.do("use_model", kind="mocap") == []
    bench.answer = Answer(False, "Disengage first.")
    bench.do("use_model", kind="mmg")
    assert bench.view()["training"]["models"]["mmg"] == ""
    bench.answer = Answer(True, "")
    assert bench.do("use_model", kind="mmg") == [("mmg_angles", {"model": "/new.npz"})]
    bench.node("recorder", path="/bags/a", recording="False")
    assert (
        bench.do("train", kind="mmg", takes=["/bags/a"], update=True)[0][1]["update"] == "/new.npz"
    )
    assert bench.do("revert_model", kind="mmg") == [("mmg_angles", {"model": ""})]


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just("mmg"), st.lists
)
NAMES = ["speed", "source", "hide", "action", "add_take", "train", "use_model", "calibrate", "?"]


@settings(max_examples=150)
@given(
    st.sampled_from(NAMES),
    st.dictionaries(st.sampled_from(["value", "kind", "takes", "update", "seen"]), ANYTHING),
)
def test_any_action_is_carried_out_or_refused(name, details):
    bench = Bench()
    bench.do(name, **details)
    assert json.loads(json.dumps(bench.view(), allow_nan=False))["answer"]["message"]

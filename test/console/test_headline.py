import pytest

from bionic_arm_transfer.console.headline import Narrator
from bionic_arm_transfer.console.stack import ERROR, OK, WARN, Report, Reports

LOST = "No fresh angles on mocap/joint_angles: the input is stale or lost."
READY = "Ready: call bridge/engage."
FLOWING = {"rate_hz": "100"}


class Lab:
    def __init__(self):
        self.reports, self.now = Reports(), 100.0
        self.narrator = Narrator(self.reports)
        for name in ("mocap_source", "marker_filter", "angles"):
            self.node(name, OK, "following all markers")

    def node(self, name, level, message, values=FLOWING):
        self.reports.nodes[name] = Report(name, level, message, values, self.now)

    def bridge(self, state, level, reason, remark="", **values):
        self.reports.state = Report(state, level, reason, values, self.now)
        self.node("bridge", level, f"{reason} {remark}".strip())

    def says(self):
        self.headline = self.narrator.headline(self.now)
        return f"{self.headline.word}: {self.headline.reason}"


@pytest.fixture
def lab():
    return Lab()


def test_a_hidden_marker_is_named_and_remembered_once_it_is_back(lab):
    lab.bridge("disengaged", ERROR, LOST)
    lab.node("mocap_source", WARN, "Hidden: Elbow (marked as not seen).")
    lab.node("angles", WARN, "Elbow hidden for 1.2 s")
    assert lab.says() == "Holding: elbow hidden for 1.2 s"
    lab.node("angles", OK, "following all markers")
    lab.bridge("disengaged", ERROR, LOST, READY)
    assert lab.says() == "Holding: elbow hidden for 1.2 s"
    assert "press Engage" in lab.headline.advice
    lab.bridge("following", OK, "Following mocap.")
    assert lab.says() == "Following: motion capture"


def test_later_trouble_is_not_blamed_for_an_earlier_halt(lab):
    lab.bridge("disengaged", ERROR, "The deadman is released.")
    assert lab.says() == "Holding: the deadman is released"
    lab.now += 1
    lab.node("angles", WARN, "Palm1 hidden for 0.4 s")
    assert lab.says() == "Holding: Palm1 hidden for 0.4 s"
    lab.node("angles", OK, "following all markers")
    assert lab.says() == "Holding: the deadman is released"


def test_the_first_node_that_passes_nothing_on_gives_the_reason(lab):
    lab.bridge("disengaged", OK, "Not engaged yet.", LOST)
    lab.node("angles", WARN, "Waiting for calibration.", {})
    assert lab.says() == "Not ready: waiting for calibration"
    lab.node("marker_filter", WARN, "Waiting for mocap/markers.", {})
    lab.node("mocap_source", ERROR, "VRPN refuses the connection.", {})
    assert lab.says() == "Not ready: VRPN refuses the connection"


def test_only_the_followed_source_counts(lab):
    lab.node("mmg_angles", WARN, "Waiting for a model.", {})
    lab.bridge("disengaged", OK, "Not engaged yet.", READY)
    assert lab.says() == "Ready: press Engage"
    lab.bridge("disengaged", OK, "Not engaged yet.", LOST, active_source="mmg")
    assert "a model" in lab.says()


def test_the_bridges_own_remarks_are_shown(lab):
    lab.bridge("disengaged", OK, "Not engaged yet.", "No fresh positions from the arm.")
    assert "no fresh positions from the arm" in lab.says()
    lab.bridge("disengaged", OK, "Not engaged yet.", f"{READY} No controller listens on /a.")
    assert "Ready" in lab.says() and lab.headline.advice == "No controller listens on /a."
    lab.bridge("following", OK, "Following mocap.", "Held back to avoid a collision.")
    assert lab.says() == "Following: held back to avoid a collision"
    lab.bridge("following", OK, "Following mmg.", source="fallback", active_source="mmg")
    assert "markers are lost" in lab.says()


def test_a_silent_node_is_not_taken_at_its_last_word(lab):
    assert lab.says().startswith("Starting")
    lab.bridge("following", OK, "Following mocap.")
    lab.now += 3
    assert lab.says().startswith("No bridge") and lab.headline.tone == "alarm"
    lab.bridge("disengaged", ERROR, LOST)
    assert lab.says() == "Holding: the node mocap_source has been silent for 3 s"

"""The faults that users of other VRPN clients met, each told apart and named."""

import re
import time

import numpy as np
import pytest
from vrpn_support import STANDING, free_port, repeating, standing

from bionic_arm_transfer.names import ROLES
from bionic_arm_transfer.settings.config import Config
from bionic_arm_transfer.settings.mocap_source import DEFAULT_SENDERS
from bionic_arm_transfer.simulation.vrpn_server import VrpnServer
from bionic_arm_transfer.workflows import doctor_vrpn
from bionic_arm_transfer.workflows.doctor import draft_config
from bionic_arm_transfer.workflows.doctor_poses import check_poses


def examine(port):
    return list(doctor_vrpn.check_vrpn(Config(mocap_source={"port": port})))


def faults(findings):
    return " ".join(finding.text for finding in findings if finding.level == "fault")


def judge(frame, rate=100):
    """Return the findings on a second of frames, and the settings drafted from them."""
    heard, config = {}, Config()
    for number in range(rate):
        for name, position in frame(number).items():
            heard.setdefault(name, []).append((number / rate, tuple(position)))
    findings = list(check_poses(heard, DEFAULT_SENDERS, config))
    return findings, draft_config(config, findings).mocap_source


def test_no_server_is_named_by_address_route_and_step():
    port = free_port()
    assert f"No VRPN server at 127.0.0.1:{port} (direct: connection refused" in faults(
        examine(port)
    )


@pytest.mark.parametrize(
    ("senders", "words"), [([], "has no senders"), (["Wand"], "are silent.*Senders: Wand")]
)
def test_a_connected_server_without_data_is_a_fault(monkeypatch, senders, words):
    monkeypatch.setattr(doctor_vrpn, "_PATIENCE", 0.7)
    with VrpnServer(senders=senders) as server:
        assert re.search(words, faults(examine(server.port)))


def test_senders_are_listed_with_rates_and_values(monkeypatch):
    monkeypatch.setattr(doctor_vrpn, "LISTEN_SECONDS", 0.3)
    start = time.time() - 60
    with (
        VrpnServer(senders=["Wand"], routes=["callback"]) as server,
        repeating(lambda n: server.send(standing(n), start + n / 120)),
    ):
        findings = examine(server.port)
    assert not faults(findings)
    assert "callback" in findings[0].text and "clock is off by -6" in findings[1].text
    rows = {row[0]: row[1:] for row in findings[2].table}
    role, rate, position, state = rows["Arm_Elbow"]
    assert (role, rate, state) == ("Elbow", "120", "seen")
    np.testing.assert_allclose(np.array(position.split(), float), STANDING[2], atol=0.011)
    assert rows["Wand"][-1] == "silent"


@pytest.mark.parametrize(
    ("value", "state"),
    [
        (STANDING[3], "frozen"),
        ([0, 0, 0], "marked as not seen"),
        ([np.nan] * 3, "marked as not seen"),
        ([9999.999] * 3, "marked as not seen"),
    ],
)
def test_a_hidden_marker_that_keeps_reporting_is_named(value, state):
    findings, _ = judge(lambda n: {**standing(n), "Arm_Wrist": value})
    assert faults(findings).startswith(f"Hidden: Wrist ({state}).")
    assert sum(finding.level == "fault" for finding in findings) == 1


def test_slow_cameras_are_a_fault():
    assert "10 frames a second is too slow" in faults(judge(standing, rate=10)[0])


@pytest.mark.parametrize(
    "names",
    [
        [f"Ann_{role.upper()}" for role in ROLES],
        [f"Tracker0_Marker{number}" for number in range(1, 8)],
        ["Arm", *(f"Arm:{number}" for number in range(1, 7))],
        [f"/vrpn_mocap/Ann_{role}/pose" for role in ROLES],
    ],
)
def test_names_unit_and_up_axis_are_drafted(names):
    def frame(number):
        points = standing(number, 1000, names)
        return {"Wand": (5, number, 5), **{name: (y, z, x) for name, (x, y, z) in points.items()}}

    _, drafted = judge(frame)
    assert [name for name in drafted.markers.values() if name] == names
    assert (drafted.unit, drafted.up) == ("mm", "y")


def test_rigid_bodies_are_drafted():
    names = ["Table", "R_UpperArm", "R_ForeArm", "R_Hand"]
    _, drafted = judge(lambda number: standing(number, 1, names))
    assert list(drafted.names.values()) == names[1:]


def test_names_that_say_nothing_are_listed_and_not_guessed():
    findings, drafted = judge(lambda number: standing(number, 1, "ABCDE"))
    assert "Known: A, B, C, D, E" in faults(findings)
    assert drafted.markers == DEFAULT_SENDERS

import socket
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bionic_arm_transfer.console.access import Gate, listen
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.settings.console import ConsoleSettings


def gate_on(host):
    with socket.socket() as bound:  # It never listens.
        bound.bind((host, 0))
        gate = Gate(host, bound)
    return gate, urlsplit(gate.address).path


@pytest.mark.parametrize("host", ["127.0.0.1:8080", "localhost:9000", "LOCALHOST", "[::1]:8080"])
def test_loopback_is_admitted_by_any_name_and_tunnel_port(host):
    gate, path = gate_on("127.0.0.1")
    assert gate.admit(f"{path}live?x=1", [host], [f"http://{host}"], True) == "/live"
    assert gate.admit(path, [host], [], False) == "/"


@pytest.mark.parametrize(
    "hosts",
    [[], [""], ["site.example"], ["localhost.example"], ["192.0.2.1"], ["["], ["localhost"] * 2],
)
def test_other_hosts_are_refused(hosts):
    gate, path = gate_on("127.0.0.1")
    assert gate.admit(path, hosts, [], False) is None


@pytest.mark.parametrize(
    "origins", [[], ["null"], ["http://site.example"], ["http://localhost:81"]]
)
def test_a_socket_needs_the_pages_own_origin(origins):
    gate, path = gate_on("127.0.0.1")
    assert gate.admit(f"{path}live", ["localhost:80"], origins, True) is None


def test_on_every_interface_addresses_are_admitted_but_not_strangers_names():
    gate, path = gate_on("0.0.0.0")
    assert urlsplit(gate.address).hostname == socket.gethostname().lower()
    assert gate.admit(path, ["192.0.2.1:8080"], [], False) == "/"
    assert gate.admit(path, [socket.gethostname()], [], False) == "/"
    assert gate.admit(path, ["site.example"], [], False) is None
    assert gate.admit("/", ["192.0.2.1:8080"], [], False) is None


def test_each_run_has_a_long_secret_of_its_own():
    (gate, path), (_, other) = gate_on("127.0.0.1"), gate_on("127.0.0.1")
    assert len(path.strip("/")) >= 22
    for wrong in (other, path[:-2] + "/", path[:-1] + "x/", f"/?{path}", "/", ""):
        assert gate.admit(wrong, ["localhost"], [], False) is None


@given(st.text(), st.text())
def test_any_text_is_refused_without_an_exception(path, host):
    gate, _ = gate_on("127.0.0.1")
    assert gate.admit(path, [host], [], False) is None
    assert gate.admit(path, ["localhost"], [], False) is None


def test_a_taken_port_gives_another():
    with listen("127.0.0.1", 0) as first, listen("127.0.0.1", first.getsockname()[1]) as second:
        assert first.getsockname() != second.getsockname()


def test_an_address_that_is_not_ours_or_empty_is_refused():
    with pytest.raises(InputError, match=r"console\.host"):
        listen("192.0.2.1", 8080)
    with pytest.raises(InputError, match="host"):
        ConsoleSettings(host="")

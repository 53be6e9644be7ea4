import os
import select
import shutil
import socket
import subprocess

import pytest
from vrpn_support import free_port, repeating, standing, until

from bionic_arm_transfer.devices.vrpn_client import VrpnClient
from bionic_arm_transfer.devices.vrpn_protocol import COOKIE
from bionic_arm_transfer.simulation.vrpn_server import LOOPBACK, VrpnServer


@pytest.fixture
def connect():
    clients = []

    def make(port, route="auto"):
        clients.append(VrpnClient(LOOPBACK, port, route))
        return clients[-1]

    yield make
    for client in clients:
        client.disconnect()


def hear(client):
    return until(lambda: client.receive(0.02))


def says(client, words):
    until(lambda: client.receive(0.02) is not None and words in client.explain_silence())
    return client.explain_silence()


@pytest.mark.parametrize("route", ["direct", "callback"])
def test_the_route_that_brings_data_is_found(connect, route):
    with VrpnServer(routes=[route]) as server, repeating(lambda n: server.send(standing(n))):
        client = connect(server.port)
        assert hear(client)[0][1] == "Arm_Hip"
        assert client.route == route


def test_no_server_names_the_address_and_the_step_of_each_route(connect):
    port = free_port()
    message = says(connect(port), "No VRPN server")
    assert f"127.0.0.1:{port} (direct: connection refused; callback: connection ref" in message


def test_an_open_port_is_no_connection_until_the_cookie_has_come(connect):
    with socket.create_server((LOOPBACK, 0)) as listener:
        client = connect(listener.getsockname()[1], "direct")
        says(client, "direct: no VRPN greeting")
        assert not client.connected


def test_no_senders_is_told_from_silent_senders(connect):
    with VrpnServer() as server:
        client = connect(server.port)
        says(client, "has no senders")
        server.encode({"Wand": (1, 2, 3)}, 0.0)
        says(client, "they are silent")
        assert client.senders == ["Wand"]


@pytest.mark.parametrize("route", ["direct", "callback"])
def test_a_restarted_server_is_found_again_under_its_new_numbers(connect, route):
    port = free_port()
    client = connect(port, route)
    for others in ([], ["Wand", "Head"]):
        with (
            VrpnServer(port, others) as server,
            repeating(lambda n: server.send({"Arm": (n, 2, 3)})),
        ):
            assert hear(client)[0][1] == "Arm"
        says(client, "No VRPN server")


def test_a_corrupt_stream_is_replaced_by_a_new_connection(connect):
    with VrpnServer() as server, repeating(lambda n: server.send(standing(n))):
        client = connect(server.port, "direct")
        hear(client)
        server.write([b"\xff" * 31])
        until(lambda: client.receive(0.02) and client.connections == 2)


def test_a_connection_that_died_without_a_word_is_replaced(connect, monkeypatch):
    monkeypatch.setattr("bionic_arm_transfer.devices.vrpn_client._SILENCE_TIMEOUT", 0.1)
    with socket.create_server((LOOPBACK, 0)) as listener:
        client = connect(listener.getsockname()[1], "direct")
        client.receive(0.1)
        with listener.accept()[0] as mute:
            mute.sendall(COOKIE)
            until(lambda: client.receive(0.02) or client.connected)
            until(lambda: client.receive(0.02) or select.select([listener], [], [], 0)[0])


@pytest.mark.parametrize("route", ["direct", "callback"])
def test_the_reference_server_is_understood(connect, tmp_path, route):
    program = os.environ.get("VRPN_SERVER") or shutil.which("vrpn_server")
    if not program:
        pytest.skip("the reference vrpn_server is not on PATH or in VRPN_SERVER")
    config = tmp_path / "vrpn.cfg"
    config.write_text("vrpn_Tracker_Spin Arm 7 100.0 0.0 1.0 0.0 0.5\n")
    port = free_port()
    with subprocess.Popen([program, "-f", config, "-NIC", LOOPBACK, str(port)]) as server:
        try:
            client, reports = connect(port, route), []
            while len(reports) < 140:
                reports += hear(client)
        finally:
            server.kill()
    assert {report[1:3] for report in reports} == {("Arm", sensor) for sensor in range(7)}
    for *_, (x, y, z, qx, qy, qz, qw) in reports:
        assert (x, y, z, qx, qz, qy**2 + qw**2) == pytest.approx((0, 0, 0, 0, 0, 1))

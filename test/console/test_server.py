import json
import threading

import pytest

pytest.importorskip("viser", reason="the extra [console] is not installed")

import msgspec
import viser
from vrpn_support import until
from websockets.exceptions import ConnectionClosed

from benchmarks.console_pages import open_socket
from bionic_arm_transfer.console.server import ConsoleServer


@pytest.fixture
def server():
    running = ConsoleServer("127.0.0.1", 0)
    yield running
    running.close()


def test_no_client_can_ask_for_a_share_tunnel(server, monkeypatch):
    asked = threading.Event()
    monkeypatch.setattr(viser.ViserServer, "request_share_url", lambda self: asked.set())
    request = msgspec.msgpack.encode({"type": "ShareUrlRequest"})
    with open_socket(server.address, "scene") as scene:
        assert scene.recv(30)
        scene.send(request)
        assert not asked.wait(0.5)

    # The same message does reach a server as viser makes it.
    stock = viser.ViserServer("127.0.0.1", 0, verbose=False)
    with open_socket(f"http://127.0.0.1:{stock.get_port()}/", "scene") as scene:
        scene.recv(30)
        scene.send(request)
        assert asked.wait(30)
    stock.stop()


def test_a_page_that_is_behind_gets_only_the_newest_view(server):
    with open_socket(server.address, "live") as page:
        until(lambda: server.pages)
        for number in range(50):
            server.show({"number": number})
        page.send('{"do": "look"}')
        assert json.loads(page.recv(30)) == {"number": 49}
    until(lambda: not server.pages)


def test_a_stop_overtakes_and_drops_what_waits_and_nonsense_is_ignored(server):
    nonsense = ["", "[]", '{"do": 1}', b"\xff", "[" * 5000]
    with open_socket(server.address, "live") as page:
        for message in [*nonsense, *['{"do": "engage"}'] * 30, '{"do": "stop"}', '{"do": "look"}']:
            page.send(message)
        server.show({})
        page.recv(30)
    assert server.next_action() == {"do": "stop"}
    assert server.next_action() is None


def test_a_huge_message_ends_only_its_own_connection(server):
    with open_socket(server.address, "live") as page, pytest.raises(ConnectionClosed):
        page.send("x" * 100_000)
        page.recv(30)
    with open_socket(server.address, "live") as page:
        page.send('{"do": "reset"}')
        assert until(server.next_action) == {"do": "reset"}

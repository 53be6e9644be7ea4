"""Stand-ins for the console's pages, without a browser. As a program, it keeps some open."""

import json
import re
import sys
import threading
from contextlib import suppress
from http.client import HTTPConnection
from importlib.metadata import version
from urllib.parse import urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

FLOODING_PAGES = 20


def address_in(output: str) -> str:
    """Return the address that a console has printed, or nothing."""
    found = re.search(r"console: +(http://\S+/)\n", output)
    return found[1] if found else ""


def open_socket(address: str, name: str, origin: str = "") -> ClientConnection:
    """Open the "live" or the "scene" connection, as the page at ``address`` does."""
    return connect(
        f"{address.replace('http', 'ws', 1)}{name}",
        origin=origin or f"http://{urlsplit(address).netloc}",
        subprotocols=[f"viser-v{version('viser')}"],
        open_timeout=60,
        close_timeout=0.1,
        proxy=None,
    )


def _watch_scene(address: str) -> None:
    with suppress(ConnectionClosed), open_socket(address, "scene") as scene:
        for _ in scene:
            pass


def _watch_views(address: str, presses: int) -> None:
    with suppress(ConnectionClosed), open_socket(address, "live") as live:
        while True:
            live.send('{"do": "look"}')
            seen = json.loads(live.recv())["time"]
            for _ in range(presses):
                live.send(json.dumps({"do": "speed", "value": 1, "seen": seen}))


def _reload(address: str) -> None:
    parts = urlsplit(address)
    while True:
        for path in (f"{parts.path}scene", "/"):
            connection = HTTPConnection(parts.netloc)
            connection.request("GET", path)
            connection.getresponse().read()


def main() -> None:
    """Be one page or, with "flood", many that press and reload; the address comes on stdin."""
    address, flood = input(), "flood" in sys.argv
    jobs = [(_watch_scene, address), (_watch_views, address, 20 * flood)]
    for job, *arguments in [*jobs * FLOODING_PAGES, (_reload, address)] if flood else jobs:
        threading.Thread(target=job, args=arguments).start()


if __name__ == "__main__":
    main()

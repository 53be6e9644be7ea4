"""The console's one port: the page, its live connection, and viser's 3D scene, behind the gate."""

import asyncio
import json
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any
from unittest.mock import patch

import rich
import viser
from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from .access import Gate, listen

Action = Mapping[str, Any]

_LONGEST_MESSAGE = 65536
_MOST_WAITING = 8
# Seconds between actions, a stop aside, so that no page can flood the nodes.
_ACTION_GAP = 0.1
# Seconds of rest after each message and before each page, which bound the cost of a flood.
_READING_GAP, _LOADING_GAP = 0.01, 0.1

_PAGE = Path(__file__).with_name("page")
_FILES = {
    "/": _PAGE / "index.html",
    **{f"/{path.name}": path for path in _PAGE.iterdir()},
    "/scene": Path(viser.__file__).parent / "client" / "build" / "index.html",
}
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
# The browser itself then keeps the page from asking any other host, and out of other sites' frames.
_POLICY = "frame-ancestors 'self'; base-uri 'none'; form-action 'none'; default-src 'self' data:"
_VISER_NEEDS = " blob: 'unsafe-inline' 'unsafe-eval'"
_REFUSAL = "Open the address that the console printed when it started; each run has a new one.\n"


class ConsoleServer:
    """Serves on viser's thread; its methods are for one other thread.

    Attributes:
        address: The page's address, with the secret.
        scene: The 3D scene, which all pages share.
    """

    def __init__(self, host: str, port: int) -> None:
        self._listener = listen(host, port)
        self._gate = Gate(host, self._listener)
        self.address = self._gate.address
        self._view = ""
        self._news: set[asyncio.Event] = set()
        self._waiting: deque[Action] = deque(maxlen=_MOST_WAITING)
        self._stops: deque[Action] = deque(maxlen=1)
        self._acted = 0.0
        rich.reconfigure(quiet=True)  # Viser would print an address without the secret.
        # Viser has no hook for admitting requests, so it gets our server in place of its own.
        with patch("websockets.asyncio.server.serve", self._serve):
            self._viser = viser.ViserServer(host, port, verbose=False)
        self.scene = self._viser.scene
        self.camera = self._viser.initial_camera
        self.atomic = self._viser.atomic

    @property
    def pages(self) -> int:
        """How many pages are open."""
        return len(self._news)

    def show(self, view: Mapping[str, Any]) -> None:
        """Offer the pages a new view. One that is behind skips to the newest."""
        self._view = json.dumps(view)
        self._loop.call_soon_threadsafe(self._announce)

    def next_action(self) -> Action | None:
        """Return what a page has asked for, if anything. A stop overtakes and drops the rest."""
        if self._stops:
            self._waiting.clear()
            return self._stops.pop()
        if self._waiting and time.monotonic() - self._acted > _ACTION_GAP:
            self._acted = time.monotonic()
            return self._waiting.popleft()
        return None

    def close(self) -> None:
        """Drop all connections, and stop serving."""
        self._viser.stop()

    @asynccontextmanager
    async def _serve(
        self, scene_handler: Callable[[Any], Awaitable[None]], *where: object, **options: Any
    ) -> AsyncIterator[Server]:
        self._loop = asyncio.get_running_loop()

        async def handle(connection: ServerConnection) -> None:
            assert connection.request
            if self._admit(connection.request) == "/scene":
                await scene_handler(_Spectator(connection))
            else:
                await self._converse(connection)

        options |= {"process_request": self._respond, "max_size": _LONGEST_MESSAGE}
        yield await serve(handle, sock=self._listener, server_header=None, **options)
        # A polite close would wait for browsers' idle connections.
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _admit(self, request: Request) -> str | None:
        headers = request.headers
        hosts, origins = headers.get_all("Host"), headers.get_all("Origin")
        return self._gate.admit(request.path, hosts, origins, "Upgrade" in headers)

    async def _respond(self, connection: ServerConnection, request: Request) -> Response | None:
        # Refusals are routine, and anybody could fill the operator's terminal with them.
        connection.logger.logger.disabled = True  # type: ignore[union-attr]
        await asyncio.sleep(_LOADING_GAP)
        name = self._admit(request)
        if name is None:
            return connection.respond(HTTPStatus.FORBIDDEN, _REFUSAL)
        if "Upgrade" in request.headers and name in ("/live", "/scene"):
            return None
        if not name:
            response = connection.respond(HTTPStatus.FOUND, "")
            response.headers["Location"] = f"{request.path.partition('?')[0]}/"
            return response
        if name not in _FILES:
            return connection.respond(HTTPStatus.NOT_FOUND, "There is no such page.\n")
        body = _FILES[name].read_bytes()
        headers = {
            "Content-Type": f"{_TYPES[_FILES[name].suffix]}; charset=utf-8",
            "Content-Length": str(len(body)),
            "Content-Security-Policy": _POLICY + _VISER_NEEDS * (name == "/scene"),
            "Referrer-Policy": "no-referrer",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store",
            "Connection": "close",
        }
        return Response(HTTPStatus.OK, "OK", Headers(headers), body)

    def _announce(self) -> None:
        for news in self._news:
            news.set()

    async def _converse(self, connection: ServerConnection) -> None:
        """Send a view whenever the page has drawn the last one, and take its actions."""
        news, wanted = asyncio.Event(), asyncio.Event()

        async def send_views() -> None:
            with suppress(ConnectionClosed):
                while await wanted.wait() and await news.wait():
                    wanted.clear()
                    news.clear()
                    await connection.send(self._view)

        sender = asyncio.create_task(send_views())
        self._news.add(news)
        try:
            with suppress(ConnectionClosed):
                async for message in connection:
                    action = _parse(message)
                    if action.get("do") == "look":
                        wanted.set()
                    elif action:
                        (self._stops if action["do"] == "stop" else self._waiting).append(action)
                    await asyncio.sleep(_READING_GAP)
        finally:
            self._news.discard(news)
            sender.cancel()


class _Spectator:
    """A connection from which viser hears nothing, so nobody can ask it for a share tunnel."""

    def __init__(self, connection: ServerConnection) -> None:
        self._connection = connection
        self.subprotocol, self.send = connection.subprotocol, connection.send
        self.close = connection.close

    async def recv(self) -> None:
        while True:
            await self._connection.recv()
            await asyncio.sleep(_READING_GAP)


def _parse(message: str | bytes) -> Action:
    try:
        action = json.loads(message)
    except (ValueError, RecursionError):
        return {}
    return action if isinstance(action, dict) and isinstance(action.get("do"), str) else {}

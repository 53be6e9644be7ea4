"""A VRPN client that finds the route which works, reconnects, and can say what is wrong."""

import select
import socket
import time
from collections.abc import Collection
from dataclasses import dataclass

from ..errors import InputError
from ..settings.mocap_source import check_server_address
from .vrpn_link import ROUTES, Link
from .vrpn_protocol import POSE, Report

# Seconds. The second route is tried only if the first brings nothing at once.
_HEAD_START = 0.5
_RETRY = 0.25
_GREETING_TIMEOUT = 1.5
# VRPN has no keep-alive: only a new connection tells a paused server from a pulled cable.
_SILENCE_TIMEOUT = 3.0
_NOT_TRACKERS = ("VRPN Control", "vrpn_Forwarder_Brain")


@dataclass
class _Route:
    """The attempts by one route. ``due`` is when to open the link or, if open, to give it up."""

    name: str
    due: float
    link: Link | None = None
    failure: str = ""
    greeted: bool = False


class VrpnClient:
    """Receives reports from one server. It contacts no other address.

    Attributes:
        route: The route by which reports are arriving, or "".
        connections: How many connections have brought reports.
    """

    def __init__(
        self, host: str, port: int, route: str = "auto", kinds: Collection[str] = (POSE,)
    ) -> None:
        self.route = ""
        self.connections = 0
        self._host, self._port, self._kinds = host, port, kinds
        self._senders: dict[int, str] = {}
        names = list(ROUTES) if route == "auto" else [route]
        now = time.monotonic()
        self._routes = [_Route(name, now + turn * _HEAD_START) for turn, name in enumerate(names)]

    @property
    def address(self) -> str:
        """The server's address, for messages."""
        return f"{self._host}:{self._port}"

    @property
    def connected(self) -> bool:
        """Whether a VRPN server has greeted us, and has not failed since."""
        return any(route.greeted for route in self._routes)

    @property
    def failed(self) -> bool:
        """Whether the last attempt by every route failed."""
        return all(route.failure for route in self._routes)

    @property
    def senders(self) -> list[str]:
        """The senders that the server last listed, silent ones too."""
        return [name for name in list(self._senders.values()) if name not in _NOT_TRACKERS]

    def explain_silence(self) -> str:
        """Say why no reports are arriving: no server, no senders, or silent senders."""
        steps = "; ".join(f"{one.name}: {one.failure}" for one in self._routes if one.failure)
        # Some servers greet on both routes and send on one.
        other = f" The other route failed ({steps})." if steps else ""
        if self.connected and self.senders:
            return (
                f"The VRPN server at {self.address} lists senders, but they are silent. "
                f"Start live mode or playback, and check that the cameras see the markers.{other}"
            )
        if self.connected:
            return (
                f"The VRPN server at {self.address} has no senders. "
                f"Turn on streaming of markers or rigid bodies in the capture software.{other}"
            )
        if not self.failed:
            again = f" The last attempt failed ({steps})." if steps else ""
            return f"Connecting to the VRPN server at {self.address}.{again}"
        return (
            f"No VRPN server at {self.address} ({steps}). Turn on VRPN streaming, and check the "
            "address, that both computers share a subnet, and their firewalls."
        )

    def receive(self, timeout: float) -> list[Report]:
        """Return the reports that arrive within ``timeout`` seconds, as soon as there are any."""
        now = time.monotonic()
        reading: list[socket.socket] = []
        writing: list[socket.socket] = []
        for route in self._routes:
            if not route.link and not self.route and now >= route.due:
                self._open(route, now)
            if route.link:
                reading += route.link.sockets
                writing += route.link.connecting
        readable, writable, _ = select.select(reading, writing, [], max(timeout, 0.0))
        ready = readable + writable
        for route in self._routes:
            if route.link and (reports := self._read(route, route.link, ready)):
                return reports
        return []

    def disconnect(self) -> None:
        """Drop the connection with all that is queued in it; ``receive`` makes a new one."""
        for route in self._routes:
            self._drop(route)

    def _open(self, route: _Route, now: float) -> None:
        route.link, route.due = ROUTES[route.name](self._kinds), now + _GREETING_TIMEOUT
        try:
            address = socket.gethostbyname(self._host)
            check_server_address(address)
            route.link.open((address, self._port))
        except (OSError, InputError) as error:
            self._fail(route, error)

    def _read(self, route: _Route, link: Link, ready: list[socket.socket]) -> list[Report]:
        was_greeted = link.decoder.greeted
        try:
            reports = link.read(ready) if any(own in ready for own in link.sockets) else []
        except (OSError, InputError) as error:
            self._fail(route, error)
            return []
        now = time.monotonic()
        if link.decoder.greeted and (reports or not was_greeted):
            route.greeted, route.failure, route.due = True, "", now + _SILENCE_TIMEOUT
        if link.decoder.senders:
            self._senders = link.decoder.senders
        if reports and not self.route:
            self._choose(route)
        elif now >= route.due and link.decoder.greeted:
            self._drop(route)
        elif now >= route.due:
            self._fail(route, InputError(link.awaited))
        return reports

    def _choose(self, chosen: _Route) -> None:
        self._routes = sorted(self._routes, key=lambda route: route is not chosen)
        for route in self._routes[1:]:
            self._drop(route)
            route.greeted, route.failure = False, ""
        self.route = chosen.name
        self.connections += 1

    def _fail(self, route: _Route, error: Exception) -> None:
        self._drop(route)
        route.greeted = False
        route.failure = (error.strerror or "").lower() if isinstance(error, OSError) else str(error)
        route.due += _RETRY

    def _drop(self, route: _Route) -> None:
        if route.link:
            route.link.close()
        route.link, route.due = None, time.monotonic()
        if route.name == self.route:
            self.route = ""
            for other in self._routes[1:]:
                other.due = route.due + _HEAD_START

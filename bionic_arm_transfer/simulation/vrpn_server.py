"""A VRPN server on the loopback interface that serves whatever poses it is given."""

import select
import socket
import struct
import threading
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ..devices import vrpn_protocol as protocol
from ..errors import InputError

LOOPBACK = "127.0.0.1"
_POSE_NUMBER = 0
_POSES_A_DATAGRAM = 16
_NO_ROTATION = (0.0, 0.0, 0.0, 1.0)
# The cookie, then the start of a message: its sender and type, which give a UDP port.
_UDP_REQUEST = struct.Struct(f">{len(protocol.COOKIE)}x12xii")

# A sender's name, or its name and a sensor number.
Sensor = str | tuple[str, int]


@dataclass
class _Client:
    """``served`` is false on a route that only greets."""

    stream: socket.socket
    served: bool
    heard: bytes = b""
    ready: bool = False
    udp_port: int = 0


class VrpnServer:
    """Serves both routes. A thread takes connections; ``send`` writes from the caller's thread.

    Args:
        port: The TCP and UDP port; 0 takes a free one.
        senders: Names to list before they send anything.
        routes: The routes that bring data. Without "direct", a TCP client gets only the cookie.

    Raises:
        InputError: The port is taken.
    """

    def __init__(
        self,
        port: int = 0,
        senders: Iterable[str] = (),
        routes: Collection[str] = ("direct", "callback"),
    ) -> None:
        self._listener = socket.socket()
        self._datagrams = socket.socket(type=socket.SOCK_DGRAM)
        try:
            self._listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self._listener.bind((LOOPBACK, port))
            self._listener.listen()
            self.port: int = self._listener.getsockname()[1]
            self._datagrams.bind((LOOPBACK, self.port))
        except OSError as error:
            self._listener.close()
            self._datagrams.close()
            raise InputError(f"Cannot serve VRPN on port {port}: {error.strerror}.") from error
        self._routes = routes
        self._clients: list[_Client] = []
        self._lock = threading.RLock()
        self._numbers: dict[str, int] = {}
        self._descriptions = protocol.encode_description(
            protocol.TYPE_DESCRIPTION, _POSE_NUMBER, protocol.POSE
        )
        for name in ("VRPN Control", *senders):
            self._number(name)
        self._running = True
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def __enter__(self) -> "VrpnServer":
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    @property
    def clients(self) -> int:
        """How many clients get what is sent."""
        return sum(client.ready for client in self._clients)

    def encode(self, poses: Mapping[Sensor, Sequence[float]], stamp: float) -> list[bytes]:
        """Return a message for each position (3 values) or pose (7), and list new senders."""
        messages = []
        for key, pose in poses.items():
            name, sensor = (key, 0) if isinstance(key, str) else key
            values = (*pose, *_NO_ROTATION)[:7]
            number = self._number(name)
            messages.append(protocol.encode_pose(_POSE_NUMBER, number, sensor, stamp, values))
        return messages

    def send(self, poses: Mapping[Sensor, Sequence[float]], stamp: float | None = None) -> None:
        """Send one frame, stamped now unless told otherwise."""
        self.write(self.encode(poses, time.time() if stamp is None else stamp))

    def write(self, messages: Sequence[bytes]) -> None:
        """Send bytes as they are. A client that does not keep up is dropped."""
        with self._lock:
            for client in [client for client in self._clients if client.ready]:
                if not client.udp_port:
                    self._write_stream(client, b"".join(messages))
                    continue
                for first in range(0, len(messages), _POSES_A_DATAGRAM):
                    datagram = b"".join(messages[first : first + _POSES_A_DATAGRAM])
                    self._datagrams.sendto(datagram, (LOOPBACK, client.udp_port))

    def close(self) -> None:
        """Stop serving, and hang up on every client."""
        self._running = False
        self._thread.join()
        for opened in (self._listener, self._datagrams, *(one.stream for one in self._clients)):
            opened.close()
        self._clients = []

    def _number(self, name: str) -> int:
        if name not in self._numbers:
            with self._lock:
                number = self._numbers[name] = len(self._numbers)
                message = protocol.encode_description(protocol.SENDER_DESCRIPTION, number, name)
                self._descriptions += message
                for client in [client for client in self._clients if client.ready]:
                    self._write_stream(client, message)
        return self._numbers[name]

    def _write_stream(self, client: _Client, data: bytes) -> None:
        try:
            client.stream.sendall(data)
        except OSError:
            client.ready = False
            # The serving thread then reads the end of the stream, and closes it.
            with suppress(OSError):
                client.stream.shutdown(socket.SHUT_RDWR)

    def _serve(self) -> None:
        while self._running:
            clients = {client.stream: client for client in self._clients}
            ready = select.select([self._listener, self._datagrams, *clients], [], [], 0.05)[0]
            for opened in ready:
                with self._lock, suppress(OSError, ValueError, OverflowError):
                    if opened is self._listener:
                        self._greet(opened.accept()[0], served="direct" in self._routes)
                    elif opened is self._datagrams:
                        self._call_back(opened.recv(256))
                    else:
                        self._hear(clients[opened])

    def _call_back(self, request: bytes) -> None:
        # Whatever address the request names, only this machine is called.
        _, port = request.rstrip(b"\0").split()
        if "callback" in self._routes:
            self._greet(socket.create_connection((LOOPBACK, int(port)), 1.0), served=True)

    def _greet(self, stream: socket.socket, served: bool) -> None:
        stream.setblocking(False)
        stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._clients = [*self._clients, client := _Client(stream, served)]
        self._write_stream(client, protocol.COOKIE)

    def _hear(self, client: _Client) -> None:
        data = b""
        with suppress(ConnectionError):
            data = client.stream.recv(4096)
        if not data:
            self._clients = [other for other in self._clients if other is not client]
            client.stream.close()
            return
        client.heard = (client.heard + data)[: _UDP_REQUEST.size]
        if len(client.heard) == _UDP_REQUEST.size:
            port, kind = _UDP_REQUEST.unpack(client.heard)
            client.udp_port = port & 0xFFFF if kind == protocol.UDP_DESCRIPTION else 0
        if client.served and not client.ready and len(client.heard) >= len(protocol.COOKIE):
            client.ready = True
            self._write_stream(client, self._descriptions)

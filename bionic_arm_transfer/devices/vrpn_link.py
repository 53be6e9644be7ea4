"""One attempt to get reports from a VRPN server, by one of its two routes. Nothing here blocks."""

import errno
import os
import select
import socket
from collections.abc import Collection
from contextlib import suppress

from ..errors import InputError
from .vrpn_protocol import COOKIE, UDP_DESCRIPTION, Decoder, Report, encode_message

_CHUNK = 65_536
# Reading stops here for the moment, so that a flood cannot hold the reader for ever.
_MOST_READS = 64
_MOST_DATAGRAMS = 4096


class Link:
    """A connection from its first packet on. ``OSError`` and ``InputError`` end it.

    Attributes:
        decoder: Knows whether the server has greeted, and its senders.
        sockets: What to wait on before calling ``read``.
        connecting: Sockets that are ready when they can be written.
    """

    def __init__(self, kinds: Collection[str]) -> None:
        self.decoder = Decoder(kinds)
        self.sockets: list[socket.socket] = []
        self.connecting: list[socket.socket] = []
        self._stream: socket.socket | None = None

    def open(self, address: tuple[str, int]) -> None:
        """Start to connect to an IPv4 address and port."""
        raise NotImplementedError

    def read(self, ready: Collection[socket.socket]) -> list[Report]:
        """Go on connecting, or return every report that has arrived."""
        raise NotImplementedError

    @property
    def awaited(self) -> str:
        """The step at which the link stands, as a reason to give up."""
        raise NotImplementedError

    def close(self) -> None:
        """Release the sockets."""
        for opened in self.sockets:
            opened.close()

    def _add(self, kind: int) -> socket.socket:
        opened = socket.socket(socket.AF_INET, kind)
        opened.setblocking(False)
        self.sockets.append(opened)
        return opened

    def _read_stream(self, stream: socket.socket) -> list[Report]:
        # All of it: the server's writes block, so a slow reader would stall its other clients.
        chunks: list[bytes] = []
        with suppress(BlockingIOError):
            while len(chunks) < _MOST_READS:
                chunks.append(stream.recv(_CHUNK))
                if len(chunks[-1]) < _CHUNK:
                    break
        if chunks == [b""]:
            raise InputError("the server closed the connection")
        return self.decoder.feed(b"".join(chunks))


class DirectLink(Link):
    """We connect to the server's TCP port, and everything arrives there."""

    def open(self, address: tuple[str, int]) -> None:
        """Start to connect."""
        stream = self._add(socket.SOCK_STREAM)
        if (code := stream.connect_ex(address)) not in (0, errno.EINPROGRESS):
            raise OSError(code, os.strerror(code))
        self.connecting = [stream]

    def read(self, ready: Collection[socket.socket]) -> list[Report]:
        """Greet the server once connected, then read."""
        (stream,) = self.sockets
        if not self.connecting:
            return self._read_stream(stream)
        if code := stream.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            raise OSError(code, os.strerror(code))
        stream.sendall(COOKIE)
        self.connecting = []
        return []

    @property
    def awaited(self) -> str:
        """The step at which the link stands."""
        return "no answer to the TCP connection" if self.connecting else "no VRPN greeting"


class CallbackLink(Link):
    """We ask by UDP to be called on a TCP port of ours; reports then arrive as datagrams."""

    def open(self, address: tuple[str, int]) -> None:
        """Listen, on the interface that faces the server only, and ask to be called."""
        self._request = self._add(socket.SOCK_DGRAM)
        self._request.connect(address)
        own = self._request.getsockname()[0]
        self._servers = {address[0], own}
        self._listener = self._add(socket.SOCK_STREAM)
        self._listener.bind((own, 0))
        self._listener.listen()
        self._datagrams = self._add(socket.SOCK_DGRAM)
        self._datagrams.bind((own, 0))
        self._request.send(f"{own} {self._listener.getsockname()[1]}\0".encode())

    def read(self, ready: Collection[socket.socket]) -> list[Report]:
        """Take the server's call, then read descriptions and datagrams."""
        if self._request in ready:
            # Raises if the computer answered that nothing listens on the port.
            self._request.recv(1)
        if self._listener in ready:
            self._take_call()
        reports = self._read_stream(self._stream) if self._stream and self._stream in ready else []
        if self._datagrams in ready:
            for _ in range(_MOST_DATAGRAMS):
                data, (host, _) = self._datagrams.recvfrom(_CHUNK)
                if host in self._servers:
                    reports += self.decoder.feed_datagram(data)
                if not select.select([self._datagrams], [], [], 0)[0]:
                    break
        return reports

    @property
    def awaited(self) -> str:
        """The step at which the link stands."""
        return "no VRPN greeting" if self._stream else "the server did not call back"

    def _take_call(self) -> None:
        stream, (host, _) = self._listener.accept()
        if self._stream or host not in self._servers:
            stream.close()
            return
        self._stream = stream
        self.sockets.append(stream)
        stream.setblocking(False)
        own, port = self._datagrams.getsockname()
        stream.sendall(COOKIE + encode_message(UDP_DESCRIPTION, port, f"{own}\0".encode()))


ROUTES: dict[str, type[Link]] = {"direct": DirectLink, "callback": CallbackLink}

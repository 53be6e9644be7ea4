"""Who may reach the console: it can move a robot, so every request has to pass here."""

import ipaddress
import secrets
import socket
from urllib.parse import urlsplit

from ..errors import InputError

_PORTS_TRIED = 20


def listen(host: str, port: int) -> socket.socket:
    """Return a listening socket on ``port`` or, if that is taken, a free one after it.

    Raises:
        InputError: ``host`` is no address of this machine.
    """
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for attempt in [*range(port, min(port + _PORTS_TRIED, 2**16)), 0]:
        try:
            return socket.create_server((host, attempt), family=family)
        except (OSError, TypeError) as error:  # A name that cannot be encoded is a TypeError.
            failure = error
    raise InputError(f"Cannot serve on {host}; check console.host. {failure}")


class Gate:
    """Admits requests that know this run's secret and come from the console's own page.

    Attributes:
        address: The page's address. It holds the secret, so it is only ever printed.
    """

    def __init__(self, host: str, listener: socket.socket) -> None:
        bound, port = listener.getsockname()[:2]
        interface = ipaddress.ip_address(bound)
        self._loopback = interface.is_loopback
        self._names = {"localhost"}
        if not self._loopback:
            self._names |= {host.lower(), socket.gethostname().lower()}
        self._secret = secrets.token_urlsafe(16)
        name = socket.gethostname() if interface.is_unspecified else bound
        self.address = f"http://{f'[{name}]' if ':' in name else name}:{port}/{self._secret}/"

    def admit(self, path: str, hosts: list[str], origins: list[str], is_socket: bool) -> str | None:
        """Return the part of ``path`` after the secret, or None if the request is refused.

        Args:
            path: The request's target.
            hosts: Its Host headers. Another site can point a name of its own at this machine.
            origins: Its Origin headers. Browsers let any site open a WebSocket, but name it here.
            is_socket: Whether it asks for a WebSocket.
        """
        if len(hosts) != 1 or not self._is_ours(hosts[0]):
            return None
        if (origins or is_socket) and origins != [f"http://{hosts[0]}"]:
            return None
        secret, slash, rest = path.partition("?")[0].removeprefix("/").partition("/")
        if not secrets.compare_digest(secret.encode(errors="replace"), self._secret.encode()):
            return None
        return slash + rest

    def _is_ours(self, host: str) -> bool:
        # Any port will do: an SSH tunnel may arrive from another one.
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return (
                name in self._names or ipaddress.ip_address(name).is_loopback or not self._loopback
            )
        except ValueError:
            return False

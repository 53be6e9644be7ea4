"""The thread in which a node waits for its device."""

import threading
from collections.abc import Callable

from .loop import Loop

_CHECK_PERIOD = 0.25
_CLOSE_SECONDS = 0.9


class ReaderThread:
    """Calls ``work``, which waits briefly for a device, again and again until ``close``.

    An exception in it is raised in the node's loop, so no node lives on without its reader.
    """

    def __init__(self, loop: Loop, work: Callable[[], None]) -> None:
        self._running = True
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()
        loop.every(_CHECK_PERIOD, self._check)

    def close(self) -> None:
        """Let the current call finish, and make no more."""
        self._running = False
        self._thread.join(_CLOSE_SECONDS)

    def _run(self, work: Callable[[], None]) -> None:
        try:
            while self._running:
                work()
        except Exception as error:
            self._error = error

    def _check(self) -> None:
        if self._error:
            raise self._error

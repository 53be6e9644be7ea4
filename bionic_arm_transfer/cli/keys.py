"""Single key presses from the terminal."""

import os
import select
import sys
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def key_presses() -> Iterator[Callable[[], str] | None]:
    """Yield a function that returns the keys pressed since its last call; None if not possible."""
    if not (sys.stdin and sys.stdin.isatty() and _in_foreground()):
        yield None
        return
    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)
    tty.setcbreak(terminal)

    def pressed() -> str:
        waiting, _, _ = select.select([terminal], [], [], 0)
        return os.read(terminal, 4096).decode(errors="ignore") if waiting else ""

    try:
        yield pressed
    finally:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, before)


def _in_foreground() -> bool:
    try:
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:
        return False

"""What the file commands say while they work."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def notify(sentence: str) -> None:
    """Tell the user something beside the result, such as an assumption."""
    print(sentence, file=sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the fraction done and shows it on a terminal's stderr."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(label), total=1.0)
        yield lambda done: bar.update(task, completed=done)

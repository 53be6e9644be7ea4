"""The error that users are meant to read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.util import find_spec


class InputError(Exception):
    """Something the user gave or asked for cannot be used.

    The message names the cause and, where there is one, the remedy. Commands print it and exit
    with status 2; services return it as their refusal.
    """


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that names the known name nearest to ``name``, then lists them all."""
    names = list(known)
    nearest = get_close_matches(name, names, n=1, cutoff=0.4)
    hint = f"Did you mean '{nearest[0]}'? " if nearest else ""
    return f"{hint}Known: {', '.join(names) or 'none'}."


@contextmanager
def naming(subject: object) -> Iterator[None]:
    """Put a file's path or a setting's name before the message of an ``InputError``."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Refuse ``purpose`` if the modules of one of the package's extras are not installed."""
    if not all(map(find_spec, modules)):
        raise InputError(
            f"{purpose} needs the extra '{extra}': run pip install '.[{extra}]' in the project."
        )

"""The error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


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

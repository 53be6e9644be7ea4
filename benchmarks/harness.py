"""What every benchmark shares: timing side by side, finding data and peers, and the result row."""

import os
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

DATA = Path(os.environ.get("BIONIC_ARM_DATA") or Path(__file__).parents[2] / "shared" / "data")


class Unavailable(Exception):
    """A benchmark needs data or a peer that is not here."""


class Figure(NamedTuple):
    """One measured value, with the bound that it should keep, if it has one."""

    what: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def missed(self) -> bool:
        """Whether the value is outside its bound."""
        return (self.at_least is not None and not self.value >= self.at_least) or (
            self.at_most is not None and not self.value <= self.at_most
        )


def describe(figure: Figure) -> str:
    """Return one line of the report."""
    bounds = [("at least", figure.at_least), ("at most", figure.at_most)]
    target = ", ".join(f"{words} {bound:g}" for words, bound in bounds if bound is not None)
    verdict = f"  ({target}: {'MISSED' if figure.missed else 'met'})" if target else ""
    return f"  {figure.what:<78} {figure.value:>9.4g} {figure.unit}{verdict}"


def report(figures: Iterable[Figure]) -> bool:
    """Print figures as they come, and return whether a target was missed."""
    missed = False
    for figure in figures:
        print(describe(figure), flush=True)
        missed |= figure.missed
    return missed


def data(folder: str) -> Path:
    """Return a folder of the real data, which is not part of the repository."""
    if not (DATA / folder).exists():
        raise Unavailable(f"the data set '{folder}' is absent; set BIONIC_ARM_DATA")
    return DATA / folder


def peer(module: str) -> ModuleType:
    """Import a library to compare with."""
    try:
        return import_module(module)
    except ImportError as error:
        raise Unavailable(f"the peer '{module}' is not installed") from error


def side_by_side(
    calls: Mapping[str, Callable[[], object]], rounds: int = 5, seconds: float = 0.1
) -> dict[str, float]:
    """Return each call's median time in seconds, warmed up and taken in turns.

    In each round, a call is repeated for at least ``seconds``.
    """
    for call in calls.values():
        call()
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            count, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < seconds or not count:
                call()
                count += 1
            times[name].append(elapsed / count)
    return {name: statistics.median(taken) for name, taken in times.items()}

"""Showing a running graph in the terminal."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from ..evaluation.run_figures import RunFigures

if TYPE_CHECKING:
    from ..nodes.base import Health

_COLOURS = ("green", "yellow", "red")


class StatusDisplay:
    """A table that is redrawn on a terminal; elsewhere, a line for each change."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._console = Console(markup=False, highlight=False, emoji=False, soft_wrap=False)
        self._live = Live(console=self._console, auto_refresh=False, transient=True)
        self._said: dict[str, str] = {}

    def __enter__(self) -> "StatusDisplay":
        self.say(self._title)
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *details: object) -> None:
        self._live.stop()

    def say(self, line: str) -> None:
        """Print a line that stays."""
        self._console.print(line, soft_wrap=True)

    def show(self, state: str, reason: str, nodes: Mapping[str, "Health"], keys: str) -> None:
        """Show the bridge's state, each node's health, and the keys that may be pressed."""
        if not self._console.is_terminal:
            self._say_once("state", f"{state}. {reason}" if state == "starting" else state, state)
            for name, health in nodes.items():
                if health.values or health.level > 1:
                    self._say_once(name, health.message, health.gist)
            return
        table = Table("node", "Hz", "age, ms", "status", box=None, header_style="dim")
        for name, (level, message, values) in nodes.items():
            rate, latency = values.get("rate_hz", "0"), values.get("latency_ms", "")
            colour = _COLOURS[min(level, len(_COLOURS) - 1)]
            table.add_row(name, "" if rate == "0" else rate, latency, Text(message, style=colour))
        headline = Text.assemble((f" {state.upper()} ", "bold reverse"), f" {reason}")
        self._live.update(Group(headline, table, Text(keys, style="dim")), refresh=True)

    def _say_once(self, name: str, message: str, gist: str) -> None:
        if self._said.get(name) != gist:
            self._said[name] = gist
            self.say(f"{name}: {message}")


def summary(figures: RunFigures, reference: str) -> str:
    """Return the lines that end a run."""
    if not figures.commands:
        return "Summary: no command was sent, and the arm did not move."
    error = math.degrees(figures.tracking_error)
    median, p99 = 1e3 * figures.latency(0.5), 1e3 * figures.latency(0.99)
    latency = (
        "not measured: two computers' clocks need not agree"
        if math.isnan(median)
        else f"median {median:.2f} ms, p99 {p99:.2f} ms, from capture to command"
    )
    return (
        "Summary\n"
        f"  rate            {figures.rate:.1f} Hz ({figures.commands} commands)\n"
        f"  latency         {latency}\n"
        "  tracking error  "
        + (
            "not measured: the ramp-in did not end"
            if math.isnan(error)
            else f"{error:.2f} deg RMS, the arm against {reference}, servo lag included"
        )
    )

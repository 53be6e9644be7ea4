"""The state in a word, and its root reason.

The bridge knows only that its angles have stopped. Why they have is known further upstream.
"""

import math
from typing import Literal, NamedTuple

from .stack import ERROR, OK, Report, Reports

_CHAINS = {
    "mocap": ("player", "mocap_source", "marker_filter", "angles"),
    "mmg": ("player", "mmg_source", "mmg_angles"),
}
# Seconds after a halt in which the nodes' reports can still explain it.
_EXPLAINED_WITHIN = 0.6


class Headline(NamedTuple):
    """What the top of the page says: "Holding", "Elbow hidden for 1.2 s", and what to do."""

    word: str
    reason: str
    advice: str
    tone: Literal["moving", "ready", "waiting", "alarm"]


class Narrator:
    """Composes the headline, and remembers why the arm halted after the cause has gone."""

    def __init__(self, reports: Reports) -> None:
        self._reports = reports
        self._halted = math.inf
        self._cause = ""

    def headline(self, now: float) -> Headline:
        """Return the headline at a time of the reports' clock."""
        reports = self._reports
        state, health = reports.state, reports.current("bridge", now)
        if not state.name or health.heard == -math.inf:
            return Headline(
                "Starting",
                "waiting for the bridge",
                "A first run compiles for a minute.",
                "waiting",
            )
        if not reports.is_alive("bridge", now):
            advice = "The arm's state is unknown, and this page may not be able to stop it."
            return Headline("No bridge", _clause(health.message), advice, "alarm")

        source = state.values.get("active_source", "mocap")
        trouble = self._trouble(source, now)
        self._remember(state, trouble, now)
        # The bridge's health repeats its state's reason, then says what else is the matter.
        _, repeated, rest = health.message.partition(state.message)
        rest = rest.strip()
        if state.name == "stopped":
            return Headline("Stopped", "by the operator", "Press Reset, then Engage.", "alarm")
        if state.name == "ramping":
            return Headline("Catching up", "at reduced speed", rest or "Keep still.", "moving")
        if state.name == "following":
            return self._following(source, rest, now)
        if state.name == "braking":
            return Headline("Braking", _clause(self._cause or state.message), "", "waiting")

        word = "Holding" if state.level == ERROR else "Not ready"
        if trouble:
            return Headline(word, _clause(trouble), "The arm stays still until engaged.", "waiting")
        if not rest.startswith("Ready"):
            return Headline(
                word, _clause(rest if repeated and rest else state.message), "", "waiting"
            )
        warning = rest.partition(". ")[2]
        if state.level == ERROR:
            advice = f"Ready again: press Engage. {warning}"
            return Headline(word, _clause(self._cause or state.message), advice, "waiting")
        return Headline("Ready", "press Engage", warning or state.message, "ready")

    def _following(self, source: str, remark: str, now: float) -> Headline:
        state = self._reports.state
        if source == "mmg" and state.values.get("source") == "fallback":
            reason = "muscle signals, because the markers are lost"
            return Headline("Following", reason, remark or self._trouble("mocap", now), "waiting")
        if remark:
            return Headline("Following", _clause(remark), "", "waiting")
        reason = "muscle signals" if source == "mmg" else "motion capture"
        estimator = self._reports.current(_CHAINS[source][-1], now).message
        return Headline("Following", reason, estimator[:1].upper() + estimator[1:], "moving")

    def _trouble(self, source: str, now: float) -> str:
        """Say what keeps a source's angles from coming; nothing if its estimator is content."""
        reports = self._reports
        chain = [reports.current(name, now) for name in _CHAINS[source] if name in reports.nodes]
        if not chain or chain[-1].level == OK:
            return ""
        # Those after the first node that passes nothing on can only say that they are waiting.
        idle = (node for node in chain if node.level >= ERROR or not node.number("rate_hz"))
        return next(idle, chain[-1]).message

    def _remember(self, state: Report, trouble: str, now: float) -> None:
        if state.level != ERROR:
            self._halted, self._cause = math.inf, ""
            return
        self._halted = min(self._halted, now)
        if trouble and now - self._halted < _EXPLAINED_WITHIN:
            self._cause = trouble


def _clause(sentence: str) -> str:
    """Return a sentence as it reads after a colon; names such as VRPN and Palm1 keep their case."""
    first = sentence.split(" ")[0].rstrip(":;,.")
    is_plain = first.isalpha() and first[1:] == first[1:].lower()
    return (sentence[:1].lower() + sentence[1:] if is_plain else sentence).removesuffix(".")

"""What the set-up check finds, and the settings that it drafts."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from ..settings.base import changed
from ..settings.config import Config


class Finding(NamedTuple):
    """One result of the set-up check.

    Attributes:
        level: A "fault" keeps the arm from following; a "note" does not.
        subject: What was checked.
        text: What was seen and, if it is wrong, what to do.
        changes: Settings, by dotted name, that would put it right.
        table: Rows of details, the first being the headings.
    """

    level: Literal["ok", "note", "fault"]
    subject: str
    text: str
    changes: Mapping[str, Any] = MappingProxyType({})
    table: tuple[tuple[str, ...], ...] = ()


def draft_config(config: Config, findings: Iterable[Finding]) -> Config:
    """Return the settings with every change that the findings propose."""
    return changed(config, {k: v for finding in findings for k, v in finding.changes.items()})

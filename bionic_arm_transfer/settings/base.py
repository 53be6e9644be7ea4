"""Settings as self-checking dataclasses, from which YAML keys and ROS parameters derive.

A field may be a bool, int, float, str or Literal, a tuple of one of those, another settings class,
or a dict from a name to any of these.
"""

import math
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar, get_args, get_origin

from ..errors import InputError, naming, suggest

Value = TypeVar("Value")
Kind = TypeVar("Kind", bound="Settings")

_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def setting(
    default: Value,
    description: str,
    *,
    low: float = -math.inf,
    high: float = math.inf,
    live: bool = False,
    path: bool = False,
) -> Value:
    """Declare a setting.

    Args:
        default: Its value unless the user gives one.
        description: One sentence for the manual and the ROS parameter, with the unit.
        low: The smallest number allowed.
        high: The largest number allowed.
        live: Whether a running node accepts a new value.
        path: Whether it names files; a settings file gives those relative to itself.
    """
    metadata = {"description": description, "low": low, "high": high, "live": live, "path": path}
    return field(default_factory=lambda: copy(default), metadata=metadata)


@dataclass(frozen=True)
class Settings:
    """Base of all settings. Subclasses are frozen dataclasses with ``setting`` fields."""

    def __post_init__(self) -> None:
        for item in fields(self):
            with naming(item.name):
                value = _convert(item.type, getattr(self, item.name), item.metadata)
            object.__setattr__(self, item.name, value)
        self.check()

    def check(self) -> None:
        """Raise ``InputError`` if the values, each valid by itself, do not go together."""


def build(kind: type[Kind], values: Any) -> Kind:
    """Build settings from nested mappings, refusing unknown keys."""
    known = [item.name for item in fields(kind)]
    given = {}
    for key, value in _mapping(values).items():
        name = str(key).lower()
        if name not in known:
            raise InputError(f"unknown setting '{key}'. {suggest(name, known)}")
        if name in given:
            raise InputError(f"'{name}' is given twice.")
        given[name] = value
    return kind(**given)


def changed(settings: Kind, changes: Mapping[str, Any]) -> Kind:
    """Return a copy with the values that ``changes`` gives by dotted name."""
    return build(type(settings), nest({**flatten(settings), **changes}))


def nest(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return values by dotted name as nested mappings."""
    tree: dict[str, Any] = {}
    for name, value in values.items():
        *parents, key = name.split(".")
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {})
            if not isinstance(branch, dict):
                raise InputError(f"unknown setting '{name}': '{parent}' is a single value.")
        branch[key] = value
    return tree


def walk(settings: Settings) -> Iterator[tuple[str, Any, Mapping[str, Any]]]:
    """Yield the dotted name, value and ``setting`` arguments of every single value."""

    def leaves(name: str, value: Any, about: Mapping[str, Any]) -> Iterator[Any]:
        if isinstance(value, Settings):
            yield from ((f"{name}.{key}", *rest) for key, *rest in walk(value))
        elif isinstance(value, dict):
            for key, entry in value.items():
                yield from leaves(f"{name}.{key}", entry, about)
        else:
            yield name, value, about

    for item in fields(settings):
        yield from leaves(item.name, getattr(settings, item.name), item.metadata)


def flatten(settings: Settings) -> dict[str, Any]:
    """Return every value by its dotted name."""
    return {name: value for name, value, _ in walk(settings)}


def differences(settings: Settings) -> dict[str, Any]:
    """Return the values that are not the defaults, by dotted name."""
    defaults = flatten(type(settings)())
    return {
        name: value for name, value in flatten(settings).items() if value != defaults.get(name, ())
    }


def _mapping(value: Any) -> Mapping[Any, Any]:
    if value is not None and not isinstance(value, Mapping):
        raise InputError(f"expected 'key: value' lines, got {value!r}.")
    return value or {}


def _convert(kind: Any, value: Any, about: Mapping[str, Any]) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        for choice in arguments:
            if str(value).casefold() == str(choice).casefold():
                return choice
        raise InputError(f"{value!r} is not allowed. {suggest(str(value), map(str, arguments))}")
    if origin is tuple:
        if isinstance(value, str | Mapping) or not hasattr(value, "__iter__"):
            value = [] if value is None else [value]
        if arguments[-1] is not Ellipsis and len(value) != len(arguments):
            raise InputError(f"expected {len(arguments)} values, got {len(value)}.")
        return tuple(_convert(arguments[0], entry, about) for entry in value)
    if origin is dict:
        return {
            str(key): _convert(arguments[1], entry, about) for key, entry in _mapping(value).items()
        }
    if issubclass(kind, Settings):
        return value if isinstance(value, kind) else build(kind, value)
    return _convert_single(kind, value, about)


def _convert_single(kind: Any, value: Any, about: Mapping[str, Any]) -> Any:
    if kind is str and (value is None or hasattr(value, "__fspath__")):
        return str(value or "")
    if kind is float and isinstance(value, str):
        # YAML 1.1 reads 1e-3 as text.
        try:
            value = float(value)
        except ValueError:
            hint = " Write decimals with a point." if "," in value else ""
            raise InputError(f"expected a number, got {value!r}.{hint}") from None
    fits = isinstance(value, (int, float) if kind is float else kind)
    if not fits or isinstance(value, bool) != (kind is bool):
        raise InputError(f"expected {_WORDS[kind]}, got {value!r}.")
    if kind in (int, float) and not (abs(value) < 1e300 and about["low"] <= value <= about["high"]):
        raise InputError(f"{value} is outside {about['low']:g} to {about['high']:g}.")
    return kind(value)

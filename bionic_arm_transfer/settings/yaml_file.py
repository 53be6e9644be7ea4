"""Reading the YAML files that users write."""

import re
from pathlib import Path
from typing import Any

import yaml

from ..errors import InputError
from ..files import check_readable

MAX_BYTES = 1_000_000


class _Loader(yaml.SafeLoader):
    """Refuses a key given twice, of which YAML keeps the last, and aliases, which can explode."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.MarkedYAMLError(
                problem="aliases (*name) are not supported; write the value out",
                problem_mark=self.peek_event().start_mark,
            )
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"'{key.value}' is given twice", problem_mark=key.start_mark
                )
            seen.add(key.value)
        return mapping

    def construct_whole_number(self, node: Any) -> int:
        """Read 010 as ten, where YAML 1.1 takes it for octal."""
        if re.fullmatch(r"[-+]?[0-9][0-9_]*", self.construct_scalar(node)):
            return int(node.value.replace("_", ""))
        return self.construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_whole_number)


def parse_yaml(text: str | bytes, origin: str) -> Any:
    """Return what a YAML text holds; ``origin`` names it in errors."""
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{origin}{line}: {error.problem}.") from None
    except yaml.YAMLError:
        raise InputError(f"{origin} is not UTF-8 text; save it as UTF-8.") from None
    except (RecursionError, ValueError, LookupError, AttributeError) as error:
        # PyYAML lets these through for deep nesting and for tagged or date-like values.
        raise InputError(f"{origin} is not plain YAML: {error}.") from None


def read_yaml(path: Path) -> Any:
    """Return what a YAML file of at most 1 MB holds."""
    check_readable(path, MAX_BYTES)
    return parse_yaml(path.read_bytes(), str(path))

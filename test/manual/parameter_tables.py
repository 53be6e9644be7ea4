"""Writes the parameter tables of the manual from the settings classes."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Literal, get_args, get_origin

from bionic_arm_transfer.settings.base import Settings
from bionic_arm_transfer.settings.config import SHARED, Config
from bionic_arm_transfer.settings.player import PlayerSettings
from bionic_arm_transfer.settings.trainer import TrainerSettings

PAGE = Path(__file__).parents[2] / "docs" / "interfaces.md"
MARK = "<!-- Written by `python test/manual/parameter_tables.py`. -->\n"
ELSEWHERE = {**SHARED, "player.recording": "recording", "recording.bodies": "mocap_source.bodies"}


def is_settings(kind):
    return get_origin(kind) is None and issubclass(kind, Settings)


def rows(section, kind, prefix=""):
    for field in fields(kind):
        name, about = prefix + field.name, field.metadata
        entry = get_args(field.type)[1] if get_origin(field.type) is dict else None
        if origin := ELSEWHERE.get(f"{section}.{name}"):
            yield f"| `{name}` | | As `{origin}`. |"
        elif is_settings(field.type):
            yield from rows(section, field.type, f"{name}.")
        elif entry and is_settings(entry):
            yield f"| `{name}.NAME` | | {about['description']} |"
            yield from rows(section, entry, f"{name}.NAME.")
        else:
            default = "" if entry else f"`{json.dumps(field.default_factory())}`"
            words = about["description"].replace("<", "&lt;")
            if get_origin(field.type) is Literal:
                words += f" One of {', '.join(f'`{value}`' for value in get_args(field.type))}."
            name += ".NAME" * bool(entry)
            yield f"| `{name}` | {default} | {words}{' *Live.*' * about['live']} |"


def page():
    sections = {field.name: field.type for field in fields(Config)}
    started_by_graph = {"trainer": TrainerSettings, "player": PlayerSettings}
    text = PAGE.read_text(encoding="utf-8").split(MARK)[0] + MARK
    for section, kind in {**sections, **started_by_graph}.items():
        note = "\nParameters only; not in the settings file.\n" * (section in started_by_graph)
        table = ["| Key | Default | Meaning |", "|---|---|---|", *rows(section, kind)]
        text += f"\n### {section}\n{note}\n" + "\n".join(table) + "\n"
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")

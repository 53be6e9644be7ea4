"""The settings file: a section for each node, and a few for the commands."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ..errors import InputError, naming
from ..files import atomic_path
from .angles import AnglesSettings
from .base import Kind, Settings, build, changed, differences, flatten, nest, setting, walk
from .bridge import BridgeSettings
from .console import ConsoleSettings
from .imu_source import ImuSourceSettings
from .marker_filter import MarkerFilterSettings
from .mmg_angles import MmgAnglesSettings
from .mmg_source import MmgSourceSettings
from .mmg_training import MmgTrainingSettings
from .mocap_source import MocapSourceSettings
from .recorder import RecorderSettings
from .recording import RecordingSettings
from .servo_driver import ServoDriverSettings
from .sim_arm import SimArmSettings
from .sim_person import SimPersonSettings
from .swarm import SwarmSettings
from .yaml_file import parse_yaml, read_yaml

VERSION = 1

# Several nodes need these facts. The file states each once, and the graph hands it on.
SHARED = {
    "imu_source.side": "angles.side",
    "sim_person.side": "angles.side",
    "servo_driver.robot": "bridge.robot",
    "servo_driver.controller": "bridge.controller",
    "sim_arm.robot": "bridge.robot",
    "sim_arm.controller": "bridge.controller",
}


@dataclass(frozen=True)
class Config(Settings):
    """Everything that a user can set."""

    mocap_source: MocapSourceSettings = setting(MocapSourceSettings(), "")
    marker_filter: MarkerFilterSettings = setting(MarkerFilterSettings(), "")
    angles: AnglesSettings = setting(AnglesSettings(), "")
    mmg_source: MmgSourceSettings = setting(MmgSourceSettings(), "")
    mmg_angles: MmgAnglesSettings = setting(MmgAnglesSettings(), "")
    imu_source: ImuSourceSettings = setting(ImuSourceSettings(), "")
    bridge: BridgeSettings = setting(BridgeSettings(), "")
    servo_driver: ServoDriverSettings = setting(ServoDriverSettings(), "")
    sim_arm: SimArmSettings = setting(SimArmSettings(), "")
    sim_person: SimPersonSettings = setting(SimPersonSettings(), "")
    console: ConsoleSettings = setting(ConsoleSettings(), "")
    recorder: RecorderSettings = setting(RecorderSettings(), "")
    recording: RecordingSettings = setting(RecordingSettings(), "")
    swarm: SwarmSettings = setting(SwarmSettings(), "")
    mmg_training: MmgTrainingSettings = setting(MmgTrainingSettings(), "")

    def check(self) -> None:
        """Refuse sections that disagree, and a second statement of a shared fact."""
        if self.servo_driver.port and self.bridge.output != "trajectory":
            raise InputError("bridge.output: the servo driver takes only 'trajectory'.")
        for name, origin in SHARED.items():
            section, key = name.split(".")
            settings = getattr(self, section)
            if getattr(settings, key) != getattr(type(settings)(), key):
                raise InputError(f"{name}: set {origin} instead; it is handed on from there.")

    def for_node(self, node: str) -> Settings:
        """Return a node's section with the shared facts filled in."""
        shared = {}
        for name, origin in SHARED.items():
            if name.startswith(f"{node}."):
                section, key = origin.split(".")
                shared[name.split(".")[1]] = getattr(getattr(self, section), key)
        settings = getattr(self, node)
        return type(settings)(**{**vars(settings), **shared})


def load_config(path: Path) -> Config:
    """Read a settings file. File names in it are relative to its own folder."""
    values = read_yaml(path)
    with naming(path):
        if isinstance(values, dict):
            version = values.pop("version", VERSION)
            if version not in (VERSION, str(VERSION)):
                raise InputError(
                    f"this is format version {version!r}, and this release reads {VERSION}."
                )
        return _with_absolute_paths(build(Config, values), path.parent)


def write_config(config: Config, path: Path) -> None:
    """Write the settings that are not the defaults."""
    values = {"version": VERSION, **nest(differences(config))}
    text = yaml.safe_dump(values, sort_keys=False, allow_unicode=True)
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def overridden(config: Config, assignments: Iterable[str]) -> Config:
    """Apply changes written as ``section.key=value``. File names are relative to here."""
    return _with_absolute_paths(assigned(config, assignments), Path())


def assigned(settings: Kind, assignments: Iterable[str]) -> Kind:
    """Apply changes written as ``key=value``, where the value is YAML unless the key takes text."""
    current = flatten(settings)
    changes: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"Expected section.key=value, got '{assignment}'.")
        is_text = isinstance(current.get(name), str) or ".markers." in name
        changes[name] = text if is_text else parse_yaml(text, name)
    return changed(settings, changes)


def _with_absolute_paths(config: Config, folder: Path) -> Config:
    def absolute(name: str) -> str:
        return str(folder.absolute() / Path(name).expanduser())

    try:
        changes = {
            name: absolute(value) if isinstance(value, str) else tuple(map(absolute, value))
            for name, value, about in walk(config)
            if about["path"] and value
        }
    except RuntimeError as error:
        raise InputError(f"A file name starts with an unknown user: {error}") from None
    return changed(config, changes)

"""A user's own marker set: a YAML file of 'role: marker' lines."""

from pathlib import Path

from ..errors import InputError, naming
from ..marker_sets import role_named
from ..settings.recording import RecordingSettings
from ..settings.yaml_file import read_yaml


def given_markers(settings: RecordingSettings) -> dict[str, str]:
    """Return the markers that the user has named by role, in a file and one by one."""
    from_file = read_marker_set(Path(settings.marker_set)) if settings.marker_set else {}
    return from_file | {role_named(role): name for role, name in settings.markers.items()}


def read_marker_set(path: Path) -> dict[str, str]:
    """Return the NAME or NAME+NAME of each role in a file, where a list also gives a midpoint."""
    entries = read_yaml(path)
    if not isinstance(entries, dict):
        raise InputError(f"{path} should hold lines like 'Elbow: EPICl+EPICm'.")
    markers: dict[str, str] = {}
    for key, value in entries.items():
        with naming(path):
            role = role_named(str(key))
        parts = value if isinstance(value, list) else ["" if value is None else value]
        if not all(isinstance(part, str) for part in parts):
            raise InputError(f"{path}: {role} needs a marker's name. Put a number in quotes.")
        if role in markers:
            raise InputError(f"{path}: {role} is given twice.")
        markers[role] = "+".join(parts)
    return markers

"""Options that several commands share. Most are short ways to write one setting."""

from argparse import Action, ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..settings.config import Config, load_config, overridden


class _Assign(Action):
    """Notes the option's value, after the prefix in ``const``, as an assignment."""

    def __call__(self, parser: ArgumentParser, to: Namespace, value: Any, _: Any = None) -> None:
        to.assignments = [*(to.assignments or ()), f"{self.const}{value}"]


def add_setting(parser: ArgumentParser, option: str, setting: str, **details: Any) -> None:
    """Add an option that stands for ``--set <setting>=VALUE``."""
    if "choices" not in details:
        details.setdefault("metavar", option.lstrip("-").upper())
    parser.add_argument(option, action=_Assign, dest="assignments", const=f"{setting}=", **details)


def add_config_arguments(parser: ArgumentParser) -> None:
    """Add ``--config`` and ``--set``."""
    parser.add_argument("--config", type=Path, metavar="FILE", help="a settings file")
    parser.add_argument(
        "--set",
        action=_Assign,
        dest="assignments",
        const="",
        metavar="SECTION.KEY=VALUE",
        help="change one setting; may be repeated",
    )


def add_recording_arguments(parser: ArgumentParser, several: bool = True) -> None:
    """Add the recordings, as a list, and the options that say how to read them."""
    parser.add_argument(
        "recordings", nargs="+" if several else 1, type=Path, metavar="REC", help="a file or bag"
    )
    parser.add_argument(
        "--marker",
        action=_Assign,
        dest="assignments",
        const="recording.markers.",
        metavar="ROLE=NAME[+NAME]",
        help="the marker of a role; two names give their midpoint",
    )
    add_setting(
        parser, "--markers", "recording.marker_set", metavar="FILE", help="a YAML marker set"
    )
    add_setting(parser, "--subject", "recording.subject", help="whose markers, of several people")
    add_topic_argument(parser)
    add_setting(parser, "--up", "recording.up", choices=["y", "z"], help="the axis that is up")
    add_setting(parser, "--unit", "recording.unit", choices=["m", "cm", "mm"], help="length unit")
    add_side_argument(parser)


def add_topic_argument(parser: ArgumentParser) -> None:
    """Add ``--topic``."""
    add_setting(parser, "--topic", "recording.topic", help="which topic, where a bag has a choice")


def add_side_argument(parser: ArgumentParser) -> None:
    """Add ``--side``."""
    add_setting(parser, "--side", "angles.side", choices=["right", "left"], help="which arm")


def add_method_arguments(parser: ArgumentParser) -> None:
    """Add ``--method`` and ``--model``."""
    add_setting(
        parser,
        "--method",
        "angles.method",
        choices=["fused", "geometric", "forest"],
        help="how markers become angles (default: fused)",
    )
    add_setting(parser, "--model", "angles.model", metavar="FILE", help="a trained mocap model")


def add_estimator_arguments(parser: ArgumentParser) -> None:
    """Add ``--calibration``, ``--method`` and ``--model``."""
    parser.add_argument(
        "--calibration",
        type=Path,
        metavar="REC",
        help="a recording of the calibration pose, or a saved calibration "
        "(default: a bag's own, or else worked out from the motion)",
    )
    add_method_arguments(parser)


def add_robot_arguments(parser: ArgumentParser) -> None:
    """Add ``--robot``, ``--base`` and ``--tip``."""
    add_setting(parser, "--robot", "bridge.robot.urdf", metavar="URDF", help="URDF or xacro file")
    add_setting(parser, "--base", "bridge.robot.base", metavar="LINK", help="the arm's first link")
    add_setting(parser, "--tip", "bridge.robot.tip", metavar="LINK", help="the arm's last link")


def config_from(arguments: Namespace) -> Config:
    """Return the settings file's values, or the defaults, with the options applied."""
    path = getattr(arguments, "config", None)
    return overridden(load_config(path) if path else Config(), arguments.assignments or ())


def outputs_for(recordings: Sequence[Path], out: Path) -> list[Path]:
    """Return each recording's CSV: ``out`` itself for one, ``out/<stem>.csv`` for several."""
    if len(recordings) == 1 and not out.is_dir():
        outputs = [out]
    else:
        outputs = [out / f"{recording.stem}.csv" for recording in recordings]
    inputs = {recording.resolve() for recording in recordings}
    sources: dict[Path, Path] = {}
    for recording, output in zip(recordings, outputs, strict=True):
        if output.resolve() in inputs:
            raise InputError(f"The output {output} would overwrite a recording; choose another.")
        if sources.setdefault(output, recording) != recording:
            raise InputError(
                f"{sources[output]} and {recording} would both be written to {output}; "
                "run them one at a time."
            )
    return outputs

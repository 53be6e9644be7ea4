"""Options of the commands that run on ROS, and how those commands are ended."""

import math
import signal
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import fields

from ..errors import InputError, require_extra
from ..settings.run import RunSettings
from . import options


def add_duration(parser: ArgumentParser) -> None:
    """Add ``--duration``."""
    parser.add_argument(
        "--duration",
        type=float,
        default=math.inf,
        metavar="S",
        help="end this many seconds after everything is up (default: at Ctrl-C)",
    )


def add_run_option(parser: ArgumentParser, name: str) -> None:
    """Add the option for a field of ``RunSettings``."""
    field = next(field for field in fields(RunSettings) if field.name == name)
    option, description = f"--{name.replace('_', '-')}", field.metadata["description"]
    if field.type is bool:
        parser.add_argument(option, action="store_true", help=description)
    else:
        default = getattr(RunSettings(), name)
        parser.add_argument(option, type=type(default), default=default, help=description)


def add_arguments(parser: ArgumentParser, sources: list[str]) -> None:
    """Add the options of every command that runs a graph."""
    for name in ("headless", "record", "namespace"):
        add_run_option(parser, name)
    add_duration(parser)
    options.add_setting(parser, "--source", "bridge.source", choices=sources, help="what to follow")
    options.add_robot_arguments(parser)
    options.add_config_arguments(parser)


def run_settings(arguments: Namespace) -> RunSettings:
    """Return what the options ask of this run."""
    require_extra("ros", "Without a sourced ROS 2 installation, this command", "rclpy")
    if not arguments.duration > 0:
        raise InputError(f"--duration must be more than 0 s, not {arguments.duration:g}.")
    given = vars(arguments)
    names = [field.name for field in fields(RunSettings) if field.name in given]
    return RunSettings(**{name: given[name] for name in names})


def catch_interruptions() -> Callable[[], bool]:
    """Return a function that tells whether Ctrl-C, SIGTERM or a hang-up has come since."""
    caught: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, frame: caught.append(number))
    return lambda: bool(caught)

"""``bionic-arm record``: record a running graph to a bag."""

import math
import signal
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from ..errors import InputError
from ..settings.run import RunSettings
from .progress import notify
from .running import add_run_option, require_ros


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "-o", "--out", type=Path, help="the new bag's folder (default: by the time, in ROS_HOME)"
    )
    parser.add_argument(
        "--duration",
        type=float,
        default=math.inf,
        metavar="S",
        help="end after this many seconds (default: at Ctrl-C)",
    )
    add_run_option(parser, "namespace")


def run(arguments: Namespace) -> None:
    """Record until Ctrl-C or the end of the duration."""
    require_ros()
    namespace = RunSettings(namespace=arguments.namespace).namespace
    if not arguments.duration > 0:
        raise InputError(f"--duration must be more than 0 s, not {arguments.duration:g}.")
    if arguments.out and arguments.out.exists():
        raise InputError(f"{arguments.out} exists already. Name a new folder for the bag.")
    interrupted: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, frame: interrupted.append(number))

    from ..nodes.recorder_probe import RecordingProbe
    from ..recordings.bag_writer import new_bag_path

    path = arguments.out or new_bag_path("")
    with closing(RecordingProbe(namespace)) as probe:
        notify(f"Recording to {path}. Ctrl-C ends it.")
        recording = probe.record(path, arguments.duration, lambda: bool(interrupted))
    print(f"Recorded {recording.summary()}.")
    if not recording.has_input:
        notify("No sensor was heard. Is the graph running, in this namespace and ROS_DOMAIN_ID?")

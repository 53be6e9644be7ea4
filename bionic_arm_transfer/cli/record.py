"""``bionic-arm record``: record a running graph to a bag."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from ..errors import InputError
from .progress import notify
from .run_options import add_duration, add_run_option, catch_interruptions, run_settings


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "-o", "--out", type=Path, help="the new bag's folder (default: by the time, in ROS_HOME)"
    )
    add_duration(parser)
    add_run_option(parser, "namespace")


def run(arguments: Namespace) -> None:
    """Record until Ctrl-C or the end of the duration."""
    namespace = run_settings(arguments).namespace
    if arguments.out and arguments.out.exists():
        raise InputError(f"{arguments.out} exists already. Name a new folder for the bag.")
    interrupted = catch_interruptions()

    from ..nodes.recorder_probe import RecordingProbe
    from ..recordings.bag_writer import new_bag_path

    path = arguments.out or new_bag_path("")
    with closing(RecordingProbe(namespace)) as probe:
        notify(f"Recording to {path}. Ctrl-C ends it.")
        recording = probe.record(path, arguments.duration, interrupted)
    print(f"Recorded {recording.summary()}.")
    if not recording.has_input:
        notify("No sensor was heard. Is the graph running, in this namespace and ROS_DOMAIN_ID?")

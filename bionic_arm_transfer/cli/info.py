"""``bionic-arm info``: what a recording holds, and how its markers were matched."""

from argparse import ArgumentParser, Namespace

from ..marker_sets import printable
from . import options

_LABEL_WIDTH = 17


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    options.add_recording_arguments(parser)
    options.add_config_arguments(parser)


def run(arguments: Namespace) -> None:
    """Print a description of each recording."""
    from ..recordings.markers import find_recordings
    from ..recordings.summary import describe

    config = options.config_from(arguments)
    for number, path in enumerate(find_recordings(arguments.recordings)):
        lines = list(describe(path, config.recording, config.angles.side))
        print("\n" * (number > 0) + str(path))
        for label, text in lines:
            print(f"{label:{_LABEL_WIDTH}}{printable(text)}")

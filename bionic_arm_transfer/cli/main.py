"""The entry point: finds the command, runs it, and turns wrong input into one message."""

import argparse
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from ..errors import InputError

# Each command is a module of this package with `add_arguments(parser)` and `run(arguments)`.
# Only the one that is asked for is imported.
COMMANDS = {
    "demo": "run the whole graph on a simulated person and arm",
    "teleop": "run the whole graph on real devices",
    "replay": "run the whole graph on a recording or bag",
    "record": "record a running graph to a bag",
    "doctor": "check the set-up and say what to do about each fault",
    "info": "show what a recording holds and how its markers were matched",
    "angles": "write the joint angles of recordings as CSV",
    "simulate": "write the commands that the bridge would send as CSV",
    "train": "train a mocap or an MMG model",
    "mmg": "write the angles that an MMG model estimates as CSV",
    "evaluate": "write an HTML and JSON report on recordings",
}


def parse(words: Sequence[str]) -> argparse.Namespace:
    """Return a command line's arguments; their ``run`` takes them and does the command."""
    parser = argparse.ArgumentParser(
        prog="bionic-arm", description="Make a 7-joint robot arm follow a person's arm."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in words[:1]:
            module = import_module(f"{__package__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(words)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return 0 if it is done or 2 if its input is wrong."""
    # Ending through an exception lets half-written files be removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv)
        return arguments.run(arguments) or 0
    except InputError as error:
        print(f"bionic-arm: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130

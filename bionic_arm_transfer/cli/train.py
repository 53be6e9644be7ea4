"""``bionic-arm train``: one sub-command for each kind of model."""

from argparse import ArgumentParser, Namespace

from . import train_mmg, train_mocap

_KINDS = {
    "mocap": (train_mocap, "train the forests that follow an arm through hidden markers (PSO-RF)"),
    "mmg": (train_mmg, "train a model that reads angles from muscle vibration (SMA-BLS)"),
}


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the sub-commands."""
    kinds = parser.add_subparsers(dest="kind", required=True)
    for name, (module, summary) in _KINDS.items():
        module.add_arguments(kinds.add_parser(name, help=summary, description=summary))


def run(arguments: Namespace) -> None:
    """Run the chosen sub-command."""
    module, _ = _KINDS[arguments.kind]
    module.run(arguments)

"""``bionic-arm train mocap``: a model from recordings."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from . import options
from .progress import notify, progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.epilog = (
        "REC may be a folder. The recordings in one folder are one person's, and a file there "
        "with 'static' or 'calibration' in its name calibrates them."
    )
    options.add_recording_arguments(parser)
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="MODEL", help="a new file")
    parser.add_argument(
        "--calibration",
        type=Path,
        metavar="REC",
        help="one calibration for all recordings (default: each folder's own)",
    )
    parser.add_argument(
        "--simulated", type=int, default=0, metavar="N", help="also train on N simulated people"
    )
    options.add_setting(parser, "--seed", "swarm.seed", help="the same seed gives the same model")
    options.add_setting(parser, "--jobs", "swarm.jobs", help="threads (default: one a core)")
    options.add_setting(
        parser, "--scheduler", "swarm.scheduler", metavar="ADDRESS", help="a Dask scheduler to use"
    )
    options.add_config_arguments(parser)


def run(arguments: Namespace) -> None:
    """Train the model, save it and print its scores."""
    from ..workflows.train_mocap import train_mocap

    config = options.config_from(arguments)
    with progress_bar("Training") as progress:
        scores = train_mocap(
            arguments.recordings,
            arguments.out,
            config,
            progress,
            arguments.calibration,
            notify,
            arguments.simulated,
        )
    print(f"Saved {arguments.out}. Its scores on the people or trials left out:")
    for name, value in scores.items():
        print(f"  {name:<24}{value:.3f}")

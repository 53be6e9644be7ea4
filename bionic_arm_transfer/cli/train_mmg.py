"""``bionic-arm train mmg``: an SMA-BLS model from labelled accelerometer recordings."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ..settings.base import changed
from . import options
from .progress import notify, progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "recordings", nargs="+", type=Path, metavar="REC_OR_DIR", help="a file, bag or folder"
    )
    options.add_topic_argument(parser)
    parser.add_argument("-o", "--out", type=Path, required=True, help="the model file to write")
    parser.add_argument(
        "--target",
        nargs="+",
        action="extend",
        dest="targets",
        metavar="COLUMN",
        help="what to estimate (default: every labelled joint that can be learned)",
    )
    options.add_setting(
        parser,
        "--labels",
        "mmg_training.labels",
        choices=["imu", "mocap"],
        help="whose angles in a bag are the labels (default: mocap if it is there)",
    )
    parser.add_argument(
        "--label-file",
        nargs="+",
        action="extend",
        dest="label_files",
        metavar="CSV",
        help="for each recording, a table of labels on the same clock",
    )
    options.add_setting(
        parser,
        "--update",
        "mmg_training.update",
        metavar="MODEL",
        help="update this model quickly, after the sensors were put on again",
    )
    options.add_config_arguments(parser)


def run(arguments: Namespace) -> None:
    """Train, and print the validation scores."""
    from ..workflows.train_mmg import train_mmg

    config = options.config_from(arguments)
    lists = {name: given for name in ("targets", "label_files") if (given := vars(arguments)[name])}
    config = replace(config, mmg_training=changed(config.mmg_training, lists))
    with progress_bar("Training") as progress:
        scores = train_mmg(arguments.recordings, arguments.out, config, progress)
    for note in scores["notes"]:
        notify(note)
    kind = "simulated data" if scores["simulated"] else "data"
    print(f"{arguments.out}: {scores['seconds']:.0f} s of {kind}. R2 on time blocks held out:")
    for name, r2 in scores["validation_r2_by_target"].items():
        print(f"  {name:<20} {r2:.3f}")
    if config.mmg_training.update:
        print(f"Before the update, the mean R2 on this data was {scores['r2_before_update']:.3f}.")

"""``bionic-arm angles``: joint angles of recordings, as CSV."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from . import options
from .progress import notify, progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    options.add_recording_arguments(parser)
    parser.add_argument(
        "-o", "--out", type=Path, required=True, help="a CSV file, or a folder for several"
    )
    options.add_estimator_arguments(parser)
    parser.add_argument("--smooth", action="store_true", help="also smooth backwards (not causal)")
    options.add_setting(
        parser,
        "--convention",
        "angles.convention",
        choices=["signed", "paper"],
        help="paper gives the unsigned angles of its equations 6 to 12",
    )
    options.add_config_arguments(parser)


def run(arguments: Namespace) -> None:
    """Write a CSV for each recording."""
    from ..workflows.angles import MocapJob, write_angles

    outputs = options.outputs_for(arguments.recordings, arguments.out)
    job = MocapJob(options.config_from(arguments), arguments.calibration, notify)
    for recording, output in zip(arguments.recordings, outputs, strict=True):
        with progress_bar(recording.name) as progress:
            track = job.angles(recording, arguments.smooth, progress)
            write_angles(output, track)
        print(f"{output}: {len(track.times)} frames, {track.trusted.mean():.1%} trusted")

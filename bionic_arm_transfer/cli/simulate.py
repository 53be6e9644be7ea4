"""``bionic-arm simulate``: the commands that the bridge would send for recordings, as CSV."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError, naming
from . import options
from .progress import notify, progress_bar

if TYPE_CHECKING:
    from ..workflows.simulate import Commands

_ANGLES = 0.7  # Their share of the progress.


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    options.add_recording_arguments(parser)
    parser.add_argument(
        "-o", "--out", type=Path, required=True, help="a CSV file, or a folder for several"
    )
    options.add_estimator_arguments(parser)
    options.add_robot_arguments(parser)
    parser.add_argument(
        "--speed", type=float, default=1.0, help="fraction of full speed; a real arm starts at 0.1"
    )
    options.add_config_arguments(parser)


def run(arguments: Namespace) -> None:
    """Write a CSV for each recording."""
    from ..samples import stage
    from ..workflows.angles import MocapJob
    from ..workflows.simulate import Simulation, write_commands

    outputs = options.outputs_for(arguments.recordings, arguments.out)
    config = options.config_from(arguments)
    if config.angles.convention == "paper":
        raise InputError("The paper's angles are unsigned and cannot drive a robot.")
    simulation = Simulation(config.bridge, arguments.speed)
    for note in simulation.notes:
        notify(note)
    job = MocapJob(config, arguments.calibration, notify)
    for recording, output in zip(arguments.recordings, outputs, strict=True):
        with progress_bar(recording.name) as progress:
            angles = job.angles(recording, progress=stage(progress, 0, _ANGLES))
            with naming(recording):
                commands = simulation.run(angles, stage(progress, _ANGLES, 1))
            write_commands(output, commands)
        print(f"{output}: {_summary(commands)}")


def _summary(commands: "Commands") -> str:
    parts = [f"{len(commands.times)} frames"]
    for kind, hits in commands.limit_hits.items():
        if hits:
            counts = ", ".join(f"{joint} {frames}" for joint, frames in hits.items())
            parts.append(f"frames at the {kind} limit: {counts}")
    if commands.obstructed:
        parts.append(f"frames held back from a collision: {commands.obstructed}")
    if commands.losses:
        parts.append(f"stops for lost input, each followed by a ramp-in: {commands.losses}")
    return "; ".join(parts)

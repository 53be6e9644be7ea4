"""``bionic-arm mmg``: what a model estimates from accelerometer recordings, or their modes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError, require_extra
from . import options
from .progress import notify, progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("recordings", nargs="+", type=Path, metavar="REC", help="a file or bag")
    options.add_topic_argument(parser)
    parser.add_argument(
        "-o", "--out", type=Path, required=True, help="a CSV file, or a folder for several"
    )
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("--model", type=Path, help="a model from `bionic-arm train mmg`")
    job.add_argument(
        "--modes",
        metavar="CHANNEL",
        help="instead, decompose one channel: its modes go to the CSV and, with their envelope "
        "entropy beside that of other methods, to a PNG of the same name",
    )
    parser.add_argument("--quality", action="store_true", help="add a column of quality, 0 to 1")
    options.add_config_arguments(parser)


def run(arguments: Namespace) -> None:
    """Write a CSV for each recording."""
    outputs = options.outputs_for(arguments.recordings, arguments.out)
    jobs = list(zip(arguments.recordings, outputs, strict=True))
    topic = options.config_from(arguments).recording.topic
    if arguments.model:
        _estimate(jobs, topic, arguments.model, arguments.quality)
    else:
        _decompose(jobs, topic, arguments.modes)


def _estimate(jobs: list[tuple[Path, Path]], topic: str, model_path: Path, quality: bool) -> None:
    from ..mmg.model import MmgModel
    from ..workflows.mmg import estimate_recording, write_estimates

    if any(output.resolve() == model_path.resolve() for _, output in jobs):
        raise InputError(f"The output would overwrite the model {model_path}; choose another.")
    model = MmgModel.load(model_path)
    if model.simulated:
        notify(f"{model_path} was trained on simulated data.")
    for recording, output in jobs:
        with progress_bar(recording.name) as progress:
            track = estimate_recording(model, recording, progress, topic)
            write_estimates(output, model, track, quality)
        print(f"{output}: {len(track.times)} rows, {track.trusted.mean():.1%} trusted")


def _decompose(jobs: list[tuple[Path, Path]], topic: str, channel: str) -> None:
    require_extra("report", "Drawing the modes", "matplotlib")
    from ..workflows.mmg_modes import write_modes

    for recording, output in jobs:
        picture, entropies = write_modes(recording, channel, output, topic)
        print(f"{output}, {picture}. Envelope entropy of the MMG, in bits:")
        for method, entropy in entropies.items():
            print(f"  {method:<10} {entropy:.3f}")

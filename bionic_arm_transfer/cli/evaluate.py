"""``bionic-arm evaluate``: a report on how well the robot follows recordings."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import require_extra
from . import options
from .progress import notify, progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.epilog = (
        "REC may be a folder. Without --calibration, a file with 'static' or 'calibration' in its "
        "name calibrates the recordings beside it."
    )
    options.add_recording_arguments(parser)
    parser.add_argument(
        "-o",
        "--out",
        type=Path,
        default=Path("report.html"),
        help="the page, or a folder for it; the JSON goes beside it (default: report.html)",
    )
    options.add_estimator_arguments(parser)
    options.add_robot_arguments(parser)
    parser.add_argument(
        "--hide",
        action="append",
        default=[],
        metavar="ROLE",
        help="hide this marker, or palm for all three, to score the gaps; may be repeated",
    )
    parser.add_argument(
        "--gap",
        type=float,
        default=0.5,
        metavar="S",
        help="seconds hidden at a time (default: 0.5)",
    )
    parser.add_argument(
        "--simulate", action="store_true", help="simulate the robot even if a bag recorded it"
    )
    options.add_config_arguments(parser)


def run(arguments: Namespace) -> None:
    """Write the report, and print its main figures."""
    require_extra("report", "The report", "matplotlib", "dtaidistance")
    from ..evaluation.report import figure_text, headline
    from ..workflows.evaluate import Evaluation, report_paths, write_report

    page, figures = report_paths(arguments.out)
    config = options.config_from(arguments)
    evaluation = Evaluation(config, arguments.hide, arguments.gap, arguments.simulate, notify)
    with progress_bar("Evaluating") as progress:
        report = evaluation.report(arguments.recordings, arguments.calibration, progress)
        write_report(report, page, figures)
    for label, value in headline(report.mean).items():
        print(f"{label:<26}{figure_text(value):>7}")
    print(f"Wrote {page} and {figures}")

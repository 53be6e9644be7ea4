"""From recordings to a report on how well the robot follows them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..evaluation.gaps import hidden_markers, hide, roles_named
from ..evaluation.report import Report, to_html, to_json
from ..evaluation.scores import Run, Scores, score
from ..files import atomic_path, check_readable
from ..mocap.pipeline import estimate_angles
from ..samples import TRUSTED, Floats, Progress, ignore_progress
from ..settings.config import Config
from .angles import MocapJob
from .robot_run import RobotRunner, person_paths
from .trials import CalibratedRecording, read_trials

MOST_PLOTTED = 8
_FEWEST_FRAMES = 10
_MOST_JSON_BYTES = 200_000_000


class Evaluation:
    """Scores recordings, all with the same settings.

    Args:
        config: The estimator, the robot and the simulated servos' lag.
        hidden: Roles to hide again and again, so that the error in gaps can be measured.
        gap: For how long each time, in seconds.
        simulate: Whether to simulate the robot even for a bag that recorded it. Hiding implies it.
        notify: Takes a sentence for each file passed over and each thing assumed.
    """

    def __init__(
        self,
        config: Config,
        hidden: Sequence[str] = (),
        gap: float = 0.5,
        simulate: bool = False,
        notify: Callable[[str], None] = lambda sentence: None,
    ) -> None:
        if config.angles.convention == "paper":
            raise InputError("The paper's angles are unsigned and cannot drive a robot.")
        if not 0.01 <= gap <= 60:
            raise InputError(f"A gap of {gap:g} s is outside 0.01 to 60 s.")
        self._config, self._notify = config, notify
        self._hidden, self._gap = roles_named(hidden), gap
        self._simulate = simulate or bool(hidden)
        self._job, self._runner = MocapJob(config), RobotRunner(config)
        self._notes: list[str] = []

    def report(
        self,
        recordings: Sequence[Path],
        calibration: Path | None = None,
        progress: Progress = ignore_progress,
    ) -> Report:
        """Score files, bags and folders, which are calibrated as ``read_trials`` says."""
        self._notes = []
        for sentence in self._runner.notes:
            self._note(sentence)
        scores: list[Scores] = []
        worst: list[tuple[float, Run]] = []
        for recording in read_trials(recordings, self._config, calibration, self._note, progress):
            run = self.run(recording)
            scores.append(score(run))
            error = np.nan_to_num(scores[-1]["stages"]["arm"]["rmse_deg"], nan=np.inf)
            worst = sorted([*worst, (error, run)], key=lambda entry: -entry[0])[:MOST_PLOTTED]
        return Report(self._setup(), self._notes, scores, [run for _, run in worst])

    def run(self, recording: CalibratedRecording, reference: Floats | None = None) -> Run:
        """Run one recording through the chain. Its true angles, if known, are the ``reference``."""
        path, track, person = recording
        if len(track.times) < _FEWEST_FRAMES or not (np.diff(track.times) > 0).all():
            raise InputError(f"{path}: it needs {_FEWEST_FRAMES} frames, in the order of time.")
        if reference is None:
            reference = self._reference(recording)
        if self._hidden:
            track, _ = hide(track, self._hidden, self._gap)
        estimate = self._job.estimate(track, person)
        try:
            robot = self._runner.simulated(estimate, reference, person)
        except InputError as refusal:
            self._note(f"{path}: the robot cannot follow, because {refusal}")
            robot = self._runner.unmoved(len(reference))
        else:
            if not self._simulate:
                robot = self._runner.recorded(path, track.times, robot, person)
        if robot.limits.get("stops") and not robot.recorded:
            self._note(
                f"{path}: the arm stopped for lost input, and was engaged again at once. Its "
                "errors include the slow ramp-in that follows each stop."
            )
        paths = person_paths(reference, person)
        return Run(str(path), reference, estimate, hidden_markers(track), paths, robot)

    def _reference(self, recording: CalibratedRecording) -> Floats:
        _, track, person = recording
        geometric = replace(self._config.angles, method="geometric")
        smooth = estimate_angles(track, person, self._config.marker_filter, geometric, None, True)
        return np.where(smooth.quality >= TRUSTED, smooth.angles, np.nan)

    def _note(self, sentence: str) -> None:
        self._notes.append(sentence)
        self._notify(sentence)

    def _setup(self) -> dict[str, str]:
        config, model = self._config, self._job.model
        setup = {
            "method": f"{config.angles.method}, {config.angles.side} arm",
            "model": model.identity if model else "none",
            "robot": Path(config.bridge.robot.urdf).name or "the shipped 7-joint arm",
            "simulation": f"full speed, servos that lag by {1e3 * config.sim_arm.lag:g} ms",
        }
        if self._hidden:
            setup["hidden"] = (
                f"{', '.join(self._hidden)}, on purpose, for {self._gap:g} s at a time"
            )
        return setup


def report_paths(out: Path) -> tuple[Path, Path]:
    """Return the page and the JSON file for ``out``, which is either of them or a folder.

    Raises:
        InputError: It has another ending, or a JSON file that is no report would be replaced.
    """
    if out.is_dir() or not out.suffix:
        out = out / "report.html"
    if out.suffix.lower() not in (".html", ".htm", ".json"):
        raise InputError(f"Name the report's page, such as {out.with_suffix('.html')}.")
    page = out.with_suffix(".html") if out.suffix.lower() == ".json" else out
    figures = out.with_suffix(".json")
    if figures.is_file():
        check_readable(figures, _MOST_JSON_BYTES)
        content = figures.read_bytes()
        if content and b'"recordings"' not in content:
            raise InputError(f"{figures} exists and is not a report. Choose another name.")
    return page, figures


def write_report(report: Report, page: Path, figures: Path) -> None:
    """Write the HTML page and the JSON file."""
    for path, text in ((page, to_html(report)), (figures, to_json(report))):
        with atomic_path(path) as temporary:
            temporary.write_text(text, encoding="utf-8", errors="replace")

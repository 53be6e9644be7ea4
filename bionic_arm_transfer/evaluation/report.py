"""A report as one self-contained HTML page, and as JSON with the same figures."""

import json
import math
from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import PurePath
from typing import Any, NamedTuple

from .plots import joints_plot, paths_plot
from .report_text import ABOUT, CSS
from .scores import Run, Scores, mean_scores

VERSION = 1

Cell = str | int | float


class Report(NamedTuple):
    """What a report says.

    Attributes:
        setup: The method, model, robot and the like, in words.
        notes: Sentences on files passed over and things assumed.
        recordings: Each recording's figures.
        plotted: The runs to plot.
    """

    setup: dict[str, str]
    notes: list[str]
    recordings: list[Scores]
    plotted: list[Run]

    @property
    def mean(self) -> Scores:
        """The means over the recordings."""
        keys = ("trusted_percent", "stages", "paths")
        return mean_scores([{key: scores[key] for key in keys} for scores in self.recordings])


def to_json(report: Report) -> str:
    """Return the figures; one that has no value is null."""
    values = {
        "version": VERSION,
        "setup": report.setup,
        "notes": report.notes,
        "mean": report.mean,
        "recordings": report.recordings,
    }
    return json.dumps(_plain(values), indent=1) + "\n"


def to_html(report: Report) -> str:
    """Return the page, which has no script and loads nothing."""
    recordings, mean = report.recordings, report.mean
    runs = {run.name: run for run in report.plotted}
    single = len(recordings) == 1
    folder = _common_folder([scores["name"] for scores in recordings])
    names = [scores["name"].removeprefix(folder) for scores in recordings]
    where = f" in {folder}" if folder else ""
    title = recordings[0]["name"] if single else f"Means of {len(recordings)} recordings{where}"
    setup = "".join(_tag("dt", key) + _tag("dd", value) for key, value in report.setup.items())
    parts = [
        _tag("h1", "How well the arm follows"),
        _tag("p", title, "subject"),
        _tiles(mean),
        f"<dl>{setup}</dl>",
        _notes(report.notes),
    ]
    if single:
        parts += _details(recordings[0], runs.get(title))
    else:
        parts += [
            *_joints(mean, None),
            *_paths(mean, None),
            *_overview(names, recordings, len(runs)),
        ]
        for number, scores in enumerate(recordings):
            run = runs.get(scores["name"])
            summary = _tag("summary", names[number] + (" (with plots)" if run else ""))
            body = "\n".join(_details(scores, run))
            parts.append(f'<details>{summary}<div id="r{number}">{body}</div></details>')
    body = "\n".join(parts)
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{_tag('title', f'Evaluation: {title}')}<style>{CSS}</style></head>\n"
        f"<body>{body}</body></html>\n"
    )


def headline(scores: Scores) -> dict[str, float]:
    """Return the few figures that sum up a recording, or the mean of several, by their labels."""
    stages = scores["stages"]
    return {
        "Frames trusted (%)": scores["trusted_percent"],
        "Angle RMSE (deg)": stages["angles"]["rmse_deg"],
        "Arm RMSE (deg)": stages["arm"]["rmse_deg"],
        "Arm lag (ms)": stages["arm"]["lag_ms"],
        "Elbow z DTW (mm/frame)": scores["paths"]["elbow"]["z"]["dtw_per_frame_mm"],
    }


def figure_text(value: Cell) -> str:
    """Return a figure with about three digits, or a dash if it has no value."""
    if isinstance(value, str | int):
        return str(value)
    if not math.isfinite(value):
        return "\N{EN DASH}"
    decimals = 0 if abs(value) >= 99.95 else 1 if abs(value) >= 9.995 else 2
    return f"{round(value, decimals) + 0.0:.{decimals}f}"


def _r2_text(r2: float) -> str:
    return f"{r2:.3f}" if r2 > -1 else figure_text(r2)


def _common_folder(paths: Sequence[str]) -> str:
    folders = (f"{folder}/" for folder in PurePath(paths[0]).parents)
    return next(
        (folder for folder in folders if all(path.startswith(folder) for path in paths)), ""
    )


def _details(scores: Scores, run: Run | None) -> list[str]:
    facts = (
        f"{scores['frames']} frames at {scores['rate_hz']:.0f} Hz, {scores['duration_s']:.1f} s. "
        f"The robot's motion is {scores['robot']}."
    )
    sections = [*_joints(scores, run), *_paths(scores, run), *_gaps(scores), *_limits(scores)]
    return [_tag("p", facts), *sections]


def _tiles(scores: Scores) -> str:
    tiles = (
        f"<div>{_tag('b', figure_text(value))}{escape(label)}</div>"
        for label, value in headline(scores).items()
    )
    return f'<div class="tiles">{"".join(tiles)}</div>'


def _notes(notes: Sequence[str]) -> str:
    items = "".join(_tag("li", note) for note in notes)
    state = " open" if len(notes) <= 5 else ""
    summary = _tag("summary", f"Notes ({len(notes)})")
    return f'<details class="notes"{state}>{summary}<ul>{items}</ul></details>' if notes else ""


def _joints(scores: Scores, run: Run | None) -> list[str]:
    tables = []
    for title, stage in zip(
        ("Live estimate", "Command", "Arm"), scores["stages"].values(), strict=True
    ):
        rows: list[Sequence[Cell]] = [
            (name, _r2_text(joint["r2"]), joint["rmse_deg"])
            for name, joint in stage["joints"].items()
        ]
        rows += [("All joints", "", stage["rmse_deg"]), ("Lag (ms)", "", stage["lag_ms"])]
        tables.append(_table((title, "R²", "RMSE (deg)"), rows, "totals"))
    plot = _image(joints_plot(run), "Each joint against time") if run else ""
    return [*_heading("Joints"), _side_by_side(tables), plot]


def _paths(scores: Scores, run: Run | None) -> list[str]:
    header = (
        "Path",
        "RMSE (mm)",
        "DTW (mm)",
        "DTW (mm/frame)",
        "Peak latency (ms)",
        "Peaks",
        "Lag (ms)",
    )
    rows = [
        (f"{point.capitalize()} {axis}", *figures.values())
        for point, axes in scores["paths"].items()
        for axis, figures in axes.items()
    ]
    plot = _image(paths_plot(run), "Elbow and wrist paths of person and robot") if run else ""
    return [*_heading("Paths"), _table(header, rows), plot]


def _gaps(scores: Scores) -> list[str]:
    gaps = scores["gaps"]
    dropouts = {"Whole frames": gaps["no_frames"]} if gaps["no_frames"]["count"] else {}
    if not (gaps["markers"] or dropouts or gaps["untrusted"]["count"]):
        return [_tag("h2", "Gaps"), _tag("p", "No marker was hidden, and every frame is trusted.")]
    kinds = {
        **dropouts,
        **gaps["markers"],
        "Any marker": gaps["any_marker"],
        "Not trusted": gaps["untrusted"],
    }
    lengths = [(name, *figures.values()) for name, figures in kinds.items()]
    errors = [
        ("Frames trusted (%)", gaps["trusted_percent"]),
        ("RMSE of all estimates (deg)", gaps["rmse_deg"]),
        ("Worst trusted joint, p99 (deg)", gaps["trusted_worst_joint_p99_deg"]),
        ("Worst trusted joint, maximum (deg)", gaps["trusted_worst_joint_max_deg"]),
    ]
    tables = [
        _table(("Hidden", "Gaps", "Total (s)", "Longest (s)"), lengths, "totals"),
        _table(("While a marker is hidden", ""), errors),
    ]
    return [*_heading("Gaps"), _side_by_side(tables)]


def _limits(scores: Scores) -> list[str]:
    limits = scores["limits"]
    if not limits:
        return [_tag("h2", "Limits"), _tag("p", "The robot could not follow; see the notes.")]
    hits = limits["hits"]
    rows = [
        (joint, *(frames.get(joint, 0) for frames in hits.values()))
        for joint in scores["stages"]["arm"]["joints"]
        if any(joint in frames for frames in hits.values())
    ]
    header = ("Frames held back by", *(kind.capitalize() for kind in hits))
    others = (
        f"Frames held back from a collision: {limits['obstructed_frames']}. "
        f"Stops for lost input: {limits['stops']}."
    )
    table = _table(header, rows) if rows else _tag("p", "No joint reached a limit.")
    return [*_heading("Limits"), table, _tag("p", others)]


def _overview(names: Sequence[str], recordings: Sequence[Scores], plotted: int) -> list[str]:
    rows = [
        (
            name,
            *headline(scores).values(),
            scores["gaps"]["any_marker"]["count"],
            sum(sum(frames.values()) for frames in scores["limits"].get("hits", {}).values()),
        )
        for name, scores in zip(names, recordings, strict=True)
    ]
    header = ("Recording", *headline(recordings[0]), "Gaps", "Limit hits")
    which = f"The {plotted} with the largest arm error have plots."
    return [
        _tag("h2", "Recordings"),
        _tag("p", which, "about") if plotted < len(recordings) else "",
        _table(header, rows, links=True),
    ]


def _heading(title: str) -> list[str]:
    return [_tag("h2", title), _tag("p", ABOUT[title], "about")]


def _table(
    header: Sequence[str], rows: Iterable[Sequence[Cell]], kind: str = "", links: bool = False
) -> str:
    lines = ["".join(_tag("th", label) for label in header)]
    for number, (name, *cells) in enumerate(rows):
        label = f'<a href="#r{number}">{escape(str(name))}</a>' if links else escape(str(name))
        lines.append(f"<td>{label}</td>" + "".join(_tag("td", figure_text(each)) for each in cells))
    return f'<table class="{kind}">{"".join(f"<tr>{line}</tr>" for line in lines)}</table>'


def _side_by_side(tables: Sequence[str]) -> str:
    return f'<div class="tables">{"".join(tables)}</div>'


def _image(svg: bytes, description: str) -> str:
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{b64encode(svg).decode()}">'


def _tag(name: str, text: str, kind: str = "") -> str:
    attribute = f' class="{kind}"' if kind else ""
    return f"<{name}{attribute}>{escape(text)}</{name}>"


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return round(value, 5) if math.isfinite(value) else None
    return value

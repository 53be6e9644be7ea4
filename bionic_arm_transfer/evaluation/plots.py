"""The plots of a report, as SVG."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from ..names import JOINTS
from ..samples import TRUSTED, Floats
from .gaps import Mask, stretches
from .scores import POINTS, Run

# More points than this are not told apart across a page.
_MOST_POINTS = 3000
_DIRECTIONS = ("x, forward", "y, inward", "z, up")
_LEADER = {"color": "#b4bcc8", "linewidth": 3.2}
_BLUE = {"color": "#0b63ce", "linewidth": 1.1}
_ORANGE = {"color": "#d9560b", "linewidth": 1.1}
_STYLE: dict[Any, Any] = {
    "axes.edgecolor": "#8a94a3",
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlepad": 3,
    "axes.titlesize": 10,
    "font.size": 9,
    "grid.color": "#e9ecf1",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "report",
    "text.parse_math": False,
}


def joints_plot(run: Run) -> bytes:
    """Return the person's angles and the robot's joints against time."""
    return _svg(_draw_joints, run, height=9.5)


def paths_plot(run: Run) -> bytes:
    """Return the elbow's and the wrist's paths, of person and robot."""
    return _svg(_draw_paths, run, height=4.8)


def _svg(draw: Callable[[Figure, Run], None], run: Run, height: float) -> bytes:
    with rc_context(_STYLE):
        figure = Figure(figsize=(11, height))
        figure.subplots_adjust(0.065, 0.5 / height, 0.99, 1 - 0.65 / height, 0.24, 0.42)
        draw(figure, run)
        stream = io.BytesIO()
        figure.savefig(stream, format="svg", metadata={"Date": None})
    return stream.getvalue()


def _draw_joints(figure: Figure, run: Run) -> None:
    robot = run.robot
    grid = figure.subplots(len(JOINTS), 2, sharex=True, gridspec_kw={"wspace": 0.1})
    person_lines = [
        ("reference", run.reference, _LEADER),
        ("live estimate", run.estimate.angles, _BLUE),
    ]
    robot_lines = [
        ("target", robot.target, _LEADER),
        ("command", robot.commands, _BLUE),
        ("recorded arm" if robot.recorded else "simulated arm", robot.arm, _ORANGE),
    ]
    columns = [("Person", JOINTS, person_lines), ("Robot", robot.joints, robot_lines)]
    for column, (who, names, lines) in zip(grid.T, columns, strict=True):
        for joint, axes in enumerate(column):
            axes.set_title(f"{who}: {names[joint]}")
            _against_time(axes, run, [(a, np.degrees(b[:, joint]), c) for a, b, c in lines])
        column[-1].set_xlabel("time (s)")
    for axes in grid[:, 0]:
        axes.set_ylabel("deg")
    _legend(figure, grid[0, 0], "upper left")
    _legend(figure, grid[0, 1], "upper right", len(robot_lines))


def _draw_paths(figure: Figure, run: Run) -> None:
    grid = figure.subplots(len(POINTS), len(_DIRECTIONS) + 1, gridspec_kw={"wspace": 0.3})
    for point, (*over_time, from_side) in enumerate(grid):
        name = POINTS[point].capitalize()
        lines = [
            ("person", 1e3 * run.paths[:, point], _LEADER),
            ("robot", 1e3 * run.robot.paths[:, point], _ORANGE),
        ]
        for axis, axes in enumerate(over_time):
            axes.set_title(f"{name} {_DIRECTIONS[axis]}")
            _against_time(axes, run, [(a, b[:, axis], c) for a, b, c in lines])
        over_time[0].set_ylabel("mm from the shoulder")
        from_side.set_title(f"{name} from the side")
        for _, path, style in lines:
            forward, _, up = _thinned(path).T
            from_side.plot(forward, up, **style)
        from_side.set_aspect("equal", "datalim")
    for axes, label in zip(grid[-1], ["time (s)"] * len(_DIRECTIONS) + ["x (mm)"], strict=True):
        axes.set_xlabel(label)
    _legend(figure, grid[0, 0], "upper left")


def _against_time(axes: Any, run: Run, lines: Sequence[tuple[str, Floats, dict[str, Any]]]) -> None:
    times = _thinned(run.estimate.times - run.estimate.times[0])
    for label, values, style in lines:
        axes.plot(times, _thinned(values), label=label, **style)
    _shade(axes, times, _thinned(run.hidden).any(axis=1), "marker hidden", "#fdf3cf")
    _shade(
        axes,
        times,
        ~_thinned(run.estimate.quality >= TRUSTED).all(axis=1),
        "not trusted",
        "#fbd5d5",
    )
    axes.set_xlim(0, times[-1])
    axes.locator_params(nbins=4, axis="y")


def _shade(axes: Any, times: Floats, mask: Mask, label: str, colour: str) -> None:
    if mask.any():
        starts, ends = times[stretches(mask).clip(max=len(times) - 1)].T
        spans = np.column_stack([starts, ends - starts])
        across = axes.get_xaxis_transform()
        limits = axes.get_ylim()
        axes.broken_barh(spans, (0, 1), transform=across, facecolor=colour, label=label, zorder=0)
        axes.set_ylim(limits)


def _legend(figure: Figure, axes: Any, place: Any, most: int | None = None) -> None:
    handles = axes.get_legend_handles_labels()[0][:most]
    figure.legend(handles=handles, loc=place, ncols=len(handles))


def _thinned(values: Any) -> Any:
    return values[:: 1 + len(values) // _MOST_POINTS]

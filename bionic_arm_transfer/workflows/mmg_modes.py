"""One channel's ICEEMDAN modes as a table and a picture, beside other ways to find the MMG."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ..errors import InputError, naming
from ..files import atomic_path
from ..mmg.extraction import envelope_entropy, extract_mmg, is_mmg, octave_modes
from ..mmg.iceemdan import centre_frequency
from ..mmg.model import Recipe
from ..recordings.signals import read_signal_file
from ..recordings.table import write_table
from ..samples import Floats

# The ensemble takes about two kilobytes of memory a sample.
MOST_SAMPLES = 500_000
_LEAST_SAMPLES = 100
_MMG, _OTHER = "#0b62a4", "#777777"


def write_modes(
    recording: Path, channel: str, output: Path, topic: str = ""
) -> tuple[Path, dict[str, float]]:
    """Write the modes to a CSV and their picture beside it.

    Returns:
        The picture's path, and the envelope entropy of the MMG that each method finds.
    """
    (times, values, names), rate, _ = read_signal_file(recording, channels=[channel], topic=topic)
    with naming(recording):
        Recipe(names, rate)
        _check(values, names)
    signal = np.ascontiguousarray(values[:, 0])
    parts = octave_modes(signal, rate)
    labels = [*(f"mode_{number}" for number in range(1, len(parts))), "residue"]
    extracted = extract_mmg(signal, parts[:-1], rate)
    entropies = {method: envelope_entropy(mmg) for method, mmg in extracted.items()}

    picture = output.with_name(f"{output.name.removesuffix('.csv')}.png")
    write_table(output, ["time", *labels], np.column_stack([times, *parts]))
    rows = [(names[0], signal, "black")]
    for label, mode in zip(labels, parts[:-1], strict=False):
        colour = _MMG if is_mmg(mode, rate) else _OTHER
        rows.append((f"{label}, {centre_frequency(mode, rate):.0f} Hz", mode, colour))
    rows.append((labels[-1], parts[-1], _OTHER))
    methods = [
        (f"MMG by {method}: envelope entropy {entropies[method]:.3f} bits", mmg, _MMG)
        for method, mmg in extracted.items()
    ]
    _draw(picture, times - times[0], rows, methods)
    return picture, entropies


def _check(values: Floats, names: tuple[str, ...]) -> None:
    if len(names) > 1:
        raise InputError(f"Name one channel of {', '.join(names)}.")
    if not _LEAST_SAMPLES <= len(values) <= MOST_SAMPLES:
        raise InputError(
            f"There are {len(values)} samples; {_LEAST_SAMPLES} to {MOST_SAMPLES} are allowed."
        )
    if not (np.abs(values) < 1e30).all():
        raise InputError(f"{names[0]} has missing values, and cannot be decomposed as a whole.")
    if not np.ptp(values):
        raise InputError(f"{names[0]} is constant: is the sensor dead?")


def _draw(path: Path, times: Floats, *columns: list[tuple[str, Floats, str]]) -> None:
    figure = Figure(figsize=(13, 9), layout="constrained")
    sides = figure.subfigures(1, 2, squeeze=False)[0]
    titles = ("ICEEMDAN; blue modes are centred in the MMG band", "Methods compared")
    for side, title, rows in zip(sides, titles, columns, strict=True):
        side.suptitle(title)
        plots = side.subplots(len(rows), sharex=True, sharey=rows is columns[-1])
        for plot, (label, values, colour) in zip(plots, rows, strict=True):
            plot.plot(times, values, color=colour, linewidth=0.4)
            plot.set_title(label, loc="left", fontsize=9, pad=2, parse_math=False)
            plot.tick_params(labelsize=8)
            plot.margins(x=0)
        plots[-1].set_xlabel("time (s)")
    with atomic_path(path) as temporary:
        figure.savefig(temporary, format="png", dpi=90)

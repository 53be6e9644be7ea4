"""Reading and writing recordings beside stock libraries, and ``bionic-arm angles`` as a whole."""

import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from rosbags.rosbag2 import Reader

from bionic_arm_transfer.names import ROLES
from bionic_arm_transfer.recordings.markers import read_markers
from bionic_arm_transfer.recordings.table import write_table
from bionic_arm_transfer.recordings.trc import write_trc
from bionic_arm_transfer.samples import MarkerTrack
from bionic_arm_transfer.settings.recording import RecordingSettings

from .captures import TYPES, marker_clouds, marker_poses, moving_arm, write_bag, write_c3d
from .harness import Figure, peer, side_by_side

HOUR = 360_000
GAPS_A_SECOND = 0.3
# ezc3d reads no further than frame 65,535.
_FRAMES_BESIDE_PEERS = 60_000
_FULL_BODY = 39
# A child's peak memory starts at its parent's, so a small process stands between.
_TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


class Cost(NamedTuple):
    """What a command took, start-up included."""

    seconds: float
    megabytes: float


def _write_full_body(path: Path, track: MarkerTrack) -> None:
    others = [f"Other{number}" for number in range(_FULL_BODY - len(ROLES))]
    points = track.points[:, np.arange(_FULL_BODY) % len(ROLES)]
    write_c3d(path, [*ROLES, *others], 1000 * points)


def _write_poses(path: Path, track: MarkerTrack) -> None:
    write_bag(path, marker_poses(*track, [f"/vrpn_mocap/Arm_{role}/pose" for role in ROLES]))


WRITERS: dict[str, Callable[[Path, MarkerTrack], object]] = {
    "C3D": lambda path, track: write_c3d(path, ROLES, 1000 * track.points),
    "C3D of 39 markers": _write_full_body,
    "TRC": write_trc,
    "SQLite bag": lambda path, track: write_bag(path, marker_clouds(track)),
    "MCAP bag": lambda path, track: write_bag(path, marker_clouds(track), "mcap"),
    "bag of pose topics": _write_poses,
}


def command_cost(*words: object) -> Cost:
    """Run ``bionic-arm`` in a new process."""
    line = [sys.executable, "-c", _TIMER, sys.executable, "-m", "bionic_arm_transfer", *words]
    answer = subprocess.run(list(map(str, line)), check=True, capture_output=True, text=True)
    return Cost(*map(float, answer.stdout.split()))


def angles_cost(kind: str, frames: int, runs: int = 1) -> Cost:
    """Return the median cost of ``bionic-arm angles`` on a simulated recording at 100 Hz."""
    with TemporaryDirectory() as folder:
        recording, out = Path(folder, "recording"), Path(folder, "angles.csv")
        WRITERS[kind](recording, moving_arm(frames, GAPS_A_SECOND))
        costs = [command_cost("angles", recording, "-o", out) for _ in range(runs)]
        with out.open() as rows:
            assert sum(1 for _ in rows) == frames + 1
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def hour_figures(kind: str, cost: Cost) -> Iterator[Figure]:
    """Yield an hour's speed and memory with their targets."""
    speed = HOUR / 100 / cost.seconds
    least = 500 if "C3D" in kind else 200
    yield Figure(f"angles, an hour, {kind}: speed", speed, "x real time", at_least=least)
    yield Figure(f"angles, an hour, {kind}: memory", cost.megabytes, "MB", at_most=1000)


def measure() -> Iterator[Figure]:
    """Yield the figures."""
    helps = [command_cost("angles", "--help").seconds for _ in range(5)]
    yield Figure("angles --help", statistics.median(helps), "s", at_most=0.3)
    for kind in ("C3D", "TRC", "SQLite bag"):
        yield Figure(f"angles, 10 s, {kind}", angles_cost(kind, 1000, 3).seconds, "s", at_most=2)
    for kind in ("C3D", "TRC", "SQLite bag", "MCAP bag"):
        yield from hour_figures(kind, angles_cost(kind, HOUR))
    with TemporaryDirectory() as folder:
        yield from _beside_peers(Path(folder, "recording"))


def _beside_peers(path: Path) -> Iterator[Figure]:
    ezc3d, pandas = peer("ezc3d"), peer("pandas")
    track = moving_arm(_FRAMES_BESIDE_PEERS, GAPS_A_SECOND)

    def deserialise() -> object:
        with Reader(path) as reader:
            return [TYPES.deserialize_cdr(raw, of.msgtype).data for of, _, raw in reader.messages()]

    peers: dict[str, Mapping[str, Callable[[], object]]] = {
        "C3D": {"ezc3d": lambda: ezc3d.c3d(str(path))},
        "TRC": {"pandas": lambda: pandas.read_csv(path, sep="\t", skiprows=6, header=None)},
        "SQLite bag": {"rosbags": deserialise},
        "MCAP bag": {"rosbags": deserialise},
    }
    for kind, calls in peers.items():
        WRITERS[kind](path, track)
        yield from _compare(f"read {kind}", lambda: read_markers(path, RecordingSettings()), calls)
        shutil.rmtree(path) if path.is_dir() else path.unlink()

    rows = np.column_stack([track.times, track.points.reshape(len(track.times), -1)[:, :8]])
    savetxt = {"numpy.savetxt": lambda: np.savetxt(path, rows, "%.9f", ",")}
    yield from _compare("write CSV", lambda: write_table(path, list("abcdefghi"), rows), savetxt)


def _compare(
    what: str, ours: Callable[[], object], peers: Mapping[str, Callable[[], object]]
) -> Iterator[Figure]:
    seconds = side_by_side({"ours": ours, **peers}, rounds=3)
    yield Figure(f"{what}, 10 minutes", 1e3 * seconds["ours"], "ms")
    for name in peers:
        yield Figure(f"{what}: speed against {name}", seconds[name] / seconds["ours"], "x", 2)

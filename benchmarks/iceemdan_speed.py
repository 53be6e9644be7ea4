"""ICEEMDAN beside PyEMD, emd and libeemd, at equal members, modes and sifts, on one thread.

The peers run plain ensemble EMD, their cheapest ensemble method: it does not decompose its noise,
which doubles the work of ICEEMDAN. Set LIBEEMD to a shared library built from Rlibeemd's sources.
"""

import ctypes
import os
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from bionic_arm_transfer.mmg.iceemdan import NOISE, decompose_window, iceemdan, window_noise
from bionic_arm_transfer.mmg.sifting import SAMPLE
from bionic_arm_transfer.samples import Floats

from .harness import Figure, Unavailable, peer, side_by_side

Call = Callable[[], object]


class _Job(NamedTuple):
    signal: Floats
    members: int
    modes: int
    sifts: int


def _signal(length: int) -> Floats:
    seconds = np.arange(length) / 1000
    tones = sum(np.sin(2 * np.pi * frequency * seconds) for frequency in (3, 17, 60))
    return tones + 0.3 * np.random.default_rng(0).standard_normal(length)


def _window(job: _Job) -> Call:
    length = len(job.signal)
    noise, samples = window_noise(length, job.modes, job.sifts), np.zeros(length, SAMPLE)
    parts = np.empty((job.modes + 1, length))

    def decompose() -> None:
        parts[0] = job.signal
        decompose_window(parts, noise, job.members, samples, job.sifts)

    return decompose


def _whole(job: _Job, threads: int | None = 1) -> Call:
    return partial(iceemdan, job.signal, job.modes, job.members, job.sifts, threads=threads)


def _pyemd(job: _Job) -> Call:
    module = peer("PyEMD")
    method = module.EEMD(job.members, ext_EMD=module.EMD(FIXE=job.sifts), parallel=False)
    return partial(method.eemd, job.signal, max_imf=job.modes)


def _emd(job: _Job) -> Call:
    warnings.filterwarnings("ignore", module="emd")
    options = {"stop_method": "fixed", "max_iters": job.sifts}
    sift = partial(peer("emd").sift.ensemble_sift, nprocesses=1, imf_opts=options)
    return partial(sift, job.signal, job.members, max_imfs=job.modes)


def _libeemd(job: _Job) -> Call:
    if not os.environ.get("LIBEEMD"):
        raise Unavailable("libeemd is absent; set LIBEEMD")
    eemd = ctypes.CDLL(os.environ["LIBEEMD"]).eemd
    array, size, count = np.ctypeslib.ndpointer(float), ctypes.c_size_t, ctypes.c_uint
    eemd.argtypes = [array, size, array, size, count, ctypes.c_double, count, count, size, count]
    # It counts the residue as a mode.
    rows, length = job.modes + 1, len(job.signal)
    parts = np.empty((rows, length))
    return partial(eemd, job.signal, length, parts, rows, job.members, NOISE, 0, job.sifts, 1, 1)


def _beside(label: str, job: _Job, ours: Call, rounds: int) -> Iterator[Figure]:
    peers = {"PyEMD": (_pyemd, 30), "emd": (_emd, 30), "libeemd": (_libeemd, 2)}
    calls = {"ours": ours}
    for name, (prepare, _) in peers.items():
        try:
            calls[name] = prepare(job)
        except Unavailable as reason:
            print(f"  skipped: {reason}")
    times = side_by_side(calls, rounds)
    yield Figure(f"{label}: time", 1e3 * times["ours"], "ms")
    for name in list(calls)[1:]:
        ratio = times[name] / times["ours"]
        yield Figure(f"{label}: faster than {name}", ratio, "x", at_least=peers[name][1])


def measure() -> Iterator[Figure]:
    """Time a live window and 4,000 samples, then longer signals and more threads."""
    live, short = _Job(_signal(256), 8, 4, 5), _Job(_signal(4000), 50, 8, 10)
    yield from _beside("256 samples, 8 members, 4 modes, 5 sifts", live, _window(live), 3)
    yield from _beside("4,000 samples, 50 members, 8 modes, 10 sifts", short, _whole(short), 3)
    # A signal of over about 20,000 samples outgrows the cache, and then waits for memory.
    lengths = (4000, 100_000, 400_000)
    calls = {length: _whole(_Job(_signal(length), 16, 4, 10)) for length in lengths}
    cached, long, longer = (taken / n for n, taken in side_by_side(calls, rounds=2).items())
    yield Figure("a sample's cost at 100,000 samples, against 4,000", long / cached, "x")
    yield Figure(
        "a sample's cost at 400,000 samples, against 100,000", longer / long, "x", at_most=1.25
    )
    job = short._replace(signal=_signal(10_000))
    times = side_by_side({"one": _whole(job), "all": _whole(job, None)})
    yield Figure(f"{os.cpu_count()} cores are faster by", times["one"] / times["all"], "x")

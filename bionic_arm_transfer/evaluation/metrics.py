"""How closely one signal follows another. NaN marks a missing sample, and a result without one."""

import math
from typing import NamedTuple

import numpy as np
from dtaidistance import dtw
from numpy.typing import NDArray
from scipy.signal import fftconvolve, find_peaks

from ..samples import Floats

# The longest delay, in seconds, that is looked for and that warping may take up.
LONGEST_LAG = 1.0
# A peak stands out by this share of the signal's range.
_PROMINENCE = 0.1
# A peak's time is the middle of its top, which is this share of its prominence.
_PEAK_TOP = 0.1
# A signal with a smaller standard deviation, in radians or metres, is taken to be still.
_STILL = 0.002


class PeakLatency(NamedTuple):
    """The mean delay of the follower's peaks in seconds, and how many were paired."""

    seconds: float
    pairs: int


def rms(errors: Floats) -> float:
    """Return the root mean square of the finite values."""
    finite = errors[np.isfinite(errors)]
    return math.sqrt(np.square(finite).mean()) if len(finite) else math.nan


def r_squared(leader: Floats, follower: Floats) -> float:
    """Return R2 of two signals (n,) by equation 15; a still leader has none."""
    leader, follower = _where_both(leader, follower)
    if not len(leader) or leader.std() < _STILL:
        return math.nan
    return float(1 - np.square(follower - leader).mean() / leader.var())


def centred_dtw(leader: Floats, follower: Floats, period: float) -> tuple[float, float]:
    """Return the mean-centred DTW distance of two signals (n,), and the same divided by n.

    This is equations 17 and 18: the sum of absolute differences along the best warping path. The
    path keeps within ``LONGEST_LAG`` of the diagonal, which makes the cost linear in n.
    """
    leader, follower = _where_both(leader, follower)
    if not len(leader):
        return math.nan, math.nan
    total = dtw.distance_fast(
        leader - leader.mean(),
        follower - follower.mean(),
        window=round(LONGEST_LAG / period) + 1,
        inner_dist="euclidean",
        use_pruning=False,
    )
    return total, total / len(leader)


def peak_latency(times: Floats, leader: Floats, follower: Floats) -> PeakLatency:
    """Return the mean delay between the peaks of two signals (n,), by equations 19 to 21.

    The paper pairs peaks by their order, so that one stray peak shifts all later pairs. Here two
    peaks are a pair if each is the other's nearest, which is the same when none is stray.
    """
    both = np.isfinite(leader + follower)
    if not both.any() or leader[both].std() < _STILL:
        return PeakLatency(math.nan, 0)
    prominence = _PROMINENCE * np.ptp(leader[both])
    first, second = (
        _peak_times(times[both], each[both], prominence) for each in (leader, follower)
    )
    if not (len(first) and len(second)):
        return PeakLatency(math.nan, 0)
    partner = _nearest(second, first)
    mutual = _nearest(first, second)[partner] == np.arange(len(first))
    delays = second[partner] - first
    delays = delays[mutual & (np.abs(delays) <= LONGEST_LAG)]
    return PeakLatency(float(delays.mean()) if len(delays) else math.nan, len(delays))


def correlation_lag(leader: Floats, follower: Floats, period: float) -> float:
    """Return the delay in seconds at which signals (n,) or (n, k) correlate best.

    The correlation is Pearson's over the samples that overlap at each shift, so that neither the
    ends nor gaps pull it towards zero. A parabola gives the part of a sample.
    """
    pair = np.stack([leader, follower]).reshape(2, len(leader), -1)
    pair = pair[:, :, np.isfinite(pair).any(axis=1).all(axis=0)]
    seen = np.asarray(np.isfinite(pair).all(axis=2, keepdims=True))
    both = (seen[0] & seen[1])[:, 0]
    reach = min(round(LONGEST_LAG / period), int(both.sum()) // 3)
    if reach < 2 or not pair.size or pair[:, both].std(axis=1).max(axis=1).min() < _STILL:
        return math.nan
    x, y = np.where(seen, pair - pair[:, both].mean(axis=1, keepdims=True), 0.0)
    has_x, has_y = seen.astype(float)

    def sums(earlier: Floats, later: Floats) -> Floats:
        """Return the sums of products at each shift, (shifts, k)."""
        padded = np.pad(later, [(reach, reach), (0, 0)])
        return fftconvolve(padded, earlier[::-1], "valid", axes=0)

    count = np.maximum(sums(has_x, has_y), 1)
    sum_x, sum_y = sums(x, has_y), sums(has_x, y)
    covariance = (sums(x, y) - sum_x * sum_y / count).sum(axis=1)
    variance_x = (sums(x * x, has_y) - sum_x**2 / count).sum(axis=1)
    variance_y = (sums(has_x, y * y) - sum_y**2 / count).sum(axis=1)
    correlation = covariance / np.sqrt(np.maximum(variance_x * variance_y, 1e-12))

    best = int(correlation.argmax())
    if not 0 < best < 2 * reach:
        return math.nan
    before, top, after = correlation[best - 1 : best + 2]
    return float(best - reach + (before - after) / (2 * (before - 2 * top + after))) * period


def _where_both(leader: Floats, follower: Floats) -> tuple[Floats, Floats]:
    both = np.isfinite(leader + follower)
    return leader[both], follower[both]


def _peak_times(times: Floats, signal: Floats, prominence: float) -> Floats:
    # Where the arm pauses at a peak, its highest sample is wherever the tremor puts it.
    peaks = find_peaks(signal, prominence=prominence, width=0, rel_height=_PEAK_TOP)[1]
    middles = (peaks["left_ips"] + peaks["right_ips"]) / 2
    return np.sort(np.interp(middles, np.arange(len(times)), times))


def _nearest(ascending: Floats, values: Floats) -> NDArray[np.intp]:
    return np.searchsorted((ascending[1:] + ascending[:-1]) / 2, values)

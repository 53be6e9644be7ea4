"""The sifting step of empirical mode decomposition, for ``LANES`` signals side by side.

Signals of an ensemble have their extrema in different places, which normally forces one spline
after another. Here each spline is solved by sweeps over the samples that do the same arithmetic
at every sample and keep the result only at a knot. Nothing branches, so the compiler gives each
spline one element of a vector register. It does so only if it can prove that no two operands
overlap: hence the record arrays, one sample's record at a time, and the sweep's state on the stack.

A lower envelope is the upper one of the negated signal, so both are swept at once.
"""

from typing import Any

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from ..kernel import bare_kernel
from ..samples import Floats32

LANES = 16
_SPLINES = 2 * LANES

Records = NDArray[np.void]


def _for_each_spline(names: str) -> np.dtype:
    return np.dtype([(name, np.float32, (_SPLINES,)) for name in names.split()])


# The first half of `value` holds the signals, and the second their negatives. At a knot, `span`
# and `slope` are those of the chord from the knot before, whose curvature is `offset - ratio *
# this knot's`; between knots `span` is zero.
SAMPLE = _for_each_spline("value span slope ratio offset")
# What a sweep carries from sample to sample. `height` is the envelope at the last knot passed.
_SWEEP = _for_each_spline(
    "height distance span slope ratio offset linear square cubic curvature extrema envelope other"
)

_ZERO, _HALF, _ONE, _TWO, _THREE = np.array([0, 0.5, 1, 2, 3], np.float32)


def first_modes(signals: NDArray[np.floating], samples: Records, sifts: int) -> Floats32:
    """Return the first mode of each column of ``signals`` (n, LANES); see ``sift``."""
    values = samples["value"][:, :LANES]
    values[:] = signals
    sift(samples, sifts)
    return values.copy()


def _sweep_on_the_stack(typing_context: Any) -> Any:
    """Give a kernel one zeroed ``_SWEEP`` record, which lasts until that kernel returns."""
    record = numba.from_dtype(_SWEEP)

    def allocate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(record), zfill=True)

    return record(), allocate


_new_sweep: Any = intrinsic(_sweep_on_the_stack)


@bare_kernel
def sift(samples: Records, sifts: int) -> None:
    """Replace each lane's ``value`` by its first mode, or by zero if it does not oscillate.

    Args:
        samples: At least three records of ``SAMPLE``.
        sifts: How often the mean of the two envelopes is subtracted.
    """
    for index in range(len(samples)):
        sample = samples[index]
        for lane in range(LANES):
            sample.value[LANES + lane] = -sample.value[lane]
    shared = _new_sweep()
    for _ in range(sifts):
        _mark_knots(samples, shared)
        _eliminate(samples, shared)
        _subtract_mean(samples, shared)


@bare_kernel
def _mark_knots(samples: Records, shared: Any) -> None:
    """Set ``span`` to one at the maxima of ``value``, and share their number and the first."""
    sweep = _new_sweep()
    for lane in range(_SPLINES):
        sweep.height[lane] = samples[0].value[lane]
    for index in range(len(samples) - 2, 0, -1):
        before, sample, after = samples[index - 1], samples[index], samples[index + 1]
        for lane in range(_SPLINES):
            value, height = sample.value[lane], sweep.height[lane]
            peak = (value > before.value[lane]) & (value >= after.value[lane])
            sweep.span[lane] = _ONE if peak else _ZERO
            sweep.extrema[lane] += _ONE if peak else _ZERO
            sweep.height[lane] = value if peak else height
        for lane in range(_SPLINES):
            sample.span[lane] = sweep.span[lane]
    for lane in range(_SPLINES):
        shared.height[lane] = sweep.height[lane]
        shared.extrema[lane] = sweep.extrema[lane]


@bare_kernel
def _eliminate(samples: Records, shared: Any) -> None:
    """Run the forward half of the tridiagonal solve for a natural cubic spline.

    Both ends are knots, as high as the nearest maximum or the signal itself, so that the envelope
    never swings out at the newest sample. Curvatures are a sixth of the second derivative.
    """
    sweep, last = _new_sweep(), len(samples) - 1
    for lane in range(_SPLINES):
        sweep.height[lane] = max(shared.height[lane], samples[0].value[lane])
        samples[last].span[lane] = _ONE
    for index in range(1, last + 1):
        sample = samples[index]
        for lane in range(_SPLINES):
            old_height, old_span = sweep.height[lane], sweep.span[lane]
            old_slope, old_ratio = sweep.slope[lane], sweep.ratio[lane]
            old_offset = sweep.offset[lane]
            height = sample.value[lane]
            height = old_height if (index == last) & (old_height > height) else height
            span = sweep.distance[lane] + _ONE
            slope = (height - old_height) / span
            inner = _ONE if old_span > _ZERO else _ZERO
            pivot = inner / (_TWO * (old_span + span) - old_span * old_ratio)
            ratio = span * pivot
            offset = (slope - old_slope - old_span * old_offset) * pivot

            knot = sample.span[lane] > _ZERO
            sample.span[lane] = span if knot else _ZERO
            sample.slope[lane], sample.ratio[lane], sample.offset[lane] = slope, ratio, offset
            sweep.distance[lane] = _ZERO if knot else span
            sweep.height[lane] = height if knot else old_height
            sweep.span[lane] = span if knot else old_span
            sweep.slope[lane] = slope if knot else old_slope
            sweep.ratio[lane] = ratio if knot else old_ratio
            sweep.offset[lane] = offset if knot else old_offset
    for lane in range(_SPLINES):
        shared.height[lane] = sweep.height[lane]


@bare_kernel
def _subtract_mean(samples: Records, shared: Any) -> None:
    """Substitute backwards, and subtract the mean of the two envelopes on the way."""
    sweep, last = _new_sweep(), len(samples) - 1
    for lane in range(_SPLINES):
        sweep.height[lane] = shared.height[lane]
        sweep.extrema[lane] = shared.extrema[lane] + shared.extrema[lane ^ LANES]
        samples[0].span[lane] = _ZERO
    for index in range(last, -1, -1):
        sample = samples[index]
        for lane in range(_SPLINES):
            distance, height = sweep.distance[lane], sweep.height[lane]
            linear, square, cubic = sweep.linear[lane], sweep.square[lane], sweep.cubic[lane]
            envelope = height + distance * (linear + distance * (square + distance * cubic))

            span, value = sample.span[lane], sample.value[lane]
            here = sweep.curvature[lane]
            there = sample.offset[lane] - sample.ratio[lane] * here
            new_linear = -sample.slope[lane] - span * (_TWO * here + there)
            new_cubic = (there - here) / span

            knot = span > _ZERO
            sweep.envelope[lane] = envelope
            sweep.curvature[lane] = there if knot else here
            sweep.height[lane] = value if knot & (index < last) else height
            sweep.distance[lane] = _ONE if knot else distance + _ONE
            sweep.linear[lane] = new_linear if knot else linear
            sweep.square[lane] = _THREE * here if knot else square
            sweep.cubic[lane] = new_cubic if knot else cubic
        for lane in range(LANES):
            sweep.other[lane] = sweep.envelope[LANES + lane]
            sweep.other[LANES + lane] = sweep.envelope[lane]
        for lane in range(_SPLINES):
            rest = sample.value[lane] - _HALF * (sweep.envelope[lane] - sweep.other[lane])
            sample.value[lane] = rest if sweep.extrema[lane] >= _THREE else _ZERO

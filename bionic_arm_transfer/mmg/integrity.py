"""Tells live input from lost input: a dead sensor, missing values, a gap or a wrong rate."""

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from ..kernel import bare_kernel
from ..samples import Floats
from .sifting import Records

Counts = NDArray[np.int64]

# A receiver repeats a lost sensor's last value. A live one never holds still for this long, s.
CONSTANT_LIMIT = 0.15
# How far a sample may be from its due time, s.
GAP_LIMIT = 0.05
# How far the rate may be from the model's, as a fraction.
RATE_TOLERANCE = 0.05
# Seconds over which the rate is measured: a wrong one must show before the filters have settled.
_RATE_SPAN = 0.4
# Stamps jitter, so a rate that was once right is doubted only after this many wrong spans on end.
_STRIKES = 3
# Beyond any sensor's reading in any unit, and small enough that nothing downstream overflows.
_LARGEST = 1e12

_CLOCK = np.dtype(
    [(name, "f8") for name in ("time", "span_start", "rate")]
    + [(name, "i8") for name in ("age", "span_samples", "strikes")]
)
_CHANNEL = np.dtype([("value", "f8"), ("changed", "f8")])


@register_jitable
def rates_agree(rate: float, expected: float) -> bool:
    """Return whether a signal's rate is near enough to a model's."""
    return abs(rate / expected - 1) <= RATE_TOLERANCE


class InputWatch:
    """Counts for how many samples all channels have been alive and on time."""

    def __init__(self, channels: tuple[str, ...], rate: float) -> None:
        self._names, self._rate = channels, rate
        self._clock = np.zeros(1, _CLOCK)
        self._clock["time"] = -np.inf
        self._channels = np.zeros(len(channels), _CHANNEL)

    def step(self, times: Floats, values: Floats) -> Counts:
        """Return each sample's age: 0 if it is lost, 1 if it is the first good one, and so on."""
        ages = np.empty(len(times), np.int64)
        _watch(times, values, self._rate, self._clock, self._channels, ages)
        return ages

    @property
    def problem(self) -> str:
        """Why the latest sample is lost, or nothing if it is not."""
        clock = self._clock[0]
        if clock["age"]:
            return ""
        names = np.array(self._names)
        if (missing := ~(np.abs(self._channels["value"]) < _LARGEST)).any():
            return f"no values from {', '.join(names[missing])}"
        if clock["strikes"] >= _STRIKES:
            return (
                f"samples come at {clock['rate']:.0f} Hz, but the model needs {self._rate:.0f} Hz"
            )
        if not clock["span_samples"] and np.isinf(self._channels["changed"]).all():
            return "the signal was interrupted"
        constant = clock["time"] - self._channels["changed"] > CONSTANT_LIMIT
        return f"constant signal from {', '.join(names[constant])}: is the sensor dead?"


@bare_kernel
def _watch(
    times: Floats, values: Floats, rate: float, clocks: Records, channels: Records, ages: Counts
) -> None:
    clock = clocks[0]
    for index in range(len(times)):
        time = times[index]
        continuous = abs(time - clock.time - 1.0 / rate) <= GAP_LIMIT
        clock.time = time
        clock.span_samples += 1
        span_ended = continuous and (
            time - clock.span_start >= _RATE_SPAN or clock.span_samples > 1.1 * _RATE_SPAN * rate
        )
        if span_ended:
            clock.rate = clock.span_samples / (time - clock.span_start)
            clock.strikes = 0 if rates_agree(clock.rate, rate) else clock.strikes + 1
        if not continuous:
            clock.strikes = max(clock.strikes, _STRIKES - 1)
        if span_ended or not continuous:
            clock.span_start, clock.span_samples = time, 0

        good = continuous and clock.strikes < _STRIKES
        for column in range(len(channels)):
            channel, value = channels[column], values[index, column]
            if not continuous:
                channel.changed = -np.inf
            elif value != channel.value:
                channel.changed = time
            channel.value = value
            good &= abs(value) < _LARGEST and time - channel.changed <= CONSTANT_LIMIT
        clock.age = clock.age + 1 if good else 0
        ages[index] = clock.age

"""Judging from stamps and arrival times alone whether a stream of samples is fresh.

The sender's clock need not agree with ours. The smallest difference yet seen between arrival and
stamp stands for a prompt delivery, and a sample is as old as it arrives later than that.
"""

import math
from enum import Enum, auto

# Seconds in a second by which two clocks may drift apart: the most that NTP slews.
_DRIFT = 5e-4
# Stamps may gain this many seconds on our clock, and this many more in each second.
_GAIN_ALLOWED, _GAIN_FORGIVEN = 0.1, 0.02
# A new, steady delay that lasts this many seconds is a step of the sender's clock.
_SETTLING = 0.5


class Verdict(Enum):
    """What to do with a sample."""

    FRESH = auto()
    IGNORED = auto()
    REWOUND = auto()
    TOO_FAST = auto()


class Stream:
    """The timing of one stream. ``now`` is always a time of the local monotonic clock.

    Attributes:
        due: When the newest fresh sample would have arrived, had it been prompt.
        stamp: The newest stamp.
        problem: Why the newest sample was not fresh, to follow "the angles"; empty if it was.
    """

    def __init__(self, timeout: float, real_time: bool, any_rate: bool) -> None:
        """Prepare for a stream that is lost once its newest sample is ``timeout`` seconds old.

        Args:
            timeout: Seconds.
            real_time: Whether to refuse stamps that run faster than our clock.
            any_rate: Whether this is a replay, whose stamps say nothing about delivery.
        """
        self._timeout, self._real_time, self._any_rate = timeout, real_time, any_rate
        self.due = self.stamp = -math.inf
        self.problem = ""
        self._prompt = math.inf
        self._arrived = -math.inf
        self._gained = 0.0
        self._distrusted_until = -math.inf
        self._late_by, self._late_since = math.inf, math.inf

    def fresh(self, now: float) -> bool:
        """Whether the newest fresh sample is younger than the timeout."""
        return now - self.due <= self._timeout

    def observe(self, stamp: float, now: float) -> Verdict:
        """Judge a sample."""
        if stamp == self.stamp:
            self.problem = "repeat the same stamp"
            return Verdict.IGNORED
        delay, elapsed = now - stamp, now - self._arrived
        rewound = stamp < self.stamp
        self.stamp, self._arrived = stamp, now
        if rewound or self._any_rate or elapsed == math.inf:
            self._prompt = delay
        if rewound:
            self.due, self.problem = -math.inf, "went back in time"
            return Verdict.REWOUND

        gain = max(self._prompt - delay, 0.0)
        self._prompt = min(self._prompt + _DRIFT * elapsed, delay)
        self._gained = max(self._gained - _GAIN_FORGIVEN * elapsed, 0.0) + gain
        if self._real_time and self._gained > _GAIN_ALLOWED:
            self._gained, self._distrusted_until = 0.0, now + _SETTLING
        if now < self._distrusted_until:
            self.due = -math.inf
            self.problem = "run faster than real time, or their clock jumped ahead"
            return Verdict.TOO_FAST

        late = delay - self._prompt
        if late > self._timeout:
            self._watch_for_clock_step(delay, now)
            self.problem = f"arrive {late:.2f} s late"
            return Verdict.IGNORED
        self.due, self.problem, self._late_by = now - late, "", math.inf
        return Verdict.FRESH

    def _watch_for_clock_step(self, delay: float, now: float) -> None:
        if abs(delay - self._late_by) > self._timeout / 4:
            self._late_by, self._late_since = delay, now
        elif now - self._late_since > _SETTLING + self._timeout:
            self._prompt = delay

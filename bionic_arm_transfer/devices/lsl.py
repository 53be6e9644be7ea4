"""Accelerometer samples from Lab Streaming Layer (LSL)."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pylsl
from pylsl.util import LostError, set_config_content
from pylsl.util import TimeoutError as LslTimeout

from ..channels import select_signals
from ..errors import InputError
from ..held_samples import TrueRate, find_hold
from ..samples import Floats, Signals
from ..settings.mmg_source import MmgSourceSettings

_SEARCH_SECONDS = 0.3
_ANSWER_SECONDS = 0.8
_READ_SECONDS = 0.1
# A stream that is silent for this long is looked for again: its sender may have been replaced.
_SILENCE_SECONDS = 2.0
# How much of a stream is kept while its true rate is not yet known.
_PROBE_SECONDS = 2.0
_MOST_ROWS = 1024
_MOST_CHANNELS = 1024
_FASTEST_ROWS = 50_000

# liblsl would call out to the whole site by multicast. It asks one computer instead, and so need
# not wait for answers to multicast first. Its log would only repeat what our status says.
_CONFIGURATION = """
[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
[lab]
KnownPeers = {{{host}}}
[tuning]
MulticastMinRTT = 0.01
TimeProbeInterval = 0.01
[log]
level = -3
"""


def confine(host: str = "") -> None:
    """Let LSL look for streams only on this computer and on ``host``.

    It counts only if called before a process's first use of LSL.
    """
    set_config_content(_CONFIGURATION.format(host=host or "127.0.0.1"))


class SampleClock:
    """Spaces rows evenly although the stamps of their blocks jitter, and follows drift."""

    # A larger disagreement, in seconds, is a gap in the stream or a step of a clock.
    _JUMP = 0.1

    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._last = -math.inf

    def times(self, count: int, stamp: float) -> Floats:
        """Return the times of the next ``count`` rows, of which the last has ``stamp``."""
        span = count / self._rate
        error = stamp - self._last - span
        if abs(error) > self._JUMP:
            self._last, error = stamp - span, 0.0
        # A block can be stamped late but not early, so an early stamp is believed sooner.
        span += 0.05 * error if error > 0 else 0.5 * max(error, -span)
        times = self._last + span / count * np.arange(1, count + 1)
        self._last += span
        return times


class Inlet:
    """One connection to one stream.

    Attributes:
        channels: Names of the channels that it gives.
        row_rate: Rows a second, as the sender states it.
        heard: When rows last came, on ``time.monotonic``.

    Raises:
        InputError: The stream does not hold usable signals.
        LostError: The sender has gone; ``LslTimeout`` if it does not answer.
    """

    def __init__(self, stream: pylsl.StreamInfo, sensors: tuple[str, ...] = ()) -> None:
        self.row_rate = stream.nominal_srate()
        if stream.channel_format() == pylsl.cf_string or not 0 < self.row_rate <= _FASTEST_ROWS:
            raise InputError(f"It must carry numbers at a regular rate up to {_FASTEST_ROWS} Hz.")
        if stream.channel_count() > _MOST_CHANNELS:
            raise InputError(f"It has more than {_MOST_CHANNELS} channels.")
        self._inlet = pylsl.StreamInlet(stream, max_buflen=1, recover=False, as_numpy=True)
        self._selection = select_signals(_labels(self._inlet.info(_ANSWER_SECONDS)), sensors)
        self.channels = self._selection.names
        # The first comparison of clocks takes a while; made now, it delays no sample.
        self._inlet.time_correction(_ANSWER_SECONDS)
        self._inlet.open_stream(_ANSWER_SECONDS)
        self.heard = time.monotonic()
        self._clock = SampleClock(self.row_rate)
        self._true_rate: TrueRate | None = None
        self._probed = Signals(np.empty(0), np.empty((0, len(self.channels))), self.channels)

    @property
    def true_rate(self) -> float | None:
        """Samples a second without the held values, or None while nothing has changed."""
        return self._true_rate.rate if self._true_rate else None

    def read(self) -> Signals | None:
        """Wait briefly for new samples, and return them with times on ``pylsl.local_clock``."""
        values, stamps = self._inlet.pull_chunk(_READ_SECONDS, _MOST_ROWS, min_samples=1)
        if not len(stamps):
            return None
        self.heard = time.monotonic()
        stamp = stamps[-1] + self._inlet.time_correction(_ANSWER_SECONDS)
        # Nothing arrives before it is measured, whatever a sender claims.
        now = pylsl.local_clock()
        times = self._clock.times(len(stamps), stamp if -math.inf < stamp < now else now)
        rows = Signals(times, self._selection.apply(values), self.channels)
        samples = self._true_rate.step(rows) if self._true_rate else self._probe(rows)
        return samples if samples is not None and len(samples.times) else None

    def _probe(self, rows: Signals) -> Signals | None:
        kept = -math.ceil(_PROBE_SECONDS * self.row_rate)
        self._probed = Signals(
            np.concatenate([self._probed.times, rows.times])[kept:],
            np.concatenate([self._probed.values, rows.values])[kept:],
            self.channels,
        )
        hold = find_hold(self._probed.values)
        if hold is None:
            return None
        self._true_rate = TrueRate(self.row_rate, hold)
        return self._true_rate.step(self._probed)


class LslReader:
    """Finds the named stream, reads it, and finds it again when it is lost.

    Args:
        settings: Which stream.
        clock: The clock that the samples' times are to be on, in seconds.

    Attributes:
        inlet: The connection, if there is one.
        problem: Why no samples come, in a sentence; empty while they do.
    """

    def __init__(self, settings: MmgSourceSettings, clock: Callable[[], float]) -> None:
        confine(settings.host)
        self._clock = clock
        self._known_lead = 0.0
        self._settings = settings
        self._name = f"LSL stream '{settings.stream}'"
        self._waiting = f"Waiting for the {self._name} on {settings.host or 'this computer'}."
        self.inlet: Inlet | None = None
        self.problem = self._waiting

    def read(self) -> Signals | None:
        """Wait briefly for new samples, and return them with the times of their measurement."""
        try:
            if self.inlet is None:
                self._connect()
                return None
            return self._receive(self.inlet)
        except (LostError, LslTimeout):
            self.inlet, self.problem = None, f"The {self._name} does not answer. {self._waiting}"
        except InputError as refusal:
            self.problem = f"Cannot use the {self._name}. {refusal}"
        return None

    def _connect(self) -> None:
        streams = pylsl.resolve_streams(_SEARCH_SECONDS)
        named = [stream for stream in streams if stream.name() == self._settings.stream]
        if len(named) > 1:
            raise InputError(f"{len(named)} streams have that name: stop or rename all but one.")
        if named:
            self.inlet = Inlet(named[0], self._settings.sensors)
        elif streams:
            others = ", ".join(sorted(f"'{stream.name()}'" for stream in streams))
            self.problem = f"{self._waiting} Found only {others}."
        elif self._settings.host:
            self.problem = f"{self._waiting} Start the forwarder, and let it through the firewall."
        else:
            self.problem = f"{self._waiting} If it comes from another, set mmg_source.host."

    def _receive(self, inlet: Inlet) -> Signals | None:
        samples = inlet.read()
        silence = time.monotonic() - inlet.heard
        if silence >= _READ_SECONDS:
            self.problem = f"The {self._name} is there, but sends no samples."
            if silence > _SILENCE_SECONDS:
                self.inlet = None
        elif inlet.true_rate is None:
            self.problem = f"Every channel of the {self._name} is constant. Are the sensors on?"
        else:
            self.problem = ""
        if samples is None:
            return None
        return samples._replace(times=samples.times + (self._lead() - self._settings.delay))

    def _lead(self) -> float:
        """Return how far our clock is ahead of LSL's."""
        before, ours, after = pylsl.local_clock(), self._clock(), pylsl.local_clock()
        # The last value stands unless it is shown wrong: an interruption between the readings
        # would otherwise shift one block against the next.
        self._known_lead = min(max(self._known_lead, ours - after), ours - before)
        return self._known_lead


class StreamReport(NamedTuple):
    """What a stream offers. If ``true_rate`` is None, ``problem`` says why."""

    name: str
    host: str
    channels: tuple[str, ...]
    rate: float
    true_rate: float | None
    problem: str


def list_streams(host: str = "") -> list[StreamReport]:
    """Listen to each stream on this computer and on ``host``, until its true rate is known."""
    confine(host)
    return sorted(map(_examine, pylsl.resolve_streams(_SEARCH_SECONDS)), key=lambda item: item.name)


def _examine(stream: pylsl.StreamInfo) -> StreamReport:
    report = StreamReport(stream.name(), stream.hostname(), (), stream.nominal_srate(), None, "")
    try:
        inlet = Inlet(stream)
        opened = inlet.heard
        while inlet.true_rate is None and time.monotonic() < opened + _PROBE_SECONDS:
            inlet.read()
    except (LostError, LslTimeout):
        return report._replace(problem="It does not answer.")
    except InputError as refusal:
        return report._replace(problem=str(refusal))
    problem = "It sends no samples." if inlet.heard == opened else "Every channel is constant."
    return report._replace(
        channels=inlet.channels,
        true_rate=inlet.true_rate,
        problem="" if inlet.true_rate else problem,
    )


def _labels(stream: pylsl.StreamInfo) -> list[str]:
    """Return a label for each channel; one that has none is called by the stream's type."""
    labels = []
    channel = stream.desc().child("channels").child("channel")
    for number in range(1, stream.channel_count() + 1):
        labels.append(channel.child_value("label") or f"{stream.type() or 'channel'}_{number}")
        channel = channel.next_sibling()
    return labels

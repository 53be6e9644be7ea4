"""The simulated person's accelerometers as an LSL stream on this computer."""

import math

import numpy as np
import pylsl

from ..devices.lsl import confine
from ..samples import Floats
from .accelerometers import CHANNELS, DEMO_PLACEMENT, Accelerometers

RATE = 1000.0
# After a longer stall, in seconds, the stream has a gap instead of a burst.
_LONGEST_STALL = 1.0


class SimulatedOutlet:
    """Serves what the sensors read while the person moves, at ``RATE``."""

    def __init__(self, stream_name: str, person_seed: int) -> None:
        confine()
        self._sensors = Accelerometers(person_seed, 0, RATE, DEMO_PLACEMENT)
        stream = pylsl.StreamInfo(
            stream_name, "Accelerometer", len(CHANNELS), RATE, "float32", source_id=stream_name
        )
        stream.set_channel_labels(list(CHANNELS))
        stream.set_channel_units("m/s^2")
        self._outlet = pylsl.StreamOutlet(stream, max_buffered=1)
        self._time = -math.inf
        self._lead = math.inf
        self._angles = np.empty(0)

    def step(self, time: float, angles: Floats) -> None:
        """Send the samples since the last call, the arm having reached ``angles`` (7,) by ``time``.

        Args:
            time: Seconds, on any steady clock.
            angles: Radians.
        """
        # A call can be late but not early, so the least lead is the true one.
        self._lead = min(self._lead, pylsl.local_clock() - time)
        if 0 < time - self._time < _LONGEST_STALL:
            times = (np.arange(math.floor(self._time * RATE), math.floor(time * RATE)) + 1) / RATE
            if len(times):
                share = (times[:, None] - self._time) / (time - self._time)
                readings = self._sensors.step(self._angles + share * (angles - self._angles))
                self._outlet.push_chunk(readings, times[-1] + self._lead)
        self._time, self._angles = time, angles.copy()

    def close(self) -> None:
        """Withdraw the stream."""
        del self._outlet

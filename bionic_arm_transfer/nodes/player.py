"""The node that plays a capture file or a bag as if its sensors were live."""

import time
from pathlib import Path

import numpy as np
from rclpy.parameter import Parameter
from rosgraph_msgs.msg import Clock

from ..errors import InputError
from ..recordings.markers import read_markers
from ..recordings.playback import Playback
from ..samples import MARKER_FIELDS, Floats, Signals
from ..settings.player import PlayerSettings
from . import qos
from .base import OK, WARN, Health, StackNode
from .messages import MarkerPublisher, SignalPublisher, to_stamp
from .player_pacing import Audience, Backlog

_CLOCK_PERIOD = 0.01
_BLOCK_SECONDS = 0.01
# To ROS, time zero means "no time", so a recording that starts near it is moved this far.
_EARLIEST_STAMP = 1000.0


class _Markers:
    """A recording's frames, each of which is one item of the playback."""

    topic = "mocap/markers"

    def __init__(self, node: StackNode[PlayerSettings]) -> None:
        settings = node.settings
        self.times, self._points = read_markers(
            Path(settings.path), settings.recording, settings.side
        )
        self._out = MarkerPublisher(node, self.topic, MARKER_FIELDS)

    def publish(self, item: int, stamp: float) -> None:
        self._out.publish(to_stamp(stamp), self._points[item])


class _Accelerations:
    """A recording's samples, in blocks as a receiver would deliver them."""

    topic = "mmg/acceleration"

    def __init__(self, node: StackNode[PlayerSettings]) -> None:
        from ..recordings.signals import read_signal_file

        recording = read_signal_file(Path(node.settings.path), topic=node.settings.recording.topic)
        self._signals = recording.signals
        count = len(self._signals.times)
        self._edges = [*range(0, count, max(1, round(recording.rate * _BLOCK_SECONDS))), count]
        self.times: Floats = self._signals.times[np.array(self._edges[1:]) - 1]
        self._out = SignalPublisher(node, self.topic)

    def publish(self, item: int, stamp: float) -> None:
        times, values, channels = self._signals
        block = slice(*self._edges[item : item + 2])
        self._out.publish(
            Signals(times[block] + (stamp - self.times[item]), values[block], channels)
        )


class PlayerNode(StackNode[PlayerSettings]):
    """Publishes raw inputs and ``/clock``, and never a recorded angle or command."""

    def __init__(self) -> None:
        super().__init__("player", PlayerSettings())
        settings = self.settings
        if not settings.path:
            raise InputError("path: name the capture file or bag to play.")
        self._source = _Markers(self) if settings.source == "mocap" else _Accelerations(self)
        times = self._source.times
        if settings.clock == "wall" and (steps := np.flatnonzero(np.diff(times) < 0)).size:
            raise InputError(
                f"Time goes backwards in {settings.path}, {times[steps[0]] - times[0]:.2f} s in. "
                "A real arm must not follow the jump in the motion there."
            )
        self._playback = Playback(times, settings.rate, settings.start, settings.loop)
        self._offset = (
            0.0 if times[0] >= _EARLIEST_STAMP else _EARLIEST_STAMP - min(times[0] // 1, 0)
        )
        self._clock_out = None
        if settings.clock == "recording":
            self._clock_out = self.create_publisher(Clock, "/clock", qos.PUBLISH)
        self._audience = Audience(self, self._source.topic)
        self._backlog = Backlog(self)
        self._ticked = time.monotonic()
        self._timer = self.loop.every(_CLOCK_PERIOD, self._tick)
        self.offer("player/pause", lambda: self._set_paused(True))
        self.offer("player/resume", lambda: self._set_paused(False))

    def health(self) -> Health:
        """Say where in the recording the playback is."""
        playback = self._playback
        finished = playback.finished and self._backlog.empty
        values = {
            "finished": finished,
            "paused": self.settings.paused,
            "position": round(min(playback.position, playback.duration), 2),
            "duration": round(playback.duration, 2),
            "laps": playback.laps,
            "offset": self._offset,
        }
        name = Path(self.settings.path).name
        if finished:
            return Health(OK, f"Finished {name}.", values)
        if awaited := self._audience.awaited():
            return Health(WARN, f"Waiting for {awaited}.", values)
        if self.settings.paused:
            return Health(OK, f"Paused in {name}.", values)
        return Health(OK, f"Playing {name} at {self.settings.rate:g}x.", values)

    def _set_paused(self, paused: bool) -> str:
        self.set_parameters([Parameter("paused", value=paused)])
        return f"{'Paused' if paused else 'Playing'} at {self._playback.position:.2f} s."

    def _tick(self) -> None:
        playback, now = self._playback, time.monotonic()
        passed, self._ticked = now - self._ticked, now
        playing = not (self._audience.awaited() or self.settings.paused or self._backlog.full)
        due = playback.advance(passed) if playing else range(0)
        if self._clock_out:
            self._clock_out.publish(Clock(clock=to_stamp(playback.time + self._offset)))
        for item in due:
            stamp = self._stamp(float(self._source.times[item]))
            self._source.publish(item, stamp)
            self.count(to_stamp(stamp))
            if self.settings.clock == "recording":
                self._backlog.add(stamp)
        if playing and not playback.finished:
            self._timer.due = now + min(playback.wait(), _CLOCK_PERIOD)

    def _stamp(self, recorded: float) -> float:
        if self.settings.clock == "recording":
            return recorded + self._offset
        return time.time() - max(self._playback.time - recorded, 0.0) / self.settings.rate


NODE = PlayerNode

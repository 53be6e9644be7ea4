"""Publishes accelerometer samples, from an LSL stream or a file, on ``mmg/acceleration``."""

from pathlib import Path

from ..errors import InputError
from ..samples import Signals
from ..settings.mmg_source import MmgSourceSettings
from .base import OK, WARN, Health, StackNode
from .messages import SignalPublisher, to_stamp
from .reader import ReaderThread

TOPIC = "mmg/acceleration"
_BLOCK_SECONDS = 0.01


class MmgSource(StackNode[MmgSourceSettings]):
    """Gives blocks of samples at the sensors' true rate, stamped when they were measured."""

    def __init__(self) -> None:
        super().__init__("mmg_source", MmgSourceSettings())
        self._publisher = SignalPublisher(self, TOPIC)
        self._input = _File(self) if self.settings.file else _Stream(self)

    def publish(self, block: Signals) -> None:
        """Publish samples whose times are on the ROS clock."""
        self._publisher.publish(block)
        self.count(to_stamp(float(block.times[-1])))

    def health(self) -> Health:
        """Say where the samples come from, or why there are none."""
        return self._input.health()

    def close(self) -> None:
        """Stop reading."""
        if isinstance(self._input, _Stream):
            self._input.thread.close()


class _Stream:
    def __init__(self, node: MmgSource) -> None:
        try:
            from ..devices.lsl import LslReader
        except (ImportError, RuntimeError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"Cannot load pylsl ({cause}). Install the extra [lsl].") from None

        self._node = node
        self._reader = LslReader(node.settings, node.now)
        self.thread = ReaderThread(node.loop, self._read)

    def _read(self) -> None:
        if block := self._reader.read():
            self._node.publish(block)

    def health(self) -> Health:
        inlet, problem = self._reader.inlet, self._reader.problem
        if problem or not inlet or not inlet.true_rate:
            return Health(WARN, problem or "Connecting.")
        doing = f"Reading the LSL stream '{self._node.settings.stream}'"
        return _flowing(doing, inlet.channels, inlet.true_rate)


class _File:
    def __init__(self, node: MmgSource) -> None:
        from ..recordings.signal_replay import SignalReplay
        from ..recordings.signals import read_signal_file

        self._node = node
        self._path = Path(node.settings.file).expanduser()
        self._recording = read_signal_file(self._path, channels=node.settings.sensors)
        self._replay = SignalReplay(self._recording.signals, node.settings.loop)
        self._started = False
        node.loop.every(_BLOCK_SECONDS, self._play)

    def _play(self) -> None:
        node = self._node
        # Otherwise the beginning would be played while the next node is still starting.
        self._started = self._started or node.count_subscribers(node.resolve_topic_name(TOPIC)) > 0
        if self._started and (block := self._replay.step(node.now())):
            node.publish(block)

    def health(self) -> Health:
        if not self._started:
            return Health(WARN, f"Waiting for a subscriber to {TOPIC}.")
        if self._replay.finished:
            return Health(WARN, f"Finished {self._path.name}.", {"finished": True})
        signals, rate, _ = self._recording
        return _flowing(f"Replaying {self._path.name}", signals.channels, rate)


def _flowing(doing: str, channels: tuple[str, ...], rate: float) -> Health:
    band = f"; nothing above {rate / 2:.0f} Hz is real" if rate < 200 else ""
    values = {"channels": ", ".join(channels), "true_rate_hz": round(rate, 3)}
    return Health(OK, f"{doing}: {len(channels)} channels at {rate:.6g} Hz{band}.", values)


NODE = MmgSource

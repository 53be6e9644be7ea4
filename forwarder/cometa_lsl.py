"""Forward the accelerometers of a Cometa receiver to Lab Streaming Layer."""

import argparse
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

import numpy as np
import pylsl

SENSOR_COUNT = 36
# The SDK does not say which of its two sample axes a loaded configuration uses, so it is timed.
AXIS_RATES = (2000.0, 4000.0)
TIMING_SECONDS = 1.0
SILENCE_SECONDS = 10.0


class ReceiverError(Exception):
    """The receiver cannot be used; the message says why."""


class Block(NamedTuple):
    """Accelerations in g, (rows, channels), and the LSL time at which they arrived."""

    rows: np.ndarray
    stamp: float


def main(words: Sequence[str] | None = None) -> int:
    """Forward until interrupted; return 2, with one message, if that is not possible."""
    parser = argparse.ArgumentParser(prog="cometa-lsl", description=__doc__)
    parser.add_argument("configuration", type=Path, help="a .cfg saved by EMG and Motion Tools")
    parser.add_argument("--name", default="Cometa", help="the stream's name (default: Cometa)")
    parser.add_argument(
        "--sensors",
        type=int,
        nargs="+",
        default=[1, 2, 3, 4],
        metavar="N",
        help="sensors to send, numbered from 1 (default: 1 2 3 4)",
    )
    arguments = parser.parse_args(words)
    sensors = sorted(set(arguments.sensors))
    if not 1 <= sensors[0] <= sensors[-1] <= SENSOR_COUNT:
        parser.error(f"sensors are numbered from 1 to {SENSOR_COUNT}")
    if not arguments.name:
        parser.error("the stream needs a name")
    if not arguments.configuration.is_file():
        parser.error(f"there is no file {arguments.configuration}")
    try:
        forward(arguments.configuration, arguments.name, sensors)
    except ReceiverError as error:
        print(f"cometa-lsl: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        pass
    return 0


def forward(configuration: Path, name: str, sensors: Sequence[int]) -> None:
    """Send the sensors' samples for as long as the receiver gives them."""
    arrived: SimpleQueue[Block] = SimpleQueue()
    indices = [sensor - 1 for sensor in sensors]

    def on_data(event: Any) -> None:
        if event.ScanNumber and event.AccelerometerSamples.size:
            # Indexing by a list copies, as it must: the SDK reuses its memory after this call.
            chosen = event.AccelerometerSamples[indices].reshape(-1, event.ScanNumber)
            arrived.put(Block(chosen.T, pylsl.local_clock()))

    wavex = _import_sdk()
    try:
        receiver = wavex.DaqSystem()
    except RuntimeError as error:
        raise ReceiverError(
            f"Cannot open the receiver ({error}). Plug it in, and close EMG and Motion Tools."
        ) from None
    with closing(receiver):
        try:
            receiver.LoadConfiguration(str(configuration.resolve()))
        except RuntimeError as error:
            raise ReceiverError(f"The receiver refuses {configuration} ({error}).") from None
        receiver.OnDataAvailable(on_data)
        # Blocks of the default 100 ms would trip the watchdog of whatever follows the stream.
        receiver.StartCapturing(wavex.enums.DataAvailableEventPeriod.ms_10)
        try:
            _send(_blocks(arrived), name, sensors)
        finally:
            receiver.StopCapturing()


def _import_sdk() -> Any:
    try:
        import wavex
    except (ImportError, OSError, AttributeError) as error:
        raise ReceiverError(
            f"Cannot load Cometa's wavex package ({error}). It works only on Windows."
        ) from None
    return wavex


def _blocks(arrived: SimpleQueue[Block]) -> Iterator[Block]:
    heard = pylsl.local_clock()
    while pylsl.local_clock() - heard < SILENCE_SECONDS:
        # Windows notices Ctrl+C only between waits.
        try:
            block = arrived.get(timeout=0.2)
        except Empty:
            continue
        heard = block.stamp
        yield block
    raise ReceiverError(
        f"No accelerometer samples for {SILENCE_SECONDS:g} s. Check the receiver's cable, and "
        "that the configuration turns the accelerometers on, not only EMG."
    )


def _time_axis(blocks: Iterator[Block]) -> float:
    """Return the rows a second, from the first blocks."""
    first, rows = next(blocks), 0
    while (block := next(blocks)).stamp - first.stamp < TIMING_SECONDS:
        rows += len(block.rows)
    rate = (rows + len(block.rows)) / (block.stamp - first.stamp)
    return next((axis for axis in AXIS_RATES if 0.75 < rate / axis < 1.25), float(round(rate)))


def _send(blocks: Iterator[Block], name: str, sensors: Sequence[int]) -> None:
    rate = _time_axis(blocks)
    labels = [f"Acc_{sensor} :{axis}" for sensor in sensors for axis in "XYZ"]
    host = socket.gethostname()
    stream = pylsl.StreamInfo(name, "Accelerometer", len(labels), rate, "float32", f"{name}@{host}")
    stream.set_channel_labels(labels)
    stream.set_channel_units("g")
    outlet = pylsl.StreamOutlet(stream, max_buffered=1)
    print(f"Sending '{name}' from {host}: {len(labels)} channels, {rate:g} rows/s.", flush=True)
    for block in blocks:
        outlet.push_chunk(np.ascontiguousarray(block.rows), block.stamp)


if __name__ == "__main__":
    sys.exit(main())

"""Writes recordings as other programs do, for the benchmarks and the tests."""

import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from bionic_arm_transfer.recordings import cdr
from bionic_arm_transfer.samples import MarkerTrack
from bionic_arm_transfer.simulation.person import Person

EPOCH = 1_800_000_000
TYPES = get_typestore(Stores.ROS2_JAZZY)

# A topic, its type, the time of receipt in seconds, and the serialised message.
Entry = tuple[str, str, float, bytes]

_BLOCK = 512
_PROCESSORS = {"intel": 84, "dec": 85, "mips": 86}


def moving_arm(frames: int, occlusion: float = 0.0, side: str = "right") -> MarkerTrack:
    """Return a simulated person's markers at 100 Hz, repeating one motion as often as needed."""
    person = Person.random(1, side)
    points = person.markers(*person.improvise(1), 1, occlusion=occlusion).points
    return MarkerTrack(np.arange(frames) / 100, np.resize(points, (frames, *points.shape[1:])))


def write_c3d(
    path: Path,
    names: Sequence[str],
    points: np.ndarray,
    unit: str = "mm",
    scale: float = -1.0,
    processor: str = "intel",
    last_frame: int | None = None,
    parameters: Mapping[str, Any] | None = None,
) -> None:
    """Write points (frames, markers, 3) at 100 Hz, with NaN as a negative residual.

    Args:
        path: The file.
        names: The markers' names.
        points: In the file's unit.
        unit: What the file calls it.
        scale: Negative for floats, or the size of an integer's step.
        processor: Whose number formats: intel, dec or mips.
        last_frame: The header's last frame; by default the count, stuck at 65,535.
        parameters: Further members of the group POINT, or members of TRIAL.
    """
    order = ">" if processor == "mips" else "<"

    def encode(values: Any) -> bytes:
        values = np.asarray(values)
        if values.dtype.kind != "f":
            return values.astype(f"{order}u2").tobytes()
        if processor == "dec":
            return (4 * values).astype("<f4").reshape(-1, 1).view("<u2")[:, ::-1].tobytes()
        return values.astype(f"{order}f4").tobytes()

    def record(group: int, name: str, body: bytes) -> bytes:
        return struct.pack("bb", len(name), group) + name.encode() + encode(len(body) + 2) + body

    members = {"POINT:USED": len(names), "POINT:SCALE": scale, "POINT:RATE": 100.0}
    members |= {"POINT:UNITS": [unit], "POINT:LABELS": list(names), **(parameters or {})}
    section = bytes([1, 80, 8, _PROCESSORS[processor]])
    section += record(-1, "POINT", b"\0") + record(-2, "TRIAL", b"\0")
    for key, value in members.items():
        if isinstance(value, list):
            width = max(len(text.encode()) for text in value)
            body = bytes([255, 2, width, len(value)])
            body += b"".join(text.encode().ljust(width) for text in value)
        else:
            body = bytes([len(encode(value)) // np.size(value), 1, np.size(value)]) + encode(value)
        section += record(1 + key.startswith("TRIAL"), key.partition(":")[2], body + b"\0")
    last = min(len(points), 65535) if last_frame is None else last_frame
    header = bytes([2, 80]) + encode([len(names), 0, 1, last, 0]) + encode(scale)
    header += encode([10, 0]) + encode(100.0)
    with path.open("wb") as file:
        file.write(header.ljust(_BLOCK, b"\0") + section.ljust(8 * _BLOCK, b"\0"))
        for piece in np.array_split(points, len(points) // 10_000 + 1):
            hidden = np.isnan(piece).any(axis=2, keepdims=True)
            words = np.concatenate([np.where(hidden, 7, piece / abs(scale)), -1.0 * hidden], axis=2)
            file.write(encode(words if scale < 0 else np.round(words).astype(int)))
        file.write(bytes(-file.tell() % _BLOCK))


def write_bag(
    path: Path,
    entries: Iterable[Entry],
    storage: str = "sqlite3",
    compression: str = "none",
    version: Any = 9,
) -> Path:
    """Write a bag with rosbags; ``compression`` is none, file, message or storage."""
    writer = Writer(path, version=version, storage_plugin=StoragePlugin[storage.upper()])
    writer.set_compression(CompressionMode[compression.upper()], CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for topic, kind, received, message in entries:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=TYPES)
            writer.write(connections[topic], round(received * 1e9), message)
    return path


def entry(topic: str, kind: str, time: float, **fields: Any) -> Entry:
    """Return a message with a header, received a little after its stamp."""
    stamp = TYPES.types["builtin_interfaces/msg/Time"](*_stamp(time))
    header = TYPES.types["std_msgs/msg/Header"](stamp, "mocap")
    message = TYPES.serialize_cdr(TYPES.types[kind](header=header, **fields), kind)
    return topic, kind, time + 0.002, bytes(message)


def cloud(topic: str, time: float, names: Sequence[str], rows: np.ndarray) -> Entry:
    """Return a cloud with a float32 or float64 field for each column of ``rows``."""
    size, field = rows.itemsize, TYPES.types["sensor_msgs/msg/PointField"]
    return entry(
        topic,
        cdr.CLOUD,
        time,
        height=1,
        width=len(rows),
        fields=[field(name, size * at, {4: 7, 8: 8}[size], 1) for at, name in enumerate(names)],
        is_bigendian=False,
        point_step=size * len(names),
        row_step=rows.nbytes,
        data=np.frombuffer(rows.tobytes(), np.uint8),
        is_dense=False,
    )


def marker_clouds(track: MarkerTrack, topic: str = "/mocap/markers") -> Iterator[Entry]:
    """Yield a track as our nodes publish it, stamped from ``EPOCH``."""
    first = cloud(topic, 0, "xyz", track.points[0])[3]
    start = first.rindex(track.points[0].tobytes())
    for time, points in zip((EPOCH + track.times).tolist(), track.points, strict=True):
        message = _restamped(first[:start], time) + points.tobytes() + b"\0"
        yield topic, cdr.CLOUD, time + 0.002, message


def marker_poses(times: np.ndarray, poses: np.ndarray, topics: Sequence[str]) -> Iterator[Entry]:
    """Yield positions (frames, topics, 3) or poses (..., 7) with stamps that differ in a frame."""
    types = TYPES.types
    point, turn = types["geometry_msgs/msg/Point"], types["geometry_msgs/msg/Quaternion"]
    pose = types["geometry_msgs/msg/Pose"](point(0, 0, 0), turn(0, 0, 0, 1))
    blank = entry("", cdr.POSE, 0, pose=pose)[3]
    for time, frame in zip((EPOCH + times).tolist(), poses, strict=True):
        for at, (topic, numbers) in enumerate(zip(topics, frame.astype(float), strict=True)):
            if not np.isnan(numbers[0]):
                stamp, data = time + 1e-4 * at, numbers.tobytes()
                message = _restamped(blank[:-56], stamp) + data + blank[-56:][len(data) :]
                yield topic, cdr.POSE, stamp + 0.002, message


def _stamp(time: float) -> tuple[int, int]:
    return int(time), round(time % 1 * 1e9)


def _restamped(message: bytes, time: float) -> bytes:
    return message[:4] + struct.pack("<iI", *_stamp(time)) + message[12:]

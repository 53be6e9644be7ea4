"""The arm in a bag: our marker clouds, or another driver's pose topics."""

import json
import logging
from pathlib import Path

import numpy as np

from ..errors import InputError, naming
from ..marker_sets import ARM_ROLES, match_markers
from ..names import ROLES
from ..poses import assemble_track
from ..samples import MARKER_FIELDS, Floats, MarkerTrack, Progress, stage
from ..settings.recording import RecordingSettings
from . import cdr
from .bag import Bag, open_bag
from .bag_topics import read_setups, read_streams
from .marker_file import given_markers
from .roles import Arm, finish_arm, to_roles, used_markers
from .room import Room, find_room

MARKERS_TOPIC = "mocap/markers"
SETUP_TOPIC = "angles/setup"

_POSE_SUFFIX = "/pose"
_SAMPLED_POSES = 2000
_READING = 0.5  # Its share of the progress; grouping poses into frames takes the rest.

log = logging.getLogger(__name__)

Poses = tuple[Floats, Floats]


def read_bag(path: Path, settings: RecordingSettings, side: str, progress: Progress) -> Arm:
    """Return the arm in a bag."""
    with open_bag(path) as bag:
        if settings.bodies.names:
            return _read_bodies(bag, settings, progress)
        if cloud := bag.choose(MARKERS_TOPIC, cdr.CLOUD, settings.topic):
            return _read_cloud(bag, cloud, progress)
        if poses := bag.find("", cdr.POSE, within=settings.topic):
            return _read_markers(bag, poses, settings, side, progress)
        raise bag.lacks(
            f"markers{f' at {settings.topic}' * bool(settings.topic)}: neither a PointCloud2 "
            f"topic {MARKERS_TOPIC} nor a PoseStamped topic for each marker"
        )


def read_calibration(path: Path, topic: str) -> str | None:
    """Return, as JSON, the last calibration of the arm whose markers ``topic`` chooses."""
    with open_bag(path) as bag:
        cloud = bag.choose(MARKERS_TOPIC, cdr.CLOUD, topic) or ""
        namespace = cloud.rpartition("/mocap/")[0]
        names = (f"{namespace}/{SETUP_TOPIC}", f"{namespace}/recorded/{SETUP_TOPIC}")
        topics = [found for name in names for found in bag.find(name, cdr.STRING)]
        setups = read_setups(bag, topics[0]) if topics else []
    found = [json.dumps(setup["calibration"]) for setup in setups if setup.get("calibration")]
    if len(set(found)) > 1:
        log.warning("%s: it was calibrated anew while recording. The last one is used.", path)
    return found[-1] if found else None


def _read_cloud(bag: Bag, topic: str, progress: Progress) -> Arm:
    (stream,) = read_streams(bag, [topic], progress)
    size = int(stream.counts[0])
    if (
        size not in (len(ARM_ROLES), len(ROLES))
        or (stream.counts != size).any()
        or not set(MARKER_FIELDS) <= set(stream.fields)
    ):
        raise InputError(
            f"{bag.path}, topic {topic}: every cloud needs x, y and z of {', '.join(ROLES)}, in "
            "this order. Unlabelled markers cannot be used."
        )
    points = stream.columns(MARKER_FIELDS, np.float32).reshape(-1, size, 3)
    if size < len(ROLES):
        points = np.pad(points, ((0, 0), (0, len(ROLES) - size), (0, 0)), constant_values=np.nan)
    points[~np.isfinite(points).all(axis=2)] = np.nan
    sources = {role: [topic] for role in ROLES[:size]}
    return Arm(MarkerTrack(stream.times, points), sources, Room("m", "z"))


def _read_markers(
    bag: Bag, topics: list[str], settings: RecordingSettings, side: str, progress: Progress
) -> Arm:
    names = [topic.removesuffix(_POSE_SUFFIX) for topic in topics]
    given = {
        role: "+".join(name.removesuffix(_POSE_SUFFIX) for name in text.split("+"))
        for role, text in given_markers(settings).items()
    }
    with naming(bag.path):
        match = match_markers(names, side, given, settings.subject)
    indices = used_markers(match)
    read = _read_poses(bag, [topics[index] for index in indices], progress)
    poses = dict(zip(indices, read, strict=True))
    times = max((times for times, _ in read), key=len)
    times = times[:: len(times) // _SAMPLED_POSES + 1]
    sample = np.stack([rows[_nearest(stamps, times), :3] for stamps, rows in read], axis=1)
    streams = {role: _midpoint([poses[at] for at in parts]) for role, parts in match.roles.items()}
    with naming(bag.path), np.errstate(over="ignore"):
        room = find_room(to_roles(sample.astype(np.float32), match), settings)
        track = assemble_track(streams, *room, progress=stage(progress, _READING, 1))
    return finish_arm(bag.path, track, names, match, room)


def _read_bodies(bag: Bag, settings: RecordingSettings, progress: Progress) -> Arm:
    if settings.up == "auto":
        raise InputError(f"{bag.path}: rigid bodies do not show which axis is up. Give --up.")
    topics = {}
    for segment, name in settings.bodies.names.items():
        topic = bag.choose(name + _POSE_SUFFIX, cdr.POSE, "") or bag.choose(name, cdr.POSE, "")
        if topic is None:
            raise bag.lacks(f"PoseStamped topic {name}")
        topics[segment] = topic
    streams = dict(zip(topics, _read_poses(bag, list(topics.values()), progress), strict=True))
    room = Room("m" if settings.unit == "auto" else settings.unit, settings.up)
    with naming(bag.path):
        track = assemble_track(streams, *room, settings.bodies, stage(progress, _READING, 1))
    return Arm(track, {role: ["the rigid bodies"] for role in ARM_ROLES}, room)


def _read_poses(bag: Bag, topics: list[str], progress: Progress) -> list[Poses]:
    streams = read_streams(bag, topics, stage(progress, 0, _READING))
    return [(stream.times, stream.columns(stream.fields)) for stream in streams]


def _nearest(stamps: Floats, times: Floats) -> np.ndarray:
    """Return the index of the stamp nearest to each time."""
    return np.searchsorted((stamps[1:] + stamps[:-1]) / 2, times)


def _midpoint(parts: list[Poses]) -> Poses:
    """Return the midpoint of markers, for the frames that show them all."""
    if len(parts) == 1:
        return parts[0]
    times = parts[0][0]
    half_period = np.median(np.diff(times)) / 2 if len(times) > 1 else 0.0
    total = np.zeros_like(parts[0][1])
    for stamps, rows in parts:
        nearest = _nearest(stamps, times)
        seen = (abs(stamps[nearest] - times) <= half_period) & rows[nearest, :3].any(axis=1)
        total += np.where(seen[:, None], rows[nearest], np.nan)
    return times, total / len(parts)

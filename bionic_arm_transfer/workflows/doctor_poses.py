"""Judges the poses that a VRPN server or pose topics gave: names, hidden markers, unit, up axis."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import InputError, suggest
from ..frames import Pose, PoseFrame
from ..marker_sets import ARM_ROLES, match_markers, name_key
from ..names import METRES_PER_UNIT, ROLES, SHOULDER
from ..samples import Floats
from ..screening import PoseScreen, likely_unit, likely_up
from ..settings.config import Config
from ..settings.mocap_source import SEGMENTS, MocapSourceSettings, is_needed
from .doctor import Finding

LISTEN_SECONDS = 1.5
_SUBJECT = "Markers"
_SLOWEST_RATE = 30.0
# A marker that is seen less often than this is called hidden.
_LEAST_SEEN = 0.5
# Metres: where a person's markers are above the floor, and how far apart the farthest two are.
_HEIGHTS = (0.3, 2.2)
_SPANS = (0.25, 2.5)
_SEGMENT_WORDS = dict(
    zip(SEGMENTS, ("upperarm|uarm", "forearm|lowerarm|farm", "hand"), strict=True)
)

# The poses of one sender or topic, each with its time.
Heard = list[tuple[float, Pose]]


class Sighting(NamedTuple):
    """What one sender gave. ``position`` is a real one or else None, and ``state`` says why."""

    rate: float
    position: Pose | None
    state: str


def check_poses(
    heard: Mapping[str, Heard], names: Mapping[str, str], config: Config
) -> Iterator[Finding]:
    """Judge what was heard from each sender or topic; ``names`` is the configured one by role."""
    settings = config.mocap_source
    missing = [role for role, name in names.items() if is_needed(role, name) and name not in heard]
    guess = _guess_names(list(heard), config.angles.side) if missing else {}
    roles = guess if missing else names
    unit = _find_unit(heard, roles)
    sightings = {
        name: _sight(poses, unit or settings.unit, may_be_fixed=name == roles.get("Hip"))
        for name, poses in heard.items()
    }
    yield Finding("ok", _SUBJECT, f"{len(heard)} found:", table=_tabulate(sightings, roles))
    if missing:
        yield _report_missing(missing, names, list(heard), guess)

    arm = {role: sightings[name] for role, name in roles.items() if name in sightings}
    hidden = [f"{role} ({seen.state})" for role, seen in arm.items() if seen.position is None]
    if hidden:
        advice = (
            "Bring them into the cameras' view, and check their labels in the capture software."
        )
        yield Finding("fault", _SUBJECT, f"Hidden: {', '.join(hidden)}. {advice}")
    rate = max((seen.rate for seen in arm.values()), default=0.0)
    if 0 < rate < _SLOWEST_RATE:
        text = f"{rate:.0f} frames a second is too slow to follow. Set the cameras to 100."
        yield Finding("fault", _SUBJECT, text)

    yield _compare("unit", "unit", unit, settings)
    seen = {key: one.position for key, one in (arm or sightings).items() if one.position}
    metres = {
        key: np.array(at) * METRES_PER_UNIT[unit or settings.unit] for key, at in seen.items()
    }
    yield _compare("up", "up axis", _find_up(metres), settings)


def _sight(poses: Heard, unit: str, may_be_fixed: bool = False) -> Sighting:
    screen = PoseScreen(1, unit, fixed=0 if may_be_fixed else None)
    states: Counter[str] = Counter()
    position = None
    for arrival, pose in poses:
        if screen.step(PoseFrame(arrival, {0: pose})):
            position = pose[:3]
        states.update(screen.hidden.values())
    span = poses[-1][0] - poses[0][0] if poses else 0.0
    rate = (len(poses) - 1) / span if span else 0.0
    seen = 1 - states.total() / max(len(poses), 1)
    if position and seen >= _LEAST_SEEN:
        return Sighting(rate, position, "seen" if seen > 0.995 else f"seen {seen:.0%}")
    return Sighting(rate, None, states.most_common(1)[0][0] if states else "silent")


def _tabulate(
    sightings: Mapping[str, Sighting], roles: Mapping[str, str]
) -> tuple[tuple[str, ...], ...]:
    role_of = {name: role for role, name in roles.items()}
    rows = [("name", "role", "Hz", "position", "state")]
    for name, (rate, position, state) in sightings.items():
        place = " ".join(f"{value:.4g}" for value in position or ())
        rows.append((name, role_of.get(name, ""), f"{rate:.0f}", place, state))
    return tuple(rows)


def _guess_names(names: Sequence[str], side: str) -> dict[str, str]:
    """Return the name of each role or segment: by its meaning, or else by its number."""
    stems = [re.sub(r"/pose(\d*)$", r"\1", name) for name in names]
    try:
        matched = match_markers(stems, side).roles
    except InputError:
        matched = {}
    single = {role: names[indices[0]] for role, indices in matched.items() if len(indices) == 1}
    if single.keys() >= set(ARM_ROLES[SHOULDER:]):
        return single

    bodies = {
        segment: [name for name in names if re.search(words, name_key(name))]
        for segment, words in _SEGMENT_WORDS.items()
    }
    if all(len(found) == 1 for found in bodies.values()):
        return {segment: found[0] for segment, found in bodies.items()}

    series: dict[str, dict[int, str]] = defaultdict(dict)
    for name, stem in zip(names, stems, strict=True):
        family = stem.rstrip("0123456789")
        series[family.rstrip(":")][int(stem[len(family) :] or 0)] = name
    # Nokov's unnamed markers change their numbers.
    series.pop("U_Tracker", None)
    arms = [found for found in series.values() if len(found) in (len(ARM_ROLES), len(ROLES))]
    if len(arms) == 1:
        return {role: arms[0][number] for role, number in zip(ROLES, sorted(arms[0]), strict=False)}
    return {}


def _report_missing(
    missing: Sequence[str], names: Mapping[str, str], found: Sequence[str], guess: Mapping[str, str]
) -> Finding:
    text = f"Not found: {', '.join(f'{names[role]} ({role})' for role in missing)}."
    if not guess:
        advice = "Name each under mocap_source.markers, or rigid bodies under mocap_source.bodies."
        return Finding("fault", _SUBJECT, f"{text} {suggest(names[missing[0]], found)} {advice}")
    changes = {f"mocap_source.bodies.{segment}": guess.get(segment, "") for segment in SEGMENTS}
    if "hand" not in guess:
        changes |= {f"mocap_source.markers.{role}": guess.get(role, "") for role in ROLES}
    advice = "The roles above are a guess from the names: check them against the person."
    return Finding("fault", _SUBJECT, f"{text} {advice}", changes)


def _find_unit(heard: Mapping[str, Heard], roles: Mapping[str, str]) -> str | None:
    """Return the unit in which the arm or, without one, the cloud of poses has a person's size."""
    # Sentinels are screened by the smallest unit, in which they are the most likely to pass.
    places = {name: _sight(poses, "mm").position for name, poses in heard.items()}
    down_the_arm = SEGMENTS if "hand" in roles else ("Shoulder", "Elbow", "Wrist")
    upper, middle, lower = (places.get(roles.get(role, "")) for role in down_the_arm)
    if upper and middle and lower and (unit := likely_unit(upper, middle, lower)):
        return unit
    # A sentinel has one value in all coordinates.
    cloud = [place for place in places.values() if place and np.ptp(np.abs(place))]
    span = float(np.linalg.norm(np.ptp(cloud, axis=0))) if cloud else 0.0
    fitting = (
        unit for unit, size in METRES_PER_UNIT.items() if _SPANS[0] < span * size < _SPANS[1]
    )
    return next(fitting, None)


def _find_up(points: Mapping[str, Floats]) -> str | None:
    """Return the axis along the trunk or, without one, the only axis that can be a height."""
    if "Hip" in points and "Shoulder" in points:
        trunk = points["Shoulder"] - points["Hip"]
        if upright := likely_up(trunk.tolist()):
            return upright
    possible = [
        axis
        for index, axis in ((1, "y"), (2, "z"))
        if all(_HEIGHTS[0] < point[index] < _HEIGHTS[1] for point in points.values())
    ]
    return possible[0] if len(possible) == 1 else None


def _compare(key: str, words: str, likely: str | None, settings: MocapSourceSettings) -> Finding:
    given, name = getattr(settings, key), f"mocap_source.{key}"
    if likely is None:
        text = f"The poses do not show the {words}. Check {name} ({given}) in the capture software."
        return Finding("note", _SUBJECT, text)
    if likely == given:
        return Finding("ok", _SUBJECT, f"The {words} seems to be {likely}, as set.")
    text = f"The {words} seems to be {likely}, not {given}. Set {name} to {likely}."
    return Finding("fault", _SUBJECT, text, {name: likely})

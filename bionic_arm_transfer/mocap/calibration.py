"""What is known of one person's markers, from a held pose or, failing that, from any motion."""

import json
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import InputError, naming
from ..files import atomic_path, check_readable
from ..names import ELBOW, OTHER_SHOULDER, PALM1, PALM3, ROLES, SHOULDER, STERNUM, WRIST
from ..samples import Floats, MarkerTrack

VERSION = 1
PALM, TRUNK = slice(PALM1, PALM3 + 1), slice(STERNUM, OTHER_SHOULDER + 1)
SEGMENT_LENGTHS = (0.1, 0.6)  # m, from a child's to a giant's

_UP = np.array([0.0, 0.0, 1.0])
_STERNUM_AHEAD = math.radians(15.0)  # Of the shoulders' line, seen from one shoulder.
_MOST_FRAMES = 5000
_POSE = "Hold the arm straight out in front, wrist straight and thumb up, and keep still."


@dataclass(frozen=True, eq=False)
class Calibration:
    """One person's arm. A left arm's ``palm`` and ``trunk`` are mirrored to a right arm's.

    Attributes:
        side: "right" or "left".
        heading: Where the person faces, in rad from the room's X towards its Y.
        upper_arm: From shoulder to elbow, in m.
        forearm: From elbow to wrist, in m.
        elbow_bend: The markers' elbow angle with the arm straight, in rad.
        palm: The palm markers from the wrist, in the hand's frame, (3, 3); NaN if not worn.
        trunk: Sternum and other shoulder from the shoulder, in the trunk's frame, (2, 3); likewise.
        assumptions: Sentences on what had to be assumed.
    """

    side: str
    heading: float
    upper_arm: float
    forearm: float
    elbow_bend: float
    palm: Floats
    trunk: Floats
    assumptions: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.side not in ("right", "left"):
            raise InputError(f"The side is {self.side!r}, not 'right' or 'left'.")
        check_lengths(self.upper_arm, self.forearm)
        if not (abs(self.heading) <= 2 * math.pi and 0 <= self.elbow_bend <= math.pi / 2):
            raise InputError("The heading or the elbow's bend is out of range.")
        if (np.abs(self.palm) > 0.4).any() or (np.abs(self.trunk) > 1.0).any():
            raise InputError("A palm or trunk marker is too far from the arm to be on one person.")
        if self.has_hand and not _gives_roll(self.palm):
            raise InputError("The palm markers are too few, or in line, to give the hand's roll.")

    @property
    def has_hand(self) -> bool:
        """Whether there are markers for pronation and the wrist's angles."""
        return bool(np.isfinite(self.palm).any())

    def to_json(self) -> str:
        """Return the text of a calibration file."""
        places = zip(ROLES[PALM] + ROLES[TRUNK], [*self.palm, *self.trunk], strict=True)
        markers = {role: place.tolist() for role, place in places if np.isfinite(place).all()}
        values = {key: value for key, value in vars(self).items() if key not in ("palm", "trunk")}
        return json.dumps({"version": VERSION, **values, "markers": markers}, indent=2)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Calibration":
        """Read the text of a calibration file."""
        try:
            values = json.loads(text)
            if values["version"] != VERSION:
                raise InputError(
                    f"The calibration has version {values['version']}; only {VERSION} is known."
                )
            places = np.full((len(ROLES), 3), np.nan)
            for role, (x, y, z) in values["markers"].items():
                places[ROLES.index(role)] = x, y, z
            places[np.isnan(places).any(axis=1)] = np.nan
            return cls(
                values["side"],
                float(values["heading"]),
                float(values["upper_arm"]),
                float(values["forearm"]),
                float(values["elbow_bend"]),
                places[PALM],
                places[TRUNK],
                tuple(map(str, values["assumptions"])),
            )
        except KeyError as error:
            raise InputError(f"This is not a calibration: it has no {error}.") from error
        except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise InputError(f"This is not a calibration: {error}.") from error

    def save(self, path: Path) -> None:
        """Write a calibration file."""
        with atomic_path(Path(path)) as temporary:
            temporary.write_text(self.to_json() + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        """Read a calibration file."""
        check_readable(Path(path), max_bytes=1_000_000)
        with naming(path):
            return cls.from_json(Path(path).read_bytes())


def check_lengths(upper_arm: float, forearm: float) -> None:
    """Refuse segment lengths, in m, that no person has."""
    shortest, longest = SEGMENT_LENGTHS
    if not (shortest <= upper_arm <= longest and shortest <= forearm <= longest):
        raise InputError(
            f"The upper arm is {upper_arm:.3g} m long and the forearm {forearm:.3g} m. "
            "Check the unit, and which marker has which role."
        )


def arm_frames(track: MarkerTrack, side: str) -> Floats:
    """Return frames (n, roles, 3) that show the arm, from the shoulder, a left arm mirrored.

    Raises:
        InputError: Shoulder, elbow and wrist are never seen together, or the unit is wrong.
    """
    seen = np.abs(track.points[:, SHOULDER : WRIST + 1, :3]).sum(axis=2) < np.inf
    if track.points.shape[2] > 3:
        seen &= track.points[:, SHOULDER : WRIST + 1, -1] > 0
    usable = np.flatnonzero(seen.all(axis=1))
    if not len(usable):
        missing = [ROLES[SHOULDER + index] for index in np.flatnonzero(~seen.any(axis=0))]
        raise InputError(
            f"These markers are never seen: {', '.join(missing)}."
            if missing
            else "Shoulder, Elbow and Wrist are never seen together."
        )
    chosen = track.points[usable[:: 1 + len(usable) // _MOST_FRAMES]]
    frames = chosen[..., :3].astype(float)
    frames[~np.isfinite(frames).all(axis=2)] = np.nan
    if chosen.shape[2] > 3:
        frames[chosen[..., -1] == 0] = np.nan
    frames = (frames - frames[:, [SHOULDER]]) * (1, mirror(side), 1)
    check_lengths(*_lengths(frames))
    return frames


def mirror(side: str) -> float:
    """Return the factor on Y that makes either arm a right one."""
    return -1.0 if side == "left" else 1.0


def calibrate(track: MarkerTrack, side: str) -> Calibration:
    """Calibrate from the held pose: arm forward, wrist straight, thumb up.

    Raises:
        InputError: Markers are missing, the unit is wrong, or this is not the pose held still.
    """
    frames = arm_frames(track, side)
    pose = _typical(frames)
    sway = np.percentile(np.linalg.norm(frames[:, WRIST] - pose[WRIST], axis=1), 90)
    if sway > 0.03:
        raise InputError(f"The wrist moves by {sway * 1000:.0f} mm during calibration. {_POSE}")
    forearm = pose[WRIST] - pose[ELBOW]
    bend = _angle(pose[ELBOW], forearm)
    _require(abs(math.pi / 2 - _angle(pose[WRIST], _UP)), 30, "The arm is {} from level")
    _require(bend, 60, "The elbow is bent by {}")
    heading = math.atan2(pose[WRIST, 1], pose[WRIST, 0])
    trunk = pose[TRUNK] @ _facing(heading).T
    if np.isfinite(pose[OTHER_SHOULDER]).all():
        askew = abs(math.atan2(trunk[-1, 0], trunk[-1, 1]))
        _require(askew, 40, f"For a {side} arm, the arm points {{}} away from straight ahead")

    palm = (pose[PALM] - pose[WRIST]) @ _hand_frame(forearm, _UP).T
    if _gives_roll(palm):
        worn = palm[np.isfinite(palm[:, 0])]
        _require(_angle(worn.mean(axis=0), -_UP), 50, "The wrist is bent by {}")
        across = worn[0] - worn[-1]
        if len(worn) == len(palm):
            _require(abs(math.atan2(across[1], across[0])), 55, "The thumb is {} from up")
    palm, notes = _usable_palm(palm)
    return Calibration(side, heading * mirror(side), *_lengths(frames), bend, palm, trunk, notes)


def calibrate_from_motion(track: MarkerTrack, side: str) -> Calibration:
    """Calibrate from any recording of the arm; ``assumptions`` says what stood in for the pose.

    Raises:
        InputError: Markers are missing or the unit is wrong.
    """
    frames = arm_frames(track, side)
    lateral = [role for role in (OTHER_SHOULDER, STERNUM) if np.isfinite(frames[:, role]).any()]
    if lateral:
        forward_by = _STERNUM_AHEAD if lateral[0] == STERNUM else 0.0
        left = frames[:, lateral[0]] @ _facing(forward_by)
        facing = _frame(left, _UP)[:, [2, 0, 1]]
        trunk = _typical(frames[:, TRUNK] @ facing.transpose(0, 2, 1))
        forward = facing[np.isfinite(left[:, 0]), 0][0]
        degrees = 90 - math.degrees(forward_by)
        ahead = f"Forward is {degrees:.0f} degrees from the line Shoulder to {ROLES[lateral[0]]}."
    else:
        trunk, forward = np.full((2, 3), np.nan), frames[:, WRIST].mean(axis=0)
        ahead = (
            "Forward is where the wrist is on average, seen from the shoulder, and the body does "
            "not turn."
        )
    heading = math.atan2(forward[1], forward[0]) * mirror(side)

    hands = frames[:, PALM] - frames[:, [WRIST]]
    worn = np.flatnonzero(np.isfinite(hands[..., 0]).any(axis=0))
    palm = np.full((3, 3), np.nan)
    if len(worn) > 1:
        frame = _hand_frame(hands[:, worn].mean(axis=1), hands[:, worn[0]] - hands[:, worn[-1]])
        palm = _typical(hands @ frame.transpose(0, 2, 1))
    palm, notes = _usable_palm(palm)
    hand = "The hand points from the wrist to the middle of its markers, which lie across it."
    notes = (ahead, *(notes or (hand,)))
    return Calibration(side, heading, *_lengths(frames), 0.0, palm, trunk, notes)


def _typical(frames: Floats) -> Floats:
    """Return each marker's median place, NaN for one that is never seen."""
    places = [marker[np.isfinite(marker).all(axis=1)] for marker in frames.transpose(1, 0, 2)]
    return np.array([np.median(seen, axis=0) if len(seen) else [np.nan] * 3 for seen in places])


def _lengths(frames: Floats) -> tuple[float, float]:
    segments = np.diff(frames[:, SHOULDER : WRIST + 1], axis=1)
    upper_arm, forearm = np.median(np.linalg.norm(segments, axis=2), axis=0).tolist()
    return upper_arm, forearm


def _angle(a: Floats, b: Floats) -> float:
    return math.atan2(np.linalg.norm(np.cross(a, b)), a @ b)


def _require(angle: float, most_degrees: float, complaint: str) -> None:
    if not math.degrees(angle) <= most_degrees:
        raise InputError(f"{complaint.format(f'{math.degrees(angle):.0f} degrees')}. {_POSE}")


def _frame(first: Floats, second: Floats) -> Floats:
    """Return axes as rows, (..., 3, 3), with X along ``first`` and Y towards ``second``."""
    normal = np.cross(first, second)
    axes = np.stack([first, np.cross(normal, first), normal], axis=-2)
    with np.errstate(invalid="ignore"):
        return axes / np.linalg.norm(axes, axis=-1, keepdims=True)


def _facing(heading: float) -> Floats:
    cosine, sine = math.cos(heading), math.sin(heading)
    return np.array([[cosine, sine, 0], [-sine, cosine, 0], _UP])


def _hand_frame(along: Floats, thumb: Floats) -> Floats:
    return _frame(-along, thumb)[..., [1, 2, 0], :]


def _gives_roll(palm: Floats) -> bool:
    worn = palm[np.isfinite(palm[:, 0])]
    if len(worn) < 2:
        return False
    middle, across = worn.mean(axis=0), worn[0] - worn[-1]
    return bool(np.linalg.norm(np.cross(middle, across)) > 0.015**2)


def _usable_palm(palm: Floats) -> tuple[Floats, tuple[str, ...]]:
    if _gives_roll(palm):
        return palm, ()
    missing = [role for role, place in zip(ROLES[PALM], palm, strict=True) if np.isnan(place[0])]
    cause = f"{', '.join(missing)} not seen" if missing else "in line with the wrist"
    note = f"The palm markers do not give the hand's roll ({cause}): its three angles stay empty."
    return np.full((3, 3), np.nan), (note,)

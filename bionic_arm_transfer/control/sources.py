"""Which angles the bridge follows: mocap, MMG, or mocap with MMG to fall back on."""

import math
from collections.abc import Sequence

import numpy as np

from ..names import JOINTS
from ..samples import Floats
from .stream import Stream, Verdict

SOURCES = ("mocap", "mmg")

# MMG may stand in for mocap if it has agreed with it within this angle for this many seconds.
AGREEMENT = math.radians(10)
_AGREEMENT_TIME = 0.25
# Seconds without mocap after which it does; short, so that the arm need not brake in between.
_OVERDUE = 0.04
# rad/s at which the difference between two sources is let in after a change.
_BLEND_SPEED = 0.2
_LARGEST_ANGLE = 2 * math.pi
_LARGEST_SUM = 1e4


class Source:
    """One topic of angles, matched to the person's joints by name.

    Attributes:
        angles: The newest fresh angles in the order of ``JOINTS``; only ``estimated`` ones count.
        velocities: Their velocities, zero if the source gives none.
        estimated: Which joints the source names.
    """

    def __init__(self, name: str, stream: Stream) -> None:
        self.name, self.stream = name, stream
        self.angles, self.velocities = np.zeros(len(JOINTS)), np.zeros(len(JOINTS))
        self.estimated = np.zeros(len(JOINTS), bool)
        self.complete = False
        self._names: Sequence[str] = ()
        self._ours: list[int] = []
        self._theirs: list[int] = []
        self._in_order = False

    def receive(
        self,
        stamp: float,
        names: Sequence[str],
        angles: Sequence[float],
        velocities: Sequence[float],
        now: float,
    ) -> Verdict:
        """Take a sample if it is sound and fresh."""
        if problem := self._flaw(names, angles, velocities):
            self.stream.problem = problem
            return Verdict.IGNORED
        verdict = self.stream.observe(stamp, now)
        if verdict is Verdict.FRESH:
            if names != self._names:
                self._match(names)
            if self._in_order and len(velocities):
                self.angles[:], self.velocities[:] = angles, velocities
            else:
                self.angles[self._ours] = np.take(angles, self._theirs)
                given = np.take(velocities, self._theirs) if len(velocities) else 0.0
                self.velocities[self._ours] = given
        return verdict

    def _flaw(
        self, names: Sequence[str], angles: Sequence[float], velocities: Sequence[float]
    ) -> str:
        if (names != self._names or not names) and not set(names) & set(JOINTS):
            return f"name none of the person's joints ({', '.join(JOINTS)})"
        if len(angles) != len(names) or len(velocities) not in (0, len(names)):
            return "do not have one value for each name"
        if not sum(map(abs, angles)) + sum(map(abs, velocities)) < _LARGEST_SUM:
            return "hold NaN or an impossible value"
        if max(angles) > _LARGEST_ANGLE or min(angles) < -_LARGEST_ANGLE:
            return "exceed a full turn; they must be radians"
        return ""

    def _match(self, names: Sequence[str]) -> None:
        self._names = names[:]
        self._ours = [index for index, joint in enumerate(JOINTS) if joint in names]
        self._theirs = [names.index(JOINTS[index]) for index in self._ours]
        self._in_order = tuple(names) == JOINTS
        self.estimated = np.isin(JOINTS, names)
        self.complete = len(self._ours) == len(JOINTS)


class Selector:
    """Makes one continuous pose of the person out of the sources.

    Attributes:
        choice: The operator's choice: a source's name, or "fallback".
        active: The source that is followed now.
        angles: The pose. Joints that the active source does not estimate keep their angles.
        velocities: Its velocities.
    """

    def __init__(self, sources: dict[str, Source], choice: str) -> None:
        self.sources = sources
        self.angles, self.velocities = np.zeros(len(JOINTS)), np.zeros(len(JOINTS))
        self._offset: Floats | None = None
        self._estimated: np.ndarray | None = None
        self._updated = -math.inf
        self._agreeing_since = math.inf
        self.choose(choice)

    def choose(self, choice: str) -> None:
        """Change the operator's choice, or return from a fall-back to the first choice."""
        self.choice = choice
        self.active = self.sources["mmg" if choice == "mmg" else "mocap"]

    def begin(self, held: Floats) -> None:
        """Start anew from the pose ``held``, which stays for the joints that are not estimated."""
        self.angles[:] = held
        self._offset = self._estimated = None

    def select(self, source: Source, verdict: Verdict, engaged: bool, now: float) -> None:
        """Fall back to MMG or return to mocap, as a source's newest sample calls for."""
        if self.choice != "fallback":
            return
        mocap, mmg = self.sources["mocap"], self.sources["mmg"]
        if source is mocap:
            if verdict is Verdict.FRESH:
                self.active = mocap
        elif self.active is mocap:
            agrees = verdict is Verdict.FRESH and self._agree(mocap, mmg, now)
            self._agreeing_since = min(self._agreeing_since, now) if agrees else math.inf
            agreed = mocap.stream.due - self._agreeing_since >= _AGREEMENT_TIME
            if engaged and agreed and now - mocap.stream.due > _OVERDUE:
                self.active = mmg

    def forget_agreement(self) -> None:
        """Note that MMG has been silent, so that it must agree anew."""
        self._agreeing_since = math.inf

    def update(self) -> None:
        """Bring the pose up to the active source's newest sample."""
        source, elapsed = self.active, self.active.stream.due - self._updated
        self._updated = source.stream.due
        if source.estimated is not self._estimated:
            # Another source, or other joints: go on from the present pose.
            if self._estimated is not None:
                self._offset, elapsed = self.angles - source.angles, 0.0
            self._estimated = source.estimated
        if source.complete and self._offset is None:
            self.angles[:], self.velocities[:] = source.angles, source.velocities
            return
        angles = source.angles
        if self._offset is not None:
            step = _BLEND_SPEED * max(elapsed, 0.0)
            self._offset -= self._offset.clip(-step, step)
            angles = angles + self._offset
            if not self._offset[source.estimated].any():
                self._offset = None
        np.copyto(self.angles, angles, where=source.estimated)
        np.multiply(source.velocities, source.estimated, out=self.velocities)

    @staticmethod
    def _agree(mocap: Source, mmg: Source, now: float) -> bool:
        if not mocap.stream.fresh(now):
            return False
        expected = mocap.angles + mocap.velocities * (mmg.stream.due - mocap.stream.due)
        difference = np.abs(mmg.angles - expected)[mmg.estimated & mocap.estimated]
        return bool(difference.size and difference.max() <= AGREEMENT)

"""The arm as capsules, checked against each other, a table and keep-out boxes."""

from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np

from ..samples import Floats
from ..settings.robot import PARTS, CollisionSettings
from .collision_gaps import BOX, CAPSULE, TABLE, Scene, measure_gaps
from .kinematics import ELBOW, JOINT_COUNT, LINK_OF_POINT, SHOULDER, Chain
from .retarget_mapping import hand_direction
from .robot import Robot

# Default radii, as shares of the upper arm's length. Arms that stand on a table are stouter.
_THICKNESS = {"base": 0.12, "upper_arm": 0.12, "forearm": 0.105, "hand": 0.1, "tool": 0.1}
_STOUTER = 1.35
_SHORTEST_CAPSULE = 1e-6


class _Capsule(NamedTuple):
    part: str
    radius: float
    links: tuple[int, int]
    ends: tuple[Floats, Floats]


class CollisionModel:
    """Distances between the parts of an arm and what they must not touch.

    Attributes:
        scene: What ``measure_gaps`` takes.
        pairs: The names of the two things between which each gap lies.
        notes: Sentences for the operator on what was assumed.
    """

    def __init__(self, robot: Robot, settings: CollisionSettings) -> None:
        capsules = _capsules(robot, settings)
        table = settings.table or ((0.0,) if robot.stands else ())
        moving = [index for index, item in enumerate(capsules) if item.part != "base"]
        pairs = [
            (outer, CAPSULE, inner)
            for inner, outer in combinations(range(len(capsules)), 2)
            if not _adjoin(capsules[inner : outer + 1], settings.margin)
        ]
        pairs += [(index, TABLE, 0) for index in moving if table]
        pairs += [(index, BOX, box) for index in moving for box in range(len(settings.boxes))]
        obstacles = {
            CAPSULE: [item.part for item in capsules],
            TABLE: ["table"],
            BOX: [f"box '{name}'" for name in settings.boxes],
        }
        levers = [_pair_levers(robot.chain, capsules, *pair) for pair in pairs]
        boxes = settings.boxes.values()
        self.scene = Scene(
            chain=robot.chain,
            links=np.array([item.links for item in capsules]),
            ends=np.array([item.ends for item in capsules]),
            radii=np.array([item.radius for item in capsules]),
            box_centers=np.array([box.center for box in boxes]).reshape(-1, 3),
            box_halves=np.array([box.size for box in boxes]).reshape(-1, 3) / 2,
            box_yaws=np.array([box.yaw for box in boxes], dtype=float),
            table=table[0] if table else 0.0,
            margin=settings.margin,
            pairs=np.array(pairs, dtype=int).reshape(-1, 3),
            levers=np.array(levers).reshape(-1, JOINT_COUNT),
        )
        self.pairs = tuple(
            (capsules[own].part, obstacles[kind][other]) for own, kind, other in pairs
        )
        self.notes: tuple[str, ...] = ()
        if table and not settings.table:
            self.notes = ("The arm is taken to stand on a table. Set collision.table if not.",)

    def gaps(self, q: Floats) -> Floats:
        """Return each pair's distance less the margin, in metres; negative is too close."""
        gaps = np.empty(len(self.pairs))
        measure_gaps(self.scene, np.ascontiguousarray(q, dtype=float), gaps)
        return gaps

    def clearance(self, q: Floats) -> float:
        """Return the smallest gap."""
        return float(self.gaps(q).min(initial=np.inf))

    def nearest(self, q: Floats) -> tuple[str, str]:
        """Return the names of the pair with the smallest gap."""
        return self.pairs[int(self.gaps(q).argmin())]


def _capsules(robot: Robot, settings: CollisionSettings) -> list[_Capsule]:
    """Return the capsules end to end, from the base's origin to the end of the tool."""
    chain = robot.chain
    size = float(np.linalg.norm(chain.points[ELBOW] - chain.points[SHOULDER]))
    size *= _STOUTER if robot.stands else 1.0
    radii = {part: share * size for part, share in _THICKNESS.items()} | settings.radii
    shoulder, elbow, wrist, tip = zip(LINK_OF_POINT, chain.points, strict=True)
    # Like a spine, the base rises three quarters of the way before it branches to the shoulder.
    column_top = (0, chain.points[SHOULDER] * [0, 0, 0.75])
    last_joint = (JOINT_COUNT, chain.origins[-1])
    tool_end = (JOINT_COUNT, tip[1] + settings.tool_length * hand_direction(chain))
    spans = [
        ("base", (0, np.zeros(3)), column_top),
        ("base", column_top, shoulder),
        ("upper_arm", shoulder, elbow),
        ("forearm", elbow, wrist),
        ("hand", wrist, last_joint),
        ("hand", last_joint, tip),
        ("tool", tip, tool_end),
    ]
    return [
        _Capsule(part, radii[part], (start[0], end[0]), (start[1], end[1]))
        for part, start, end in spans
        if np.linalg.norm(end[1] - start[1]) > _SHORTEST_CAPSULE
    ]


def _adjoin(run: list[_Capsule], margin: float) -> bool:
    """Whether the first and last of consecutive capsules are one part or overlap by design.

    They do if what lies between them is too short to hold them apart once a joint bends.
    """
    inner, *between, outer = run
    parts = (list(items) for _, items in groupby(between, key=lambda item: item.part))
    apart = sum(np.linalg.norm(items[-1].ends[1] - items[0].ends[0]) for items in parts)
    thick = inner.radius + outer.radius + margin
    neighbours = PARTS.index(outer.part) - PARTS.index(inner.part) <= 1
    return inner.part == outer.part or bool(apart <= (2 if neighbours else 1) * thick)


def _pair_levers(chain: Chain, capsules: list[_Capsule], own: int, kind: int, other: int) -> Floats:
    """Return a bound on how fast a pair's gap can change with each joint, in m/rad."""
    involved = [capsules[own], capsules[other]] if kind == CAPSULE else [capsules[own]]
    levers = sum(
        np.maximum(*(_levers(chain, *end) for end in zip(item.links, item.ends, strict=True)))
        for item in involved
    ) + np.zeros(JOINT_COUNT)
    if kind == CAPSULE:
        # A joint that carries both capsules does not move one against the other.
        levers[: min(capsules[other].links)] = 0
    if kind == TABLE:
        levers[0] *= np.hypot(*chain.axes[0, :2])
    return levers


def _levers(chain: Chain, link: int, point: Floats) -> Floats:
    """Return a bound on a point's distance from each joint's axis, whatever the pose.

    While the point lies on the axes of the joints that follow, its distance is the same in every
    pose. Beyond that, it is at most the length of the way along the arm.
    """
    levers = np.zeros(JOINT_COUNT)
    way = 0.0
    for joint in reversed(range(link)):
        offset = point - chain.origins[joint]
        distance = np.linalg.norm(np.cross(chain.axes[joint], offset))
        levers[joint] = way + distance
        if distance > 1e-9:
            way, point = way + float(np.linalg.norm(offset)), chain.origins[joint]
    return levers

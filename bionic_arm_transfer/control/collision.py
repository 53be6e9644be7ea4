"""The arm as capsules, checked against each other, a table and keep-out boxes."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..samples import Floats
from ..settings.robot import CollisionSettings
from .collision_gaps import BOX, CAPSULE, TABLE, Scene, measure_gaps
from .kinematics import ELBOW, JOINT_COUNT, LINK_OF_POINT, SHOULDER, Chain
from .retarget_mapping import hand_direction, straight_pose
from .robot import Robot

# Default radii, as shares of the upper arm's length.
_THICKNESS = {"base": 0.16, "upper_arm": 0.16, "forearm": 0.13, "hand": 0.11, "tool": 0.11}
# Parts that share a joint overlap there by design.
_NEIGHBOURS = {
    ("base", "upper_arm"),
    ("upper_arm", "forearm"),
    ("forearm", "hand"),
    ("hand", "tool"),
}


class _Capsule(NamedTuple):
    part: str
    links: tuple[int, int]
    ends: tuple[Floats, Floats]


class CollisionModel:
    """Distances between the parts of an arm and what they must not touch.

    Attributes:
        scene: What ``measure_gaps`` takes.
        pairs: The names of the two things between which each gap lies.
        notes: Sentences for the operator on what was assumed or cannot be checked.
    """

    def __init__(self, robot: Robot, settings: CollisionSettings) -> None:
        capsules = _capsules(robot.chain, settings.tool_length)
        size = np.linalg.norm(robot.chain.points[ELBOW] - robot.chain.points[SHOULDER])
        radii = [settings.radii.get(item.part, _THICKNESS[item.part] * size) for item in capsules]
        table = settings.table or ((0.0,) if robot.stands else ())

        moving = [index for index, item in enumerate(capsules) if item.part != "base"]
        pairs = [
            (second, CAPSULE, first)
            for first, second in combinations(range(len(capsules)), 2)
            if capsules[first].part != capsules[second].part
            and (capsules[first].part, capsules[second].part) not in _NEIGHBOURS
        ]
        pairs += [(index, TABLE, 0) for index in moving if table]
        pairs += [(index, BOX, box) for index in moving for box in range(len(settings.boxes))]
        obstacles = {
            CAPSULE: [item.part for item in capsules],
            TABLE: ["table"],
            BOX: [f"box '{name}'" for name in settings.boxes],
        }
        boxes = settings.boxes.values()
        scene = Scene(
            chain=robot.chain,
            links=np.array([item.links for item in capsules]),
            ends=np.array([item.ends for item in capsules]),
            radii=np.array(radii),
            box_centers=np.array([box.center for box in boxes]).reshape(-1, 3),
            box_halves=np.array([box.size for box in boxes]).reshape(-1, 3) / 2,
            box_yaws=np.array([box.yaw for box in boxes], dtype=float),
            table=table[0] if table else 0.0,
            margin=settings.margin,
            pairs=np.array(pairs),
            levers=np.array([_pair_levers(robot.chain, capsules, *pair) for pair in pairs]),
        )
        names = [(capsules[own].part, obstacles[kind][other]) for own, kind, other in pairs]

        # Two parts that overlap across a short one between them would block every motion.
        gaps = np.empty(len(pairs))
        measure_gaps(scene, straight_pose(robot), gaps)
        blocked = np.array([name[1] in ("upper_arm", "forearm") for name in names]) & (gaps < 0)
        self.scene = scene._replace(pairs=scene.pairs[~blocked], levers=scene.levers[~blocked])
        self.pairs = tuple(name for name, skip in zip(names, blocked, strict=True) if not skip)
        notes = [
            f"The {own} and the {other} overlap on the straight arm, so that pair is not checked."
            for (own, other), skip in zip(names, blocked, strict=True)
            if skip
        ]
        if table and not settings.table:
            notes.append(
                "The arm is taken to stand on a table. Set collision.table if it does not."
            )
        self.notes = tuple(dict.fromkeys(notes))

    def gaps(self, q: Floats) -> Floats:
        """Return each pair's distance less the margin, in metres; negative is too close."""
        gaps = np.empty(len(self.pairs))
        measure_gaps(self.scene, np.ascontiguousarray(q, dtype=float), gaps)
        return gaps

    def clearance(self, q: Floats) -> float:
        """Return the smallest gap."""
        return float(self.gaps(q).min())

    def nearest(self, q: Floats) -> tuple[str, str]:
        """Return the names of the pair with the smallest gap."""
        return self.pairs[int(self.gaps(q).argmin())]


def _capsules(chain: Chain, tool_length: float) -> list[_Capsule]:
    """Return capsules from the base outwards: a column up to the shoulder's height, then across."""
    shoulder, elbow, wrist, tip = zip(LINK_OF_POINT, chain.points, strict=True)
    column_top = (0, chain.points[SHOULDER] * [0, 0, 1])
    last_joint = (JOINT_COUNT, chain.origins[-1])
    tool_end = (JOINT_COUNT, tip[1] + tool_length * hand_direction(chain))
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
        _Capsule(part, (start[0], end[0]), (start[1], end[1]))
        for part, start, end in spans
        if np.linalg.norm(end[1] - start[1]) > 1e-6
    ]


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

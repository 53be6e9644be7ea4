"""Any robot as solids: its URDF's boxes, cylinders and spheres, or else its collision capsules."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np

from ..control.collision import CollisionModel
from ..control.kinematics import JOINT_COUNT, link_poses
from ..control.robot import Robot
from ..control.urdf import load_robot, rotation_from_rpy
from ..samples import Floats
from ..settings.bridge import BridgeSettings
from .solids import BALL, BOX, ROD, Solids, capsules, joined, solids

_SHELL = (214, 219, 226)
_COMMANDED = (56, 189, 248)
_DARKEST = 70  # A black robot would vanish in the dark scene.
_HALO = 0.008  # How far the commanded arm shows around a measured one in the same pose, m.


class RobotFigure:
    """A robot's look in any pose.

    Attributes:
        robot: Its joints and geometry.
        surroundings: Its capsules, table and keep-out boxes.
    """

    def __init__(self, settings: BridgeSettings, description: str) -> None:
        self.robot = load_robot(settings.robot, description)
        self.surroundings = CollisionModel(self.robot, settings.collision).scene
        try:
            visuals = list(_visuals(description, self.robot, settings.robot.base))
        except (KeyError, ValueError, ParseError):  # A mesh, or a shape that is not well formed.
            visuals = []
        self._links = np.array([link for link, _ in visuals], int)
        self._shapes = joined(*(shape for _, shape in visuals)) if self._links.any() else None

    def measured(self, q: Floats) -> Solids:
        """Return the robot at the joint angles ``q``; if they are NaN, only its base."""
        if self._shapes is None:
            return capsules(self._capsule_ends(q), self.surroundings.radii, _SHELL)
        rotations, shifts = self._motions(q, self._links)
        return self._shapes._replace(
            rotations=rotations @ self._shapes.rotations,
            positions=np.einsum("nij,nj->ni", rotations, self._shapes.positions) + shifts,
        )

    def commanded(self, q: Floats) -> Solids:
        """Return the capsules of the moving parts at the joint angles ``q``."""
        moving = self.surroundings.links.min(axis=1) > 0
        radii = self.surroundings.radii[moving] + _HALO
        return capsules(self._capsule_ends(q)[moving], radii, _COMMANDED)

    def _motions(self, q: Floats, links: np.ndarray) -> tuple[Floats, Floats]:
        """Return how links have turned and shifted from where they are with every joint at 0."""
        poses = link_poses(self.robot.chain, q)[links]
        return poses[..., :3, :].swapaxes(-1, -2), poses[..., 3, :]

    def _capsule_ends(self, q: Floats) -> Floats:
        rotations, shifts = self._motions(q, self.surroundings.links)
        return np.einsum("ceij,cej->cei", rotations, self.surroundings.ends) + shifts


def _visuals(description: str, robot: Robot, base: str) -> Iterator[tuple[int, Solids]]:
    """Yield each shape in the base frame with every joint at 0, and how many joints carry it."""
    root = fromstring(description.lstrip())
    links = {link.get("name"): link for link in root.findall("link")}
    joints = [
        (joint, _child(joint, "parent").get("link"), _child(joint, "child").get("link"))
        for joint in root.findall("joint")
    ]
    palette = {material.get("name"): material for material in root.findall("material")}
    start = base or next(
        parent for joint, parent, _ in joints if joint.get("name") == robot.joints[0]
    )
    parents = {child: parent for _, parent, child in joints}
    while not base and start in parents:
        start = parents.pop(start)

    pending = [(start, 0, np.eye(4))]
    while pending:
        name, carriers, frame = pending.pop()
        for visual in links.pop(name).findall("visual"):
            yield carriers, _shape(visual, frame @ _origin(visual), palette)
        for joint, parent, child in joints:
            is_ours = joint.get("name") in robot.joints
            # Where a head or a second arm is, nobody tells us; fingers can stay at 0.
            is_known = is_ours or joint.get("type") == "fixed" or carriers == JOINT_COUNT
            if parent == name and is_known:
                pending.append((child, carriers + is_ours, frame @ _origin(joint)))


def _shape(visual: Element, frame: Floats, palette: dict[str | None, Element]) -> Solids:
    (shape,) = _child(visual, "geometry")
    kind = {"sphere": BALL, "cylinder": ROD, "box": BOX}[shape.tag]
    if kind == BOX:
        size = _numbers(shape.attrib["size"], 3)
    else:
        size = np.full(3, 2 * _numbers(shape.attrib["radius"], 1))
    if kind == ROD:
        size[2:] = _numbers(shape.attrib["length"], 1)
    material = _child(visual, "material")
    named = palette.get(material.get("name"), material)
    rgba = _child(material, "color").get("rgba") or _child(named, "color").get("rgba")
    colour = np.interp(_numbers(rgba, 4)[:3], (0, 1), (_DARKEST, 255)) if rgba else _SHELL
    return solids(kind, frame[:3, 3], size, colour, frame[:3, :3])


def _origin(element: Element) -> Floats:
    origin, frame = _child(element, "origin"), np.eye(4)
    frame[:3, :3] = rotation_from_rpy(_numbers(origin.get("rpy", "0 0 0"), 3))
    frame[:3, 3] = _numbers(origin.get("xyz", "0 0 0"), 3)
    return frame


def _child(element: Element, tag: str) -> Element:
    found = element.find(tag)
    return Element(tag) if found is None else found


def _numbers(text: str, count: int) -> Floats:
    return np.asarray_chkfinite(text.split(), float).reshape(count)

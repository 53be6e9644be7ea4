"""From a URDF or xacro file to a ``Robot``."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from urdf_parser_py.urdf import Joint

from ..arm import rotations_about
from ..errors import InputError, naming, suggest
from ..files import check_readable, shipped
from ..samples import Floats
from ..settings.robot import RobotSettings
from .kinematics import JOINT_COUNT, Chain
from .robot import Robot
from .urdf_limits import read_limits

MAX_BYTES = 20_000_000
_LONGEST_ARM = 10.0
_SHORTEST_SEGMENT = 0.02
_NEARLY_PARALLEL = 0.2
# An origin may be anywhere on its joint's axis; further than this from the limb, it is moved there.
_BESIDE_LIMB = 0.02

# The attributes of a joint's elements that matter here, with the values that URDF implies.
_JOINT_ELEMENTS = {
    "parent": {"link": ""},
    "child": {"link": ""},
    "origin": {"xyz": "0 0 0", "rpy": "0 0 0"},
    "axis": {"xyz": "1 0 0"},
}


def description_text(settings: RobotSettings) -> str:
    """Return the URDF that the settings name, with xacro expanded."""
    path = Path(settings.urdf).expanduser() if settings.urdf else shipped("urdf", "bionic_arm.urdf")
    check_readable(path, MAX_BYTES)
    root = _parse(path.read_bytes(), str(path))
    if path.suffix.lower() == ".xacro" or any("xacro}" in item.tag for item in root.iter()):
        return _expand(path, settings.xacro_arguments)
    return ElementTree.tostring(root, encoding="unicode")


def load_robot(settings: RobotSettings, description: str | None = None) -> Robot:
    """Find the arm between two links of a description.

    Args:
        settings: The file, the links and the caps on the limits.
        description: URDF text to use instead of the file.

    Raises:
        InputError: The description is broken, a link is unknown, or the chain is not an arm of
            seven revolute joints.
    """
    if description is None and settings.topic:
        raise InputError(
            f"The robot's description is on the topic '{settings.topic}', which only a running "
            "node can read. Give its URDF file instead."
        )
    source = settings.urdf or settings.topic or "the shipped arm"
    root = _parse(description_text(settings) if description is None else description, source)
    with naming(f"Robot from {source}"):
        path = _find_path(root, settings.base, settings.tip)
        moving = _moving(path)
        names = tuple(element.get("name", "") for element in moving)
        if len(set(names) - {""}) != JOINT_COUNT:
            raise InputError(f"each joint needs a name of its own, but they are {names}.")
        limits, notes = read_limits(moving, settings)
        return Robot(names, *limits, chain=_build_chain(path), notes=notes)


def rotation_from_rpy(angles: Any) -> Floats:
    """Return the matrix of roll, pitch and yaw about fixed axes, as URDF means them."""
    roll, pitch, yaw = map(rotations_about, np.eye(3), angles)
    return yaw @ pitch @ roll


def _parse(text: str | bytes, source: str) -> ElementTree.Element:
    try:
        root = ElementTree.fromstring(text.lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{source} is not a URDF: {error}.") from None
    if root.tag != "robot":
        raise InputError(f"{source} is not a URDF: it starts with <{root.tag}>, not <robot>.")
    return root


def _expand(path: Path, arguments: tuple[str, ...]) -> str:
    import xacro

    mappings = dict(argument.split(":=", 1) for argument in arguments)
    try:
        return xacro.process_file(str(path), mappings=mappings).toxml()
    except Exception as error:  # Expressions in the file can raise anything.
        raise InputError(f"xacro cannot expand {path}: {error}") from None


def _link(joint: ElementTree.Element, end: str) -> str:
    element = joint.find(end)
    return "" if element is None else element.get("link", "")


def _moving(path: list[ElementTree.Element]) -> list[ElementTree.Element]:
    return [joint for joint in path if joint.get("type") != "fixed"]


def _find_path(root: ElementTree.Element, base: str, tip: str) -> list[ElementTree.Element]:
    """Return the joints from ``base`` to ``tip``, fixed ones included."""
    links = [link.get("name", "") for link in root.findall("link")]
    for link in (base, tip):
        if link and link not in links:
            raise InputError(f"unknown link '{link}'. {suggest(link, links)}")
    above = {_link(joint, "child"): joint for joint in root.findall("joint")}
    if len(above) < len(root.findall("joint")):
        raise InputError("a link is the child of two joints, but a URDF must be a tree.")

    def path_to(link: str) -> list[ElementTree.Element] | None:
        path = []
        while link != base and link in above:
            path.append(above[link])
            link = _link(above[link], "parent")
            if len(path) > min(len(above), 200):
                raise InputError(f"the joints above '{link}' form a loop, or are more than 200.")
        if link not in links:
            raise InputError(f"a joint names the unknown link '{link}'.")
        return path[::-1] if link == base or not base else None

    if not tip:
        return _only_arm([path for link in links if (path := path_to(link))])
    path = path_to(tip)
    if path is None:
        raise InputError(f"link '{tip}' is not beyond link '{base}'. Are base and tip swapped?")
    names = [joint.get("name", "") for joint in _moving(path)]
    if len(names) != JOINT_COUNT:
        raise InputError(
            f"the chain from '{base or 'the root'}' to '{tip}' has {len(names)} moving joints "
            f"({', '.join(names) or 'none'}); an arm needs seven."
        )
    return path


def _only_arm(paths: list[list[ElementTree.Element]]) -> list[ElementTree.Element]:
    """Return the longest path with seven moving joints, if all such paths share those joints."""
    arms = [path for path in paths if len(_moving(path)) == JOINT_COUNT]
    if not arms:
        most = max((len(_moving(path)) for path in paths), default=0)
        raise InputError(f"the longest chain has {most} moving joints; an arm needs seven.")
    if len({_moving(path)[-1] for path in arms}) > 1:
        tips = ", ".join(_link(path[-1], "child") for path in arms)
        raise InputError(f"there are several arms. Name the tip, one of: {tips}.")
    return max(arms, key=len)


def _read_joint(element: ElementTree.Element) -> Any:
    """Parse a joint's geometry alone, because the parser refuses many makers' extensions."""
    name, kind = element.get("name", ""), element.get("type", "")
    if kind not in ("revolute", "continuous", "fixed"):
        raise InputError(f"joint '{name}' is of type '{kind}'; an arm's joints must turn.")
    if kind != "fixed" and element.find("mimic") is not None:
        raise InputError(f"joint '{name}' mimics another; an arm's joints must be independent.")
    plain = ElementTree.Element("joint", name=name, type=kind)
    for tag, implied in _JOINT_ELEMENTS.items():
        given = element.find(tag)
        values = implied if given is None else {**implied, **given.attrib}
        ElementTree.SubElement(plain, tag, {key: " ".join(values[key].split()) for key in implied})
    try:
        joint = Joint.from_xml_string(ElementTree.tostring(plain))
        numbers = np.array([joint.origin.xyz, joint.origin.rpy, joint.axis], dtype=float)
    except Exception:  # The parser raises plain exceptions.
        numbers = np.empty(0)
    if numbers.shape != (3, 3) or not (np.abs(numbers) < 1e6).all():
        raise InputError(f"joint '{name}' needs three numbers in each xyz and rpy.")
    if kind != "fixed" and np.linalg.norm(joint.axis) < 1e-6:
        raise InputError(f"joint '{name}' has a zero axis.")
    return joint


def _build_chain(path: list[ElementTree.Element]) -> Chain:
    rotation, position = np.eye(3), np.zeros(3)
    names, axes, origins = [], [], []
    for joint in map(_read_joint, path):
        position = position + rotation @ joint.origin.xyz
        rotation = rotation @ rotation_from_rpy(joint.origin.rpy)
        if joint.type != "fixed":
            axes.append(rotation @ joint.axis / np.linalg.norm(joint.axis))
            origins.append(position)
            names.append(joint.name)
    for first in (0, 1, 4, 5):
        if np.linalg.norm(np.cross(axes[first], axes[first + 1])) < _NEARLY_PARALLEL:
            raise InputError(
                f"'{names[first]}' and '{names[first + 1]}' turn about parallel axes, so they "
                "cannot act as a shoulder or a wrist."
            )

    def centre(hinge: int, limb: int) -> Floats:
        across = axes[hinge] - (axes[hinge] @ axes[limb]) * axes[limb]
        if across @ across < 0.5:
            return origins[hinge]
        slide = (origins[limb] - origins[hinge]) @ across / (across @ across)
        return origins[hinge] + (slide if abs(slide) > _BESIDE_LIMB else 0) * axes[hinge]

    points = np.array([centre(1, 2), centre(3, 2), centre(5, 4), position])
    segments = np.linalg.norm(np.diff(points, axis=0), axis=1)
    if segments.sum() > _LONGEST_ARM:
        raise InputError(f"the arm is {segments.sum():.0f} m long. A URDF must be in metres.")
    reaches = np.linalg.norm(np.cross(axes[3], points[[0, 2]] - points[1]), axis=1)
    if reaches.min() < _SHORTEST_SEGMENT:
        raise InputError(
            f"the fourth joint, '{names[3]}', must be the elbow, but its axis passes within "
            f"{reaches.min():.3f} m of the second or the sixth."
        )
    return Chain(np.array(axes), np.array(origins), points)

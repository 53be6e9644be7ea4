"""Robots and real motion for the retargeting benchmarks, and forward kinematics to check them by.

The kinematics here share no code with the package, and follow the definitions in docs/robots.md.
"""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from scipy.spatial.transform import Rotation

from bionic_arm_transfer.files import shipped
from bionic_arm_transfer.samples import AngleTrack, Floats
from bionic_arm_transfer.settings.config import Config
from bionic_arm_transfer.settings.robot import RobotSettings
from bionic_arm_transfer.workflows.angles import MocapJob

from .harness import data

ON_TABLE = Rotation.from_euler("xyz", [-90, -30, 45], degrees=True).as_matrix()
# The file, base, tip, and the person's trunk frame in the base frame.
MAKERS_ARMS = {
    "iiwa": ("kuka_iiwa14.urdf", "iiwa_link_0", "iiwa_link_ee", ON_TABLE),
    "Panda": ("franka_panda.urdf", "panda_link0", "panda_link8", ON_TABLE),
    "Gen3": ("kinova_gen3.urdf", "base_link", "end_effector_link", ON_TABLE),
    "Reachy": ("reachy.urdf", "torso", "right_tip", np.eye(3)),
}
ARMS = ("ours", *MAKERS_ARMS)


def arm_named(name: str) -> tuple[RobotSettings, Floats]:
    """Return one of ``ARMS``: its settings, and the person's trunk frame in its base frame."""
    if name == "ours":
        path, base, tip, trunk = shipped("urdf", "bionic_arm.urdf"), "base_link", "tool0", np.eye(3)
    else:
        file, base, tip, trunk = MAKERS_ARMS[name]
        path = data("urdf") / file
    return RobotSettings(urdf=str(path), base=base, tip=tip), trunk


def real_trials(pattern: str = "*_?.trc") -> list[AngleTrack]:
    """Return the real trials' angles, as the live chain estimates them."""
    tracks = []
    for person in sorted(data("arm_motion").glob("s*")):
        job = MocapJob(Config(), person / "static.trc")
        tracks += [job.angles(path) for path in sorted(person.glob(pattern))]
    return tracks


def _path(settings: RobotSettings) -> list[ElementTree.Element]:
    joints = ElementTree.parse(Path(settings.urdf)).findall("joint")
    above = {joint.find("child").get("link"): joint for joint in joints}
    path, link = [], settings.tip
    while link != settings.base:
        path.insert(0, above[link])
        link = above[link].find("parent").get("link")
    return path


def _numbers(joint: ElementTree.Element, tag: str, key: str) -> Floats:
    return np.array(joint.find(tag).get(key, "0 0 0").split(), dtype=float)


def link_frames(settings: RobotSettings, q: Floats) -> Floats:
    """Return the frames of the seven joints and the tip, (n, 8, 4, 4), for angles (n, 7)."""
    frame, frames = np.eye(4), []
    for joint in _path(settings):
        step = np.tile(np.eye(4), (len(q), 1, 1))
        rotation = Rotation.from_euler("xyz", _numbers(joint, "origin", "rpy"))
        moves = joint.get("type") != "fixed"
        if moves:
            turns = np.outer(q[:, len(frames)], _numbers(joint, "axis", "xyz"))
            rotation = rotation * Rotation.from_rotvec(turns)
        step[:, :3, :3], step[:, :3, 3] = rotation.as_matrix(), _numbers(joint, "origin", "xyz")
        frame = frame @ step
        frames += [frame] if moves else []
    return np.stack([*frames, frame], axis=1)


def joint_axes(settings: RobotSettings, q: Floats) -> Floats:
    """Return the joints' axes in the base frame, (n, 7, 3)."""
    moving = [joint for joint in _path(settings) if joint.get("type") != "fixed"]
    axes = [_numbers(joint, "axis", "xyz") for joint in moving]
    return np.einsum("njab,jb->nja", link_frames(settings, q)[:, :7, :3, :3], axes)


def robot_directions(settings: RobotSettings, q: Floats) -> Floats:
    """Return unit vectors (n, 3, 3) from joint 2 to 4, from joint 4 to 6, and from 7 to the tip."""
    origins = link_frames(settings, q)[:, :, :3, 3]
    spans = origins[:, [3, 5, 7]] - origins[:, [1, 3, 6]]
    return spans / np.linalg.norm(spans, axis=-1, keepdims=True)


def person_directions(angles: Floats, trunk: Floats) -> Floats:
    """Return a person's upper-arm, forearm and hand directions in the base frame, (n, 3, 3)."""
    upper_arm = Rotation.from_euler("YXZ", angles[:, :3] * [-1, -1, 1])
    forearm = upper_arm * Rotation.from_rotvec(np.outer(angles[:, 3], [0, -1, 0]))
    hand = forearm * Rotation.from_euler("ZXY", angles[:, 4:] * [1, 1, -1])
    return np.stack([part.apply([0, 0, -1]) for part in (upper_arm, forearm, hand)], 1) @ trunk.T


def direction_errors(settings: RobotSettings, trunk: Floats, angles: Floats, q: Floats) -> Floats:
    """Return the errors of upper arm, forearm and hand in degrees, (n, 3)."""
    chords = robot_directions(settings, q) - person_directions(angles, trunk)
    return np.degrees(2 * np.arcsin(np.minimum(np.linalg.norm(chords, axis=-1) / 2, 1)))

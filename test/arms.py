"""Small URDFs of made-up arms, one for each way in which real ones differ."""

import numpy as np

from benchmarks.robots import ON_TABLE, arm_named
from bionic_arm_transfer.settings.robot import RobotSettings

X, Y, Z = "1 0 0", "0 1 0", "0 0 1"
WIDE = (-3.0, 3.0)
# A joint is its origin, its axis and its range; the last entry is the tip's origin.
SHAPES = {
    "cobot": [
        ("0 0 0.15", Z, WIDE),
        ("0 0 0.2", Y, (-2.2, 2.2)),
        ("0 0 0.2", Z, WIDE),
        ("0 0 0.2", "0 -1 0", (-2.6, 2.6)),
        ("0 0 0.2", Z, WIDE),
        ("0 0 0.2", Y, (-2.1, 2.1)),
        ("0 0 0.08", Z, WIDE),
        "0 0 0.05",
    ],
    "offsets": [
        ("0 0 0.3", Z, WIDE),
        ("0.07 0.008 0", Y, (-2.2, 2.2)),
        ("0 0.008 0.2", Z, WIDE),
        ("0.06 0.008 0.15", Y, (0.05, 3.0)),
        ("-0.06 0.008 0.2", Z, WIDE),
        ("0 0 0.2", Y, (-2.1, 2.1)),
        ("0.05 0 0", Z, WIDE),
        "0 0 0.1",
    ],
    # A left arm with a tilted shoulder, whose elbow is bent at zero.
    "humanoid": [
        ("0 0.18 0.3", "0 0.96 0.28", WIDE),
        ("0 0.04 0", X, (-1.5, 2.3)),
        ("0 0 -0.1", Z, (-2.6, 2.6)),
        ("0.015 0 -0.15", Y, (-1.2, 2.0)),
        ("0.1 0 0", X, (-2.0, 2.0)),
        ("0.14 0 0", Y, (-1.6, 1.6)),
        ("0.04 0 0", Z, (-1.6, 1.6)),
        "0.08 0 0",
    ],
}
TRUNKS = {"cobot": ON_TABLE, "offsets": ON_TABLE, "humanoid": np.diag([1.0, -1, 1])}


def urdf_text(shape="cobot"):
    *joints, tip = SHAPES[shape] if isinstance(shape, str) else shape
    parts = ['<link name="l0"/><link name="tip"/>']
    for number, (origin, axis, (lower, upper)) in enumerate(joints, 1):
        parts.append(
            f'<link name="l{number}"/><joint name="j{number}" type="revolute">'
            f'<parent link="l{number - 1}"/><child link="l{number}"/><origin xyz="{origin}"/>'
            f'<axis xyz="{axis}"/><limit lower="{lower}" upper="{upper}" velocity="2"/></joint>'
        )
    parts.append(
        f'<joint name="flange" type="fixed"><parent link="l{len(joints)}"/><child link="tip"/>'
        f'<origin xyz="{tip}"/></joint>'
    )
    return '<robot name="made_up">\n' + "\n".join(parts) + "\n</robot>\n"


def arm(name, folder):
    """Return the settings of a made-up or real arm, and the person's trunk in its base frame."""
    if name not in SHAPES:
        return arm_named(name)
    path = folder / f"{name}.urdf"
    path.write_text(urdf_text(name))
    return RobotSettings(urdf=path, base="l0", tip="tip"), TRUNKS[name]

"""The paper's equations 6 to 12: unsigned angles in the room's axes, with the hip as origin."""

from ..kernel import bare_kernel
from ..names import ELBOW, HIP, PALM1, PALM2, PALM3, SHOULDER, WRIST
from ..samples import Floats
from ..vectors import UP, angle_between, between, cross

_ROOM_Y = (0.0, 1.0, 0.0)


@bare_kernel
def paper_angles(points: Floats, angles: Floats) -> None:
    """Fill ``angles`` with gamma 1 to 7 for markers (roles, 3) in the room.

    Equation 7 measures from the line that joins the shoulder to its image in the XZ plane. That
    line is taken along +Y, because it has no direction of its own with the shoulder over the hip.
    """
    elbow = between(points, HIP, ELBOW)
    upper_arm, forearm = between(points, SHOULDER, ELBOW), between(points, ELBOW, WRIST)
    thumb_side = between(points, WRIST, PALM1)
    angles[0] = angle_between(UP, cross(elbow, (elbow[0], 0.0, elbow[2])))
    angles[1] = angle_between(upper_arm, _ROOM_Y)
    angles[2] = angle_between(cross(upper_arm, forearm), UP)
    angles[3] = angle_between(upper_arm, forearm)
    angles[4] = angle_between(cross(forearm, thumb_side), UP)
    angles[5] = angle_between(cross(thumb_side, between(points, WRIST, PALM3)), forearm)
    angles[6] = angle_between(between(points, WRIST, PALM2), forearm)

"""Trajectory messages, from the bridge's plans and into the model of the controller."""

import struct
from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Duration
from rclpy.serialization import serialize_message
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from ..control.plan import LEAD
from ..control.trajectory import TrajectoryController, Waypoint
from ..errors import InputError
from ..samples import Floats
from .messages import to_seconds

_DURATION = struct.Struct("=iI")


class PlanEncoder:
    """Serialises plans as ``JointTrajectory`` by filling in a message that ROS serialised once.

    Publishing such bytes takes half as long as publishing a message object.
    """

    def __init__(self, joints: Sequence[str]) -> None:
        zeros, blank = [0.0] * len(joints), np.full(len(joints), np.pi)
        due = Duration(sec=-2, nanosec=999_999_999)
        lead, tail = (
            JointTrajectoryPoint(
                positions=blank.tolist(),
                velocities=speeds,
                accelerations=zeros,
                time_from_start=due,
            )
            for speeds in (blank.tolist(), zeros)
        )
        # The stamp stays zero, "start on arrival", so that no two clocks have to agree.
        message = JointTrajectory(joint_names=list(joints), points=[lead, tail])
        self._template = (
            serialize_message(message)
            .replace(b"%", b"%%")
            .replace(blank.tobytes(), b"%b")
            .replace(_DURATION.pack(due.sec, due.nanosec), b"%b")
        )
        self._rows = struct.Struct(f"{blank.nbytes}s" * 3)

    def encode(self, waypoints: Floats, duration: float, late: float) -> bytes:
        """Return the message for a ``Follower``'s plan, ``late`` seconds after its start."""
        lead_end, goal, rest = self._rows.unpack(waypoints.data)
        return self._template % (lead_end, goal, _pack(LEAD - late), rest, _pack(duration - late))


def _pack(seconds: float) -> bytes:
    return _DURATION.pack(*divmod(round(seconds * 1e9), 1_000_000_000))


def accept_trajectory(
    controller: TrajectoryController, message: JointTrajectory, now: float, ros_now: float
) -> None:
    """Hand a message to a controller whose clock reads ``now`` when ROS's reads ``ros_now``.

    Raises:
        InputError: The real controller would reject the message; the text says why.
    """
    if any(len(point.effort) for point in message.points):
        raise InputError("it has efforts")
    points = [
        Waypoint(
            to_seconds(point.time_from_start),
            point.positions,
            point.velocities,
            point.accelerations,
        )
        for point in message.points
    ]
    stamp = to_seconds(message.header.stamp)
    controller.accept(message.joint_names, points, now, stamp - ros_now if stamp else 0.0)

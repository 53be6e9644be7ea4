"""Trajectory messages, from the bridge's plans and into the model of the controller."""

from trajectory_msgs.msg import JointTrajectory

from ..control.trajectory import TrajectoryController, Waypoint
from ..errors import InputError
from .messages import to_seconds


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

"""The bridge's commands as messages, each built once and then only refilled."""

from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Duration, Time
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from ..control.follower import GOAL, LEAD_END, REST
from ..control.plan import LEAD
from ..samples import Floats
from ..settings.bridge import BridgeSettings
from . import qos
from .messages import JointPublisher, to_stamp

COMMAND_TOPIC = "bridge/command"


class BridgeOutput:
    """Publishes to the arm's controller and on ``bridge/command``.

    Attributes:
        controller: The publisher to the controller.
        stamp: The stamp of the angles that are being answered.
        answered: Whether those angles have been answered on ``bridge/command``.
    """

    def __init__(self, node: Node, joints: Sequence[str], settings: BridgeSettings) -> None:
        self.interpolates = settings.output == "trajectory"
        zeros = [0.0] * len(joints)
        lead, self._tail = (
            JointTrajectoryPoint(positions=zeros, velocities=zeros, accelerations=zeros)
            for _ in range(2)
        )
        lead.time_from_start = Duration(nanosec=round(LEAD * 1e9))
        # The stamp stays zero, "start on arrival", so that no two clocks have to agree.
        self._trajectory = JointTrajectory(joint_names=list(joints), points=[lead, self._tail])
        self._lead_end, self._goal = np.frombuffer(lead.positions), np.frombuffer(lead.velocities)
        self._rest = np.frombuffer(self._tail.positions)
        self._positions = Float64MultiArray(data=zeros)
        kind, topic = (
            (JointTrajectory, "joint_trajectory")
            if self.interpolates
            else (Float64MultiArray, "commands")
        )
        self.controller = node.create_publisher(
            kind, settings.arm_topic(f"{settings.controller}/{topic}"), qos.PUBLISH
        )
        self._commands = JointPublisher(node, COMMAND_TOPIC, joints)
        self.stamp = Time()
        self.answered = False

    def send_plan(self, waypoints: Floats, duration: float) -> None:
        """Send a plan to a trajectory controller."""
        if self.interpolates:
            self._lead_end[:] = waypoints[LEAD_END]
            self._goal[:] = waypoints[GOAL]
            self._rest[:] = waypoints[REST]
            end = self._tail.time_from_start
            end.sec, end.nanosec = divmod(round(duration * 1e9), 1_000_000_000)
            self.controller.publish(self._trajectory)

    def send_positions(self, positions: Floats) -> None:
        """Send positions to a forward position controller."""
        np.frombuffer(self._positions.data)[:] = positions
        self.controller.publish(self._positions)

    def send_state(self, stamp: float | None, state: Floats) -> None:
        """Publish the commanded positions and velocities."""
        self.answered = stamp is None
        self._commands.publish(self.stamp if stamp is None else to_stamp(stamp), *state)

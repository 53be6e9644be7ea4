"""The bridge's commands as messages."""

import time
from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Time
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from ..samples import Floats
from ..settings.bridge import BridgeSettings
from . import qos
from .messages import JointPublisher, to_stamp
from .trajectories import PlanEncoder

COMMAND_TOPIC = "bridge/command"

# Seconds after which a plan, if this process was held up while making it, would jerk the arm.
_OUTDATED = 0.003


class BridgeOutput:
    """Publishes to the arm's controller and on ``bridge/command``.

    Attributes:
        controller: The publisher to the controller.
        stamp: The stamp of the angles that are being answered.
        answered: Whether those angles have been answered on ``bridge/command``.
    """

    def __init__(self, node: Node, joints: Sequence[str], settings: BridgeSettings) -> None:
        self.interpolates = settings.output == "trajectory"
        self._encoder = PlanEncoder(joints)
        self._positions = Float64MultiArray(data=[0.0] * len(joints))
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

    def send_plan(self, waypoints: Floats, duration: float, now: float) -> bool:
        """Send a plan to a trajectory controller, unless the arm has moved on since ``now``."""
        if self.interpolates:
            # The controller starts on arrival, so the time spent here comes off the points' times.
            if (late := time.monotonic() - now) > _OUTDATED:
                return False
            self.controller.publish(self._encoder.encode(waypoints, duration, late))
        return True

    def send_positions(self, positions: Floats) -> None:
        """Send positions to a forward position controller."""
        np.frombuffer(self._positions.data)[:] = positions
        self.controller.publish(self._positions)

    def send_state(self, stamp: float | None, state: Floats) -> None:
        """Publish the commanded positions and velocities."""
        self.answered = stamp is None
        self._commands.publish(self.stamp if stamp is None else to_stamp(stamp), *state)

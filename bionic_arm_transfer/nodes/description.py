"""A node's robot: from its file, or from the topic on which robot_state_publisher latches it."""

import time
from typing import Any

from std_msgs.msg import String

from ..control.robot import Robot
from ..control.urdf import load_robot
from ..errors import InputError
from ..settings.robot import RobotSettings
from . import qos
from .base import StackNode

PATIENCE = 20.0


def robot_of(node: StackNode[Any], settings: RobotSettings) -> Robot:
    """Return the robot. Call it in the constructor, before the node subscribes to anything.

    Raises:
        InputError: The description is unusable, or none came within ``PATIENCE`` seconds.
    """
    if not settings.topic:
        return load_robot(settings)
    subscription = node.create_subscription(String, settings.topic, lambda _: None, qos.LATCHED)
    topic = subscription.topic_name
    node.get_logger().info(f"Waiting for the robot's description on {topic}.")
    # The node's loop cannot run yet: its timers would call a node that is only half built.
    deadline = time.monotonic() + PATIENCE
    while not (taken := subscription.handle.take_message(String, False)):
        if time.monotonic() > deadline:
            break
        time.sleep(0.02)
    node.destroy_subscription(subscription)
    if not taken:
        raise InputError(
            f"No robot description on {topic} within {PATIENCE:g} s. Start robot_state_publisher, "
            "or give robot.urdf instead of robot.topic."
        )
    return load_robot(settings, taken[0].data)

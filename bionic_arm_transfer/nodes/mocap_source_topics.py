"""The topic input of ``mocap_source``: one ``PoseStamped`` topic for each marker or body."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node

from ..errors import InputError, suggest
from ..frames import OLDEST, QUIET, FrameAssembler, Pose, PoseFrame
from ..settings.mocap_source import MocapSourceSettings, is_needed
from . import qos
from .base import ERROR, OK, Health, StackNode
from .messages import to_seconds

# Seconds. A frame's messages cross DDS one by one, which takes longer than one VRPN packet.
_WAIT = 0.005
_IDLE = 1.0
_POSE_TYPE = "geometry_msgs/msg/PoseStamped"


def published_pose_topics(node: Node) -> list[str]:
    """Return the ``PoseStamped`` topics that have a publisher."""
    topics = node.get_topic_names_and_types()
    return [name for name, kinds in topics if _POSE_TYPE in kinds and node.count_publishers(name)]


def subscribe_to_pose(node: Node, topic: str, callback: Callable[[Any], None]) -> Any:
    """Subscribe best effort and with no deadline, which matches every driver."""
    try:
        return node.create_subscription(PoseStamped, topic, callback, qos.SUBSCRIBE)
    except InvalidTopicNameException as error:
        raise InputError(f"'{topic}' is not a valid topic name.") from error


def to_pose(message: PoseStamped) -> Pose:
    """Return the position and quaternion of a ``PoseStamped``."""
    point, turn = message.pose.position, message.pose.orientation
    return point.x, point.y, point.z, turn.x, turn.y, turn.z, turn.w


class TopicInput:
    """Delivers frames under the driver's stamps, so that results do not depend on arrival."""

    def __init__(
        self, node: StackNode[MocapSourceSettings], deliver: Callable[[PoseFrame], None]
    ) -> None:
        self._node, self._deliver = node, deliver
        names = node.settings.names
        self._assembler = FrameAssembler(len(names), _WAIT)
        self._roles = list(names)
        self._subscriptions = {
            slot: subscribe_to_pose(node, topic, partial(self._on_pose, slot))
            for slot, topic in enumerate(names.values())
            if topic
        }
        self._unheard = {slot for slot, pair in enumerate(names.items()) if is_needed(*pair)}
        self._reports: list[tuple[float, int, Pose]] = []
        self._last_report = -math.inf
        # A replay on simulated time must give the same frames at any speed.
        self._oldest = math.inf if node.get_parameter("use_sim_time").value else OLDEST
        self._dropped = 0
        self._timer = node.loop.every(_IDLE, self._assemble)

    def health(self) -> Health:
        """Say which topic is missing, or that the driver is silent."""
        if self._unheard:
            published = published_pose_topics(self._node)
            for slot in sorted(self._unheard):
                topic = self._subscriptions[slot].topic_name
                if topic not in published:
                    hint = suggest(topic, published)
                    return Health(ERROR, f"Nobody publishes {topic} ({self._roles[slot]}). {hint}")
                self._unheard.discard(slot)
        if time.monotonic() - self._last_report > QUIET:
            return Health(
                ERROR,
                "The pose topics are silent. Check that their driver runs and is activated, and "
                "that the capture software is streaming.",
            )
        return Health(OK, "Receiving pose topics.", {"dropped": self._dropped})

    def close(self) -> None:
        """Do nothing: the subscriptions end with the node."""

    def _on_pose(self, slot: int, message: PoseStamped) -> None:
        # The whole queue is taken, so that after a hiccup no topic is frames ahead of another.
        subscription = self._subscriptions[slot]
        taken = (message,)
        while taken:
            stamp = to_seconds(taken[0].header.stamp) or self._node.now()
            self._reports.append((stamp, slot, to_pose(taken[0])))
            taken = subscription.handle.take_message(subscription.msg_type, False)
        self._unheard.discard(slot)
        self._last_report = self._timer.due = time.monotonic()

    def _assemble(self) -> None:
        now = time.monotonic()
        for stamp, slot, pose in sorted(self._reports):
            self._assembler.add(slot, stamp, pose, now)
        self._reports.clear()
        frames = self._assembler.take(now)
        for frame in frames:
            if frames[-1].time - frame.time > self._oldest:
                self._dropped += 1
            elif not self._unheard:
                self._deliver(frame)
        self._timer.due = min(self._assembler.deadline, now + _IDLE)

"""One recording in progress: which topics go into a bag, and under what names."""

import time
from pathlib import Path
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Imu, JointState, PointCloud2
from std_msgs.msg import String

from ..recordings.bag_topics import SETTINGS_TOPIC
from ..recordings.bag_writer import BagWriter
from . import qos

SAVE_PERIOD = 0.25

# Messages wait in DDS between saves, so recording takes no time while a frame is on its way.
_QUEUED = QoSProfile(depth=5000, reliability=ReliabilityPolicy.BEST_EFFORT)
_QUEUED_LATCHED = QoSProfile(depth=_QUEUED.depth, durability=qos.LATCHED.durability)

# Only these keep their names. Whoever plays the bag then feeds the chain at its head and nowhere
# else. The controller's own topic is left alone: a subscriber there passes for a controller.
_INPUTS = {"mocap/markers": PointCloud2, "mmg/acceleration": PointCloud2, "imu/data": Imu}
_RESULTS = {
    "mocap/joint_angles": JointState,
    "mocap/quality": JointState,
    "mmg/joint_angles": JointState,
    "mmg/quality": JointState,
    "imu/joint_angles": JointState,
    "bridge/command": JointState,
    "joint_states": JointState,
    "sim/joint_states": JointState,
    "/diagnostics": DiagnosticArray,
}
_LATCHED = {"bridge/state": DiagnosticStatus, "angles/setup": String, "mmg_angles/setup": String}


class _Tap(NamedTuple):
    subscription: Any
    stored_as: str
    kind: str


class Recording:
    """Records the topics in a node's namespace. Call ``save`` every ``SAVE_PERIOD`` seconds.

    Attributes:
        bag: The bag being written.
        has_input: Whether a sensor's message has come.
    """

    def __init__(self, node: Node, path: Path) -> None:
        self.bag = BagWriter(path)
        self.has_input = False
        self._namespace = node.get_namespace().rstrip("/")
        # No loop serves this node, so its messages wake nobody.
        self._inbox = Node(
            f"_{node.get_name()}_inbox",
            context=node.context,
            namespace=node.get_namespace(),
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._taps = [
            self._tap(node, topic, kind) for topic, kind in (_INPUTS | _RESULTS | _LATCHED).items()
        ]

    def store_settings(self, text: str) -> None:
        """Put the text of a settings file into the bag."""
        self.bag.write_text(f"{self._namespace}/{SETTINGS_TOPIC}", time.time_ns(), text)

    def save(self) -> None:
        """Write the messages that have come.

        Raises:
            InputError: The disk is full, or fails.
        """
        for at, (subscription, topic, kind) in enumerate(self._taps):
            for _ in range(_QUEUED.depth):
                taken = subscription.handle.take_message(subscription.msg_type, True)
                if taken is None:
                    break
                received = taken[1].get("received_timestamp") or time.time_ns()
                self.bag.write(topic, kind, received, taken[0])
                self.has_input |= at < len(_INPUTS)
        self.bag.save()

    def close(self) -> None:
        """Stop listening, and leave the bag as it was last saved."""
        self.bag.close()
        self._inbox.destroy_node()

    def summary(self) -> str:
        """Return a phrase on what the bag holds."""
        return f"{self.bag.seconds:.1f} s ({self.bag.messages} messages) in {self.bag.path}"

    def _tap(self, node: Node, topic: str, kind: Any) -> _Tap:
        profile = _QUEUED_LATCHED if topic in _LATCHED else _QUEUED
        subscription = self._inbox.create_subscription(
            kind, node.resolve_topic_name(topic), lambda message: None, profile, raw=True
        )
        name = topic if topic in _INPUTS else f"recorded/{topic.lstrip('/')}"
        package = kind.__module__.partition(".")[0]
        return _Tap(subscription, f"{self._namespace}/{name}", f"{package}/msg/{kind.__name__}")

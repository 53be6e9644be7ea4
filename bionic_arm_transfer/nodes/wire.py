"""Messages as bytes, for the hops of the control chain.

Turning a message object into bytes and back takes longer than a stage's computation. From frame to
frame only the stamp and the numbers change, so ROS serialises a message once and those are patched.
"""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from numpy.typing import NDArray
from rclpy.node import Node
from rclpy.serialization import serialize_message

from . import qos

# A header's stamp follows the four bytes with which every serialised message starts.
STAMP, STAMP_AT = struct.Struct("=iI"), 4


class PatchedPublisher:
    """Publishes one stamped message again and again, with other numbers.

    Attributes:
        arrays: The message's changing arrays; write to them, then publish.
    """

    def __init__(self, node: Node, topic: str, message: Any, parts: Sequence[NDArray[Any]]) -> None:
        """Take a message, and NumPy views of the arrays in it that are to change."""
        self._publisher = node.create_publisher(type(message), topic, qos.PUBLISH)
        marks = np.random.default_rng(0)
        for part in parts:
            part[...] = marks.random(part.shape)
        self._bytes = bytearray(serialize_message(message))
        self.arrays = [
            np.ndarray(part.shape, part.dtype, self._bytes, self._bytes.index(part.tobytes()))
            for part in parts
        ]

    @property
    def has_readers(self) -> bool:
        """Whether anyone subscribes."""
        return self._publisher.get_subscription_count() > 0

    def send(self, stamp: Time) -> None:
        """Publish the message with the present content of ``arrays``."""
        STAMP.pack_into(self._bytes, STAMP_AT, stamp.sec, stamp.nanosec)
        self._publisher.publish(bytes(self._bytes))

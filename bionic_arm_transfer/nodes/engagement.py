"""Knowing whether the arm is engaged, for nodes that must not change while it is."""

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node

from ..errors import InputError
from . import qos
from .messages import status_values


class Engagement:
    """Follows ``bridge/state``."""

    def __init__(self, node: Node) -> None:
        self._engaged = False
        self._node = node
        self._subscription = node.create_subscription(
            DiagnosticStatus, "bridge/state", self._on_state, qos.LATCHED
        )

    def refuse_while_engaged(self, what: str) -> None:
        """Raise ``InputError`` if the arm may be moving; ``what`` is the action refused."""
        # A bridge that died leaves its last state behind.
        if self._engaged and self._node.count_publishers(self._subscription.topic_name):
            raise InputError(f"Cannot {what} while the arm is engaged; disengage first.")

    def _on_state(self, state: DiagnosticStatus) -> None:
        self._engaged = status_values(state).get("engaged") == "True"

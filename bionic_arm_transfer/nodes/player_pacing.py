"""What the player waits for, so that no frame is lost: listeners first, and then their answers."""

import math
import time
from collections import deque

from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import JointState

from ..settings.player import PlayerSettings
from . import qos
from .base import StackNode
from .messages import to_seconds

# A subscriber may be known here before it knows this publisher.
_DISCOVERY_SECONDS = 0.5
_MOST_UNANSWERED = qos.SUBSCRIBE.depth // 2
_PATIENCE = 1.0
_STAMP_ROUNDING = 1e-6


class Audience:
    """Knows whether everybody is listening who should get the first frame."""

    def __init__(self, node: StackNode[PlayerSettings], topic: str) -> None:
        self._node, self._topic = node, node.resolve_topic_name(topic)
        namespace = node.get_namespace().rstrip("/")
        self._silent = {f"{namespace}/{name}": name for name in node.settings.wait_for}
        self._complete_at = math.inf
        self._reports = node.subscribe(DiagnosticArray, "/diagnostics", self._on_report)

    def awaited(self) -> str:
        """Return whom the playback waits for, or "" if it need not."""
        if self._complete_at == math.inf:
            if self._silent:
                return ", ".join(self._silent.values())
            if self._node.count_subscribers(self._topic):
                self._complete_at = time.monotonic()
                self._node.destroy_subscription(self._reports)
        settled = time.monotonic() - self._complete_at >= _DISCOVERY_SECONDS
        return "" if settled else f"a subscriber to {self._topic}"

    def _on_report(self, report: DiagnosticArray) -> None:
        for status in report.status:
            self._silent.pop(status.name, None)


class Backlog:
    """The messages that the chain has yet to answer with a quality.

    On a busy computer a fast replay would overflow the nodes' queues, and the angles would depend
    on the rate. A chain that does not answer, as before its calibration, is not waited for.
    """

    def __init__(self, node: StackNode[PlayerSettings]) -> None:
        self._stamps: deque[float] = deque()
        self._topic = node.resolve_topic_name(f"{node.settings.source}/quality")
        self._node = node
        self._answering: bool | None = None
        self._answered_at = math.inf
        node.subscribe(JointState, self._topic, self._on_quality)

    @property
    def empty(self) -> bool:
        """Whether no answer is awaited."""
        return self._count() == 0

    @property
    def full(self) -> bool:
        """Whether more messages might be dropped."""
        return self._count() >= _MOST_UNANSWERED

    def add(self, stamp: float) -> None:
        """Note a message that went out."""
        if self._answering is None:
            self._answering = self._node.count_publishers(self._topic) > 0
        if self._answering:
            if not self._stamps:
                self._answered_at = time.monotonic()
            self._stamps.append(stamp)

    def _count(self) -> int:
        if self._stamps and time.monotonic() - self._answered_at > _PATIENCE:
            self._answering = False
            self._stamps.clear()
        return len(self._stamps)

    def _on_quality(self, quality: JointState) -> None:
        self._answering, self._answered_at = True, time.monotonic()
        answered = to_seconds(quality.header.stamp) + _STAMP_ROUNDING
        while self._stamps and self._stamps[0] <= answered:
            self._stamps.popleft()

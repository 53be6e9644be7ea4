"""What all nodes share: settings as parameters, health on /diagnostics, and Trigger services."""

import os
import re
import statistics
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Generic, NamedTuple, TypeVar

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from ..errors import InputError
from ..settings.base import Settings, changed, walk
from . import qos
from .loop import Loop
from .messages import to_seconds, to_status

Kind = TypeVar("Kind", bound=Settings)

OK, WARN, ERROR = range(3)
HEALTH_PERIOD = 0.25
SILENCE = 0.5  # Seconds without input after which a node says that it is waiting.


class Health(NamedTuple):
    """What a node is doing or waiting for, in a sentence for the operator."""

    level: int
    message: str
    values: Mapping[str, Any] = MappingProxyType({})

    @property
    def gist(self) -> str:
        """The message without its numbers, to tell news from a counter that runs."""
        return re.sub(r"[\d.]+", "", self.message)


class StackNode(Node, Generic[Kind]):
    """Base of the nodes. Each node's module names its class ``NODE`` for ``nodes.__main__``.

    An ``InputError`` from the constructor or a callback ends the node with that one message.

    Attributes:
        settings: The node's settings, read from its parameters.
        loop: Gives timers, through ``loop.every``.
    """

    def __init__(self, name: str, defaults: Kind) -> None:
        super().__init__(name)
        # rclpy's public way to the overrides, declaring them all, fails on an empty list.
        self.settings = changed(defaults, _own_values(list(self._parameter_overrides.values())))
        for key, value, about in walk(self.settings):
            # Settings check the type; ROS would refuse 1 for 1.0, and cannot type an empty list.
            descriptor = ParameterDescriptor(
                description=about["description"], read_only=not about["live"], dynamic_typing=True
            )
            value = list(value) if isinstance(value, tuple) else value
            self.declare_parameter(key, value, descriptor, ignore_override=True)
        self.add_on_set_parameters_callback(self._on_parameters)

        self.loop = Loop(self)
        self.__diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", qos.PUBLISH)
        self.__logged = ""
        self.__frames = 0
        self.__recent: deque[tuple[float, float]] = deque(maxlen=100)
        self.__simulated_time = bool(self.get_parameter("use_sim_time").value)
        self.loop.every(HEALTH_PERIOD, self.report_health)

    def health(self) -> Health:
        """Say what the node is doing or waiting for."""
        raise NotImplementedError

    def apply(self, settings: Kind) -> None:
        """Take new values of live settings, or raise ``InputError`` to refuse them."""

    def close(self) -> None:
        """Release what the node holds, within a second."""

    def now(self) -> float:
        """Return the ROS clock's time in seconds."""
        return self.get_clock().now().nanoseconds * 1e-9 if self.__simulated_time else time.time()

    def subscribe(
        self, kind: Any, topic: str, callback: Callable[[Any], None], raw: bool = False
    ) -> Any:
        """Subscribe to a stream, whatever its quality of service; ``raw`` gives bytes."""
        return self.create_subscription(kind, topic, callback, qos.SUBSCRIBE, raw=raw)

    def offer(self, name: str, action: Callable[[], str]) -> None:
        """Offer a Trigger service; ``action`` returns the answer or raises ``InputError``."""

        def respond(request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            try:
                response.success, response.message = True, action()
            except InputError as refusal:
                response.success, response.message = False, str(refusal)
            return response

        self.create_service(Trigger, name, respond)

    def count(self, stamp: Time) -> None:
        """Note that a sample went out, for the rate and latency in the node's health."""
        self.__frames += 1
        self.__recent.append((time.monotonic(), self.now() - to_seconds(stamp)))

    def report_health(self) -> None:
        """Publish the node's health now."""
        level, message, values = health = self.health()
        if health.gist != self.__logged:
            self.__logged = health.gist
            self.get_logger().info(message)
        values = {**values, **self._throughput(), "pid": os.getpid()}
        report = DiagnosticArray(
            status=[to_status(self.get_fully_qualified_name(), level, message, values)]
        )
        report.header.stamp = self.get_clock().now().to_msg()
        self.__diagnostics.publish(report)

    def _throughput(self) -> dict[str, Any]:
        now = time.monotonic()
        recent = [entry for entry in self.__recent.copy() if now - entry[0] < 1.0]
        if len(recent) < 2:
            return {"frames": self.__frames, "rate_hz": 0}
        return {
            "frames": self.__frames,
            "rate_hz": round((len(recent) - 1) / (recent[-1][0] - recent[0][0]), 1),
            "latency_ms": round(1e3 * statistics.median(age for _, age in recent), 2),
        }

    def _on_parameters(self, parameters: Sequence[Parameter]) -> SetParametersResult:
        try:
            if values := _own_values(parameters):
                settings = changed(self.settings, values)
                self.apply(settings)
                self.settings = settings
        except InputError as refusal:
            return SetParametersResult(successful=False, reason=str(refusal))
        return SetParametersResult(successful=True)


def _own_values(parameters: Sequence[Parameter]) -> dict[str, Any]:
    ros_own = ("use_sim_time", "start_type_description_service", "qos_overrides.")
    return {item.name: item.value for item in parameters if not item.name.startswith(ros_own)}

"""A short-lived node that watches and calls a running graph, for commands and tests."""

import os
import time
from collections.abc import Callable
from typing import Any, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from . import qos
from .loop import Loop
from .transport import over_udp

Result = TypeVar("Result")


class Probe(Node):
    """Sees a graph through its public topics and services only.

    Attributes:
        health: The latest diagnostics of each node in the namespace, by the node's name.
        heard: When each of them came, by ``time.monotonic``.
    """

    def __init__(self, namespace: str = "") -> None:
        context = rclpy.Context()
        with over_udp():
            rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
            super().__init__(f"probe_{os.getpid()}", namespace=namespace, context=context)
        self.loop = Loop(self)
        self.health: dict[str, DiagnosticStatus] = {}
        self.heard: dict[str, float] = {}
        self._callers: dict[str, Any] = {}
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_health, qos.SUBSCRIBE)

    def collect(self, kind: Any, topic: str, profile: QoSProfile = qos.SUBSCRIBE) -> list[Any]:
        """Return a list to which the topic's messages are added while the probe waits."""
        messages: list[Any] = []
        self.create_subscription(kind, topic, messages.append, profile)
        return messages

    def wait_for(self, condition: Callable[[], Result], timeout: float = 60.0) -> Result:
        """Receive until ``condition`` returns something true, and return that.

        Raises:
            TimeoutError: It did not; the message holds what the nodes last said.
        """
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            if time.monotonic() > deadline:
                said = "; ".join(f"{name}: {item.message}" for name, item in self.health.items())
                raise TimeoutError(f"Nothing after {timeout:g} s. {said}")
            self.loop.spin_once(0.02)
        return result

    def call(self, service: str, timeout: float = 60.0) -> Trigger.Response:
        """Call a Trigger service and return its answer."""
        return self._request(Trigger, service, Trigger.Request(), timeout)

    def request(self, service: str, answered: Callable[[Trigger.Response], None]) -> None:
        """Call a Trigger service without waiting; one that is not there counts as a refusal."""
        client = self.caller(Trigger, service)
        if client.service_is_ready():
            answer = client.call_async(Trigger.Request())
            answer.add_done_callback(lambda done: answered(done.result()))
        else:
            answered(Trigger.Response(success=False, message=f"No node offers {service}."))

    def caller(self, kind: Any, service: str) -> Any:
        """Return the client of a service. It takes a moment to connect, so ask for it early."""
        if service not in self._callers:
            self._callers[service] = self.create_client(kind, service)
        return self._callers[service]

    def configure(self, node: str, values: dict[str, Any], timeout: float = 60.0) -> Any:
        """Set a node's parameters, all or none; the result has ``successful`` and ``reason``."""
        parameters = [Parameter(key, value=item).to_parameter_msg() for key, item in values.items()]
        request = SetParametersAtomically.Request(parameters=parameters)
        service = f"{node}/set_parameters_atomically"
        return self._request(SetParametersAtomically, service, request, timeout).result

    def close(self) -> None:
        """Leave the graph."""
        context = self.context
        self.destroy_node()
        context.shutdown()

    def _request(self, kind: Any, service: str, request: Any, timeout: float) -> Any:
        client = self.caller(kind, service)
        self.wait_for(client.service_is_ready, timeout)
        answer = client.call_async(request)
        self.wait_for(answer.done, timeout)
        return answer.result()

    def _on_health(self, report: DiagnosticArray) -> None:
        for status in report.status:
            namespace, _, name = status.name.rpartition("/")
            if namespace == self.get_namespace().rstrip("/"):
                self.health[name], self.heard[name] = status, time.monotonic()

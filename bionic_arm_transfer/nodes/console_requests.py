"""The console's calls of other nodes' services. None of them waits."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from rcl_interfaces.srv import SetParametersAtomically
from rclpy.node import Node
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from ..console.stack import Answer

_SETTER = "{}/set_parameters_atomically"


class RosRequests:
    """``console.stack.Requests`` over ROS. Its clients connect at once, so a stop need not wait."""

    def __init__(self, node: Node, services: Iterable[str], configured: Iterable[str]) -> None:
        self._clients: dict[str, Any] = {
            name: node.create_client(Trigger, name) for name in services
        }
        for name in map(_SETTER.format, configured):
            self._clients[name] = node.create_client(SetParametersAtomically, name)

    def call(self, service: str, then: Callable[[Answer], None]) -> None:
        """Call a Trigger service."""
        self._send(service, Trigger.Request(), lambda r: Answer(r.success, r.message), then)

    def configure(
        self, node: str, values: Mapping[str, Any], then: Callable[[Answer], None]
    ) -> None:
        """Set parameters of a node, all or none."""
        parameters = [Parameter(key, value=item).to_parameter_msg() for key, item in values.items()]
        request = SetParametersAtomically.Request(parameters=parameters)
        self._send(
            _SETTER.format(node),
            request,
            lambda r: Answer(r.result.successful, r.result.reason),
            then,
        )

    def _send(
        self,
        service: str,
        request: Any,
        read: Callable[[Any], Answer],
        then: Callable[[Answer], None],
    ) -> None:
        client = self._clients[service]
        if client.service_is_ready():
            client.call_async(request).add_done_callback(lambda done: then(read(done.result())))
        else:
            then(Answer(False, f"Nothing was done: no node offers {service}."))

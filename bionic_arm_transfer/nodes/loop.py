"""The event loop of every node: one thread, one wait set, and timers on the monotonic clock.

rclpy's executor builds a new wait set and a coroutine for every message, which costs more than a
stage's whole computation. This loop keeps one wait set and calls the callbacks directly.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

_LONGEST_WAIT = 0.1


@dataclass
class Timer:
    """A periodic call. Its owner may move ``due``, a time of ``time.monotonic``."""

    period: float
    callback: Callable[[], None]
    due: float


class Loop:
    """Runs a node's callbacks. ROS timers and QoS event callbacks are not served.

    Attributes:
        sent: When the message that is being served was published, by its sender's wall clock.
    """

    def __init__(self, node: Node) -> None:
        self._node = node
        self._context: Any = node.context.handle
        self.sent = 0.0
        self._timers: list[Timer] = []
        self._sizes: tuple[int, ...] = ()
        self._wait_set: Any = None

    def every(self, period: float, callback: Callable[[], None]) -> Timer:
        """Call ``callback`` every ``period`` seconds; calls that were missed are not made up."""
        timer = Timer(period, callback, time.monotonic() + period)
        self._timers.append(timer)
        return timer

    def spin_once(self, timeout: float = _LONGEST_WAIT) -> None:
        """Wait for messages, requests or the next timer, and serve them."""
        now = time.monotonic()
        for timer in self._timers:
            timeout = min(timeout, timer.due - now)
        self._serve(max(timeout, 0.0))
        for timer in self._timers:
            now = time.monotonic()
            if now >= timer.due:
                timer.due += timer.period
                if timer.due <= now:
                    timer.due = now + timer.period
                timer.callback()

    def _serve(self, timeout: float) -> None:
        node = self._node
        subscriptions: list[Any] = list(node.subscriptions)
        clients, services = list(node.clients), list(node.services)
        sizes = (len(subscriptions), 0, 0, len(clients), len(services), 0)
        if sizes != self._sizes:
            self._sizes = sizes
            self._wait_set = rclpy_implementation.WaitSet(*sizes, self._context)
        wait_set = self._wait_set
        wait_set.clear_entities()
        for subscription in subscriptions:
            wait_set.add_subscription(subscription.handle)
        for client in clients:
            wait_set.add_client(client.handle)
        for service in services:
            wait_set.add_service(service.handle)
        wait_set.wait(int(timeout * 1e9))

        # Requests first: a stop must not wait behind the frames that it is to stop.
        ready = wait_set.get_ready_entities("subscription")
        if wait_set.get_ready_entities("service") or wait_set.get_ready_entities("client"):
            self._serve_requests(services, clients)
        for subscription in subscriptions if ready else ():
            if subscription.handle.pointer in ready:
                taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
                if taken is not None:
                    self.sent = taken[1]["source_timestamp"] * 1e-9
                    subscription.callback(taken[0])

    def _serve_requests(self, services: list[Any], clients: list[Any]) -> None:
        for service in services:
            request, header = service.handle.service_take_request(service.srv_type.Request)
            if header is not None:
                response = service.callback(request, service.srv_type.Response())
                service.send_response(response, header)
        for client in clients:
            header, response = client.handle.take_response(client.srv_type.Response)
            if header is not None:
                # Its caller may have given up on it.
                with suppress(KeyError):
                    client.get_pending_request(header.request_id.sequence_number).set_result(
                        response
                    )

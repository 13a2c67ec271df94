"""Blocking calls to other nodes, for request threads. Every wait ends, with a named error."""

import threading
import time
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node

from robot_core.errors import Code, RobotError
from robot_core.ros.discovery import DISCOVERY_S, discovered

_POLL_S = 0.02


def raise_for(status: Any) -> None:
    if status.code != Code.OK:
        raise RobotError(Code(status.code), status.message)


def _never() -> None:
    pass


class _Client:
    """`watch_server` starts a watch, whose check raises once the server has died."""

    watch_server: Callable[[], Callable[[], None]] = staticmethod(lambda: _never)

    def __init__(self, node: Node, name: str, is_ready: Callable[[], bool]) -> None:
        self._node, self.name, self.is_ready = node, name, is_ready

    def _await_server(self, interrupt: Callable[[], None]) -> None:
        if not discovered(self.is_ready, interrupt):
            raise RobotError(Code.NODE_UNAVAILABLE, f"nothing serves {self.name}")

    def _exchange(self, send: Callable[[], Any], timeout_s: float, poll: Callable[[], None]) -> Any:
        """Send on the executor's thread, where rclpy cannot miss a quick reply, and wait."""
        done, replies, check_server = threading.Event(), [], self.watch_server()

        def receive(future: Any) -> None:
            replies.append(future.result())
            done.set()

        sending = self._node.executor.create_task(lambda: send().add_done_callback(receive))
        deadline = time.monotonic() + timeout_s
        while not done.wait(_POLL_S):
            sending.result()
            poll()
            check_server()
            if not self.is_ready() or time.monotonic() > deadline:
                raise RobotError(Code.NODE_UNAVAILABLE, f"{self.name} did not answer")
        return replies[0]


class ServiceCaller(_Client):
    def __init__(self, node: Node, service_type: Any, name: str, timeout_s: float = 60.0) -> None:
        self._client, self._timeout_s = node.create_client(service_type, name), timeout_s
        super().__init__(node, name, self._client.service_is_ready)

    def __call__(self, request: Any, interrupt: Callable[[], None] = _never) -> Any:
        self._await_server(interrupt)
        return self._exchange(lambda: self._client.call_async(request), self._timeout_s, interrupt)


class ActionCaller(_Client):
    def __init__(self, node: Node, action_type: Any, name: str, timeout_s: float = 300.0) -> None:
        self._client, self._timeout_s = ActionClient(node, action_type, name), timeout_s
        super().__init__(node, name, self._client.server_is_ready)

    def __call__(
        self,
        goal: Any,
        interrupt: Callable[[], None] = _never,
        on_feedback: Callable[[Any], None] | None = None,
    ) -> Any:
        """The goal's result. If `interrupt` raises, the goal is cancelled and seen to its end."""
        self._await_server(interrupt)
        interrupt()
        relay = on_feedback and (lambda message: on_feedback(message.feedback))
        handle = self._exchange(
            lambda: self._client.send_goal_async(goal, relay), DISCOVERY_S, _never
        )
        if not handle.accepted:
            raise RobotError(Code.INVALID_GOAL, f"{self.name} rejected the goal")
        cancelled = False

        def cancel_if_interrupted() -> None:
            nonlocal cancelled
            try:
                interrupt()
            except RobotError:
                if not cancelled:
                    self._node.executor.create_task(handle.cancel_goal_async)
                cancelled = True

        return self._exchange(
            handle.get_result_async, self._timeout_s, cancel_if_interrupted
        ).result

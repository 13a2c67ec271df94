"""What an operator does from outside the graph: wait for it, send a goal, count the result."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from robot_interfaces.action import FollowPrompt, GraspAndDrop
from std_srvs.srv import Trigger

from robot_core.errors import Code, RobotError
from robot_core.ros import names
from robot_core.ros.clients import ActionCaller, ServiceCaller
from robot_core.ros.heartbeats import Heartbeats
from robot_core.ros.node import PickplayNode, Spinner
from robot_sim.ros import REPORT, RESET

_START_UP_S, _PATIENCE_S = 300.0, 5.0


@contextmanager
def client_node(name: str = "operator") -> Iterator[PickplayNode]:
    """A spinning node in the domain that the environment names."""
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = PickplayNode(name, context)
        with Spinner(node):
            yield node
    finally:
        context.shutdown()


class _Operator:
    def __init__(
        self, node: Node, action_type: Any, action: str, services: set[str], role: str
    ) -> None:
        self._node, self._services = node, {names.ARM_STATE, REPORT, *services}
        self.send = ActionCaller(node, action_type, action, timeout_s=float("inf"))
        heartbeats = Heartbeats(node, "operator", role)
        self.send.watch_server = partial(heartbeats.watch, _PATIENCE_S, role)
        self._report = ServiceCaller(node, Trigger, REPORT)
        self._reset = ServiceCaller(node, Trigger, RESET)

    def await_graph(self, interrupt: Callable[[], None]) -> None:
        deadline = time.monotonic() + _START_UP_S
        while missing := self._missing():
            interrupt()
            if time.monotonic() > deadline:
                raise RobotError(Code.NODE_UNAVAILABLE, f"nothing serves {', '.join(missing)}")
            time.sleep(0.1)

    def truth(self) -> dict[str, Any]:
        """The simulator's own account of its scene."""
        return dict(json.loads(self._report(Trigger.Request()).message))

    def reset_scene(self) -> None:
        self._reset(Trigger.Request())

    def _missing(self) -> list[str]:
        served = {
            service
            for node in self._node.get_node_names_and_namespaces()
            if node[0] != self._node.get_name()
            for service, _ in self._services_of(node)
        }
        return sorted(self._services - served) + ([] if self.send.is_ready() else [self.send.name])

    def _services_of(self, node: tuple[str, str]) -> list[tuple[str, list[str]]]:
        try:
            return list(self._node.get_service_names_and_types_by_node(*node))
        except rclpy.node.NodeNameNonExistentError:  # It left while we were asking.
            return []


class Operator(_Operator):
    def __init__(self, node: Node) -> None:
        services = {names.OBSERVE, names.PLAN_GRASPS, names.PLAN_MOTION}
        super().__init__(node, GraspAndDrop, names.GRASP_AND_DROP, services, names.TASK)

    def clear_table(self, interrupt: Callable[[], None], on_feedback: Callable[[Any], None]) -> Any:
        return self.send(GraspAndDrop.Goal(), interrupt, on_feedback)


class PromptOperator(_Operator):
    def __init__(self, node: Node) -> None:
        super().__init__(node, FollowPrompt, names.FOLLOW_PROMPT, set(), names.POLICY)

    def follow(
        self,
        prompt: Path,
        by_clock: bool,
        interrupt: Callable[[], None],
        on_feedback: Callable[[Any], None],
    ) -> Any:
        goal = FollowPrompt.Goal(prompt=str(prompt.absolute()), by_clock=by_clock)
        return self.send(goal, interrupt, on_feedback)

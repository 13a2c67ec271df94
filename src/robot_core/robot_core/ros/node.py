"""What every node needs: a clean start and end, and long requests that can be cancelled."""

import gc
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import rclpy
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future
from robot_interfaces.msg import Status

from robot_core.cell import DEFAULT_CELL, Cell, load_cell
from robot_core.errors import Code, InputError, PickplayError, RobotError

_SHUTDOWN_S, _CLOCK_STALL_S, _CLOCK_START_S = 5.0, 10.0, 60.0


class PickplayNode(Node):
    """Callbacks run on one thread and must be brief. Long requests get a thread each."""

    def __init__(self, name: str, context: rclpy.Context | None = None) -> None:
        super().__init__(name, context=context)
        self.stopping = threading.Event()
        self._concurrent = ReentrantCallbackGroup()
        self._requests: set[threading.Thread] = set()

    def setting[T](self, name: str, default: T) -> T:
        value: T = self.declare_parameter(name, default).value
        return value

    def load_cell(self) -> Cell:
        cell = load_cell(Path(self.setting("cell", str(DEFAULT_CELL))))
        if not (most := self.setting("max_speed", 1.0)) > 0:
            raise InputError(f"max_speed must be above 0, not {most}")
        return cell.model_copy(update={"speed": min(cell.speed, most)})

    def now(self) -> float:
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def sleep(self, seconds: float) -> None:
        """By the node's clock, which a slow simulator slows."""
        started = last = self.now()
        changed_at = time.monotonic()
        while started <= (now := self.now()) < started + seconds:
            if now != last:
                last, changed_at = now, time.monotonic()
            elif time.monotonic() - changed_at > (_CLOCK_STALL_S if now else _CLOCK_START_S):
                raise RobotError(Code.JOINT_STATES_STALE, "the clock has stopped")
            time.sleep(min(max((started + seconds - now) / 2, 0.002), 0.01))

    def work(self) -> None:
        """Runs on the main thread until the node should end."""
        self.stopping.wait()

    def finish_requests(self) -> None:
        self.stopping.set()
        for thread in list(self._requests):
            thread.join(_SHUTDOWN_S)

    async def in_thread[T](self, function: Callable[[], T]) -> T:
        future = Future()

        def run() -> None:
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)
            self.executor.wake()
            self._requests.discard(thread)

        thread = threading.Thread(target=run, daemon=True)
        self._requests.add(thread)
        thread.start()
        result: T = await future
        return result

    def serve(self, service_type: Any, name: str, answer: Callable[[Any, Any], None]) -> None:
        """Serve requests one at a time. `answer` fills the response, or raises for its status."""
        turn = threading.Lock()

        def respond(request: Any, response: Any) -> Any:
            with turn:
                response.status = self._status_of(lambda: answer(request, response))
            return response

        async def callback(request: Any, response: Any) -> Any:
            return await self.in_thread(lambda: respond(request, response))

        self.create_service(service_type, name, callback, callback_group=self._concurrent)

    def serve_action(
        self, action_type: Any, name: str, carry_out: Callable[[ServerGoalHandle, Any], None]
    ) -> None:
        """Serve goals. `carry_out` fills the result, or raises for its status."""

        async def execute(goal: ServerGoalHandle) -> Any:
            result = action_type.Result()
            result.status = await self.in_thread(
                lambda: self._status_of(lambda: carry_out(goal, result))
            )
            end_goal(goal, result.status.code == Code.OK)
            return result

        self.action_server(action_type, name, execute)

    def action_server(self, action_type: Any, name: str, execute: Any, **callbacks: Any) -> None:
        ActionServer(
            self,
            action_type,
            name,
            execute,
            callback_group=self._concurrent,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=60,
            **callbacks,
        )

    def raise_if_ended(self, goal: ServerGoalHandle) -> None:
        if goal.is_cancel_requested:
            raise RobotError(Code.CANCELLED, "the goal was cancelled")
        self.raise_if_stopping()

    def raise_if_stopping(self) -> None:
        if self.stopping.is_set():
            raise RobotError(Code.STOPPED, f"{self.get_name()} is shutting down")

    def _status_of(self, function: Callable[[], None]) -> Status:
        try:
            function()
        except PickplayError as error:
            return Status(code=int(error.code), message=str(error))
        except Exception as error:  # A fault of ours must not end the node.
            self.get_logger().error(traceback.format_exc())
            return Status(code=int(Code.INTERNAL_ERROR), message=repr(error))
        return Status()


def end_goal(goal: ServerGoalHandle, succeeded: bool) -> None:
    if succeeded:
        goal.succeed()
    elif goal.is_cancel_requested:
        goal.canceled()
    else:
        goal.abort()


class Spinner:
    """Runs a node's callbacks on a background thread, inside a `with` block."""

    def __init__(self, node: Node) -> None:
        self._node, self._done = node, threading.Event()
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self._thread = threading.Thread(target=self._spin, daemon=True)

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._executor.wake()
        self._thread.join()
        self._node.destroy_node()

    def _spin(self) -> None:
        while not self._done.is_set():
            try:
                self._executor.spin_once(0.5)
            except Exception:  # One bad message must not leave the node deaf.
                self._node.get_logger().error(traceback.format_exc())


def run_node(make: Callable[[], PickplayNode]) -> None:
    """A node's `main`. On a signal, requests under way first get to brake and answer."""
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        _run(make())
    except PickplayError as error:
        sys.exit(f"error: {error}")
    rclpy.shutdown()


def _run(node: PickplayNode) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: node.stopping.set())
    gc.freeze()  # Or collections would sweep every library, and could pass for a hang.
    with Spinner(node):
        try:
            node.work()
        finally:
            node.finish_requests()
            gc.unfreeze()

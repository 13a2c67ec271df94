"""A client of the commander's servo: it takes the arm, streams targets, and gives the arm back."""

import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from robot_interfaces import msg
from robot_interfaces.action import Servo

from robot_core.errors import Code, RobotError
from robot_core.motion import ServoTarget
from robot_core.robot import Robot
from robot_core.ros import messages, names
from robot_core.ros.clients import ActionCaller, raise_for
from robot_core.ros.heartbeats import Heartbeats
from robot_core.ros.node import PickplayNode

_PATIENCE_S = 2.0


class ServoLink:
    def __init__(self, node: PickplayNode, arm: Robot, role: str = "teleoperation") -> None:
        self._base_frame, self._name = arm.base_frame, node.get_name()
        self._servo = ActionCaller(node, Servo, names.SERVO, timeout_s=float("inf"))
        heartbeats = Heartbeats(node, role, names.COMMANDER)
        self._servo.watch_server = partial(heartbeats.watch, _PATIENCE_S, names.COMMANDER)
        self._targets = node.create_publisher(msg.ServoTarget, names.SERVO_TARGET, 1)
        self._goal: Future[Any] | None = None
        self._source = self.state = ""

    @contextmanager
    def engaged(self) -> Iterator[None]:
        """When the block ends, the arm is at rest."""
        following, released = threading.Event(), threading.Event()
        self._source = f"{self._name}-{uuid.uuid4().hex[:8]}"

        def interrupt() -> None:
            if released.is_set():
                raise RobotError(Code.CANCELLED, "released")

        def note(feedback: Any) -> None:
            self.state = feedback.state
            following.set()

        with ThreadPoolExecutor(1) as thread:
            self._goal = thread.submit(
                self._servo, Servo.Goal(source=self._source), interrupt, note
            )
            try:
                while not following.wait(0.02):
                    self.raise_if_ended()
                yield
            finally:
                released.set()

    def send(self, target: ServoTarget) -> None:
        self.raise_if_ended()
        self._targets.publish(messages.to_servo_target(target, self._source, self._base_frame))

    def hold(self) -> None:
        """A target without a stamp is stale, so the arm brakes now and not when the last ages."""
        self.raise_if_ended()
        self._targets.publish(msg.ServoTarget(source=self._source))

    @property
    def has_ended(self) -> bool:
        return bool(self._goal and self._goal.done())

    def raise_if_ended(self) -> None:
        if self._goal and self.has_ended:
            raise_for(self._goal.result().status)

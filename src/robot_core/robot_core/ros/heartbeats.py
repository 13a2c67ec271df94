"""Signs of life between nodes. DDS itself takes 20 s to miss a process that was killed."""

import uuid
from collections.abc import Callable
from functools import partial

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from std_msgs.msg import String

from robot_core.errors import Code, RobotError
from robot_core.ros import names
from robot_core.ros.joint_feed import NEWEST

PERIOD_S = 0.1
IN_MOTION_S = 0.4  # Of silence.


class Heartbeats:
    """Silence is counted in this node's own beats, so its own delays accuse nobody.

    With its own role among the `others`, it hears any second node in that role.
    """

    def __init__(self, node: Node, role: str, *others: str) -> None:
        self._beats = 0
        self._heard: dict[str, tuple[str, int]] = {}  # Who, and at which of our beats.
        self._sign = String(data=uuid.uuid4().hex)
        self._publisher = node.create_publisher(String, f"{names.ALIVE}/{role}", NEWEST)
        for other in others:
            node.create_subscription(
                String, f"{names.ALIVE}/{other}", partial(self._hear, other), NEWEST
            )
        self.on_beat: Callable[[], None] = lambda: None
        node.create_timer(PERIOD_S, self._beat, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def watch(self, patience_s: float, *roles: str) -> Callable[[], None]:
        """Raises once one of them has fallen silent or been replaced. One never heard is exempt."""
        since, known = self._beats, {r: self._heard[r][0] for r in roles if r in self._heard}

        def check() -> None:
            for role, expected in known.items():
                identity, beat = self._heard[role]
                if identity != expected:
                    why = f"the {role} node has started again, or two are running"
                    raise RobotError(Code.NODE_UNAVAILABLE, why)
                if self._beats - max(beat, since) > patience_s / PERIOD_S:
                    raise RobotError(Code.NODE_UNAVAILABLE, f"the {role} node has died or hung")

        return check

    def is_alive(self, role: str) -> bool:
        return role in self._heard and self._beats - self._heard[role][1] <= IN_MOTION_S / PERIOD_S

    def _beat(self) -> None:
        self._beats += 1
        self._publisher.publish(self._sign)
        self.on_beat()

    def _hear(self, role: str, sign: String) -> None:
        if sign.data != self._sign.data:
            self._heard[role] = sign.data, self._beats

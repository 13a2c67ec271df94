"""One job at a time has the arm, even between its motions."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from robot_interfaces.srv import ClaimArm

from robot_core.errors import Code, RobotError
from robot_core.ros import names
from robot_core.ros.heartbeats import IN_MOTION_S, Heartbeats
from robot_core.ros.node import PickplayNode

_SERVO = "the servo"


class Claims:
    def __init__(self, node: PickplayNode, on_death: Callable[[RobotError], None]) -> None:
        self._lock, self._on_death = threading.Lock(), on_death
        self._holder = ""
        self._check_holder: Callable[[], None] = lambda: None
        self._heartbeats = Heartbeats(node, names.COMMANDER, names.TASK, names.COMMANDER)
        self._heartbeats.on_beat = self._watch_holder
        node.serve(ClaimArm, names.CLAIM_ARM, self._answer)

    def raise_if_rivalled(self) -> None:
        """Two commanders would each carry out every goal, and fight over the arm."""
        if self._heartbeats.is_alive(names.COMMANDER):
            raise RobotError(Code.BUSY, f"two {names.COMMANDER} nodes are running; end one")

    @contextmanager
    def for_servo(self) -> Iterator[None]:
        """Its source needs no watching: the arm holds when the targets stop."""
        self._take(_SERVO, again=False)
        try:
            yield
        finally:
            self._release(_SERVO)

    def _answer(self, request: ClaimArm.Request, _: ClaimArm.Response) -> None:
        if request.release:
            self._release(request.holder)
        else:
            self._take(request.holder, again=request.holder != _SERVO)

    def _take(self, holder: str, again: bool) -> None:
        self.raise_if_rivalled()
        with self._lock:
            if self._holder and not (again and holder == self._holder):
                raise RobotError(Code.BUSY, f"{self._holder} has the arm")
            self._holder, self._check_holder = holder, self._heartbeats.watch(IN_MOTION_S, holder)

    def _release(self, holder: str) -> None:
        with self._lock:
            if holder == self._holder:
                self._holder, self._check_holder = "", lambda: None

    def _watch_holder(self) -> None:
        try:
            self.raise_if_rivalled()
            self._check_holder()
        except RobotError as error:
            self._on_death(error)
            self._release(self._holder)

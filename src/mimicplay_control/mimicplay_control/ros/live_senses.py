"""The cell's cameras and joint states, read at 20 Hz and never stale."""

import time
from collections.abc import Callable, Collection, Iterator
from functools import cached_property

from mimicplay_control.image_faults import ImageFaults
from mimicplay_control.senses import Senses, Views
from perception.ros.image_stream import ImageStream
from robot_core.cell import Cell
from robot_core.episodes import RATE_HZ
from robot_core.errors import Code, RobotError
from robot_core.motion import JointSample
from robot_core.poses import Array
from robot_core.robot_model import Kinematics
from robot_core.ros import names
from robot_core.ros.joint_feed import JointFeed
from robot_core.ros.node import PickplayNode

MAX_IMAGE_AGE_S, MAX_JOINT_AGE_S = 0.3, 0.2
_FIRST_READING_S = 20.0
STALE = Code.CAMERA_TIMEOUT, Code.BAD_FRAME, Code.JOINT_STATES_STALE


def fresh_views(now: float, newest: dict[str, tuple[str, tuple[float, Array] | None]]) -> Views:
    """For each view: what to call it, and its newest stamp and image."""
    images, stamps = {}, {}
    for view, (source, latest) in newest.items():
        if latest is None or not abs(now - latest[0]) <= MAX_IMAGE_AGE_S:
            why = f"no image on {source} is newer than {MAX_IMAGE_AGE_S} s"
            raise RobotError(Code.CAMERA_TIMEOUT, why)
        stamps[view], images[view] = latest
    return Views(now, images, stamps)


def fresh_senses(views: Views, sample: JointSample | None, kinematics: Kinematics) -> Senses:
    if sample is None or not abs(views.time - sample.time) <= MAX_JOINT_AGE_S:
        why = f"nothing on {names.JOINT_STATES} is newer than {MAX_JOINT_AGE_S} s"
        raise RobotError(Code.JOINT_STATES_STALE, why)
    arm = kinematics.tcp_pose(sample.positions), sample.positions, sample.opening, sample.time
    return Senses(views.time, views.images, views.stamps, *arm)


class LiveSenses:
    def __init__(self, node: PickplayNode, cell: Cell, views: Collection[str]) -> None:
        self._node, self._kinematics = node, Kinematics(cell)
        self._joints, self._faults = JointFeed(node, cell.arm), ImageFaults()
        self._topics = {view: cell.cameras.color_topics[view] for view in views}

    @cached_property
    def _streams(self) -> dict[str, ImageStream]:
        """Not until they are needed, as they cost more than all the rest."""
        return {view: ImageStream(self._node, topic) for view, topic in self._topics.items()}

    def hears_the_arm(self) -> None:
        if self._joints.latest is None:
            raise RobotError(Code.JOINT_STATES_STALE, f"nothing comes on {names.JOINT_STATES}")

    def views(self) -> Views:
        newest = {view: (stream.topic, stream.latest) for view, stream in self._streams.items()}
        return fresh_views(self._node.now(), newest)

    def senses(self) -> Senses:
        senses = fresh_senses(self.views(), self._joints.latest, self._kinematics)
        self._faults.check(senses)
        return senses

    def first[T](self, reading: Callable[[], T], interrupt: Callable[[], None]) -> T:
        """Wait for the topics to start."""
        deadline = time.monotonic() + _FIRST_READING_S
        while time.monotonic() < deadline:
            interrupt()
            try:
                return reading()
            except RobotError:
                time.sleep(1 / RATE_HZ)
        return reading()

    def ticks(self) -> Iterator[None]:
        """At 20 Hz by the node's clock. A missed step is skipped, not made up for."""
        due = self._node.now()
        while True:
            yield
            now = self._node.now()
            due = min(max(due + 1 / RATE_HZ, now), now + 1 / RATE_HZ)
            self._node.sleep(due - now)

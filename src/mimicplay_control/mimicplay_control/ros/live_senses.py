"""The cell's cameras and joint states, read at 20 Hz and never stale."""

import time
from collections.abc import Callable, Collection, Iterator

from mimicplay_control.senses import Senses, Views
from perception.ros.image_stream import ImageStream
from robot_core.cell import Cell
from robot_core.episodes import RATE_HZ
from robot_core.errors import Code, RobotError
from robot_core.robot_model import Kinematics
from robot_core.ros import names
from robot_core.ros.joint_feed import JointFeed
from robot_core.ros.node import PickplayNode

MAX_IMAGE_AGE_S, MAX_JOINT_AGE_S = 0.3, 0.2
_FIRST_READING_S = 20.0
STALE = Code.CAMERA_TIMEOUT, Code.JOINT_STATES_STALE


def simulator_drives(node: PickplayNode) -> bool:
    """Whether the joint states come from the simulator, and from nothing else."""
    sources = node.get_publishers_info_by_topic(names.JOINT_STATES)
    return {source.node_name for source in sources} == {names.SIMULATOR}


class LiveSenses:
    def __init__(self, node: PickplayNode, cell: Cell, views: Collection[str]) -> None:
        self._node, self._kinematics = node, Kinematics(cell)
        self._joints = JointFeed(node, cell.arm)
        self._streams = {view: ImageStream(node, cell.cameras.color_topics[view]) for view in views}

    def views(self) -> Views:
        now, images, stamps = self._node.now(), {}, {}
        for view, stream in self._streams.items():
            latest = stream.latest
            if latest is None or not abs(now - latest[0]) <= MAX_IMAGE_AGE_S:
                why = f"no image on {stream.topic} is newer than {MAX_IMAGE_AGE_S} s"
                raise RobotError(Code.CAMERA_TIMEOUT, why)
            stamps[view], images[view] = latest
        return Views(now, images, stamps)

    def senses(self) -> Senses:
        views, sample = self.views(), self._joints.latest
        if sample is None or not abs(views.time - sample.time) <= MAX_JOINT_AGE_S:
            why = f"nothing on {names.JOINT_STATES} is newer than {MAX_JOINT_AGE_S} s"
            raise RobotError(Code.JOINT_STATES_STALE, why)
        pose = self._kinematics.tcp_pose(sample.positions)
        return Senses(
            views.time, views.images, views.stamps, pose, sample.positions, sample.opening
        )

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

"""Records a run to a bag: what the nodes sensed, and what they made of it."""

import queue
import time
from functools import partial
from pathlib import Path
from typing import Any

from geometry_msgs.msg import WrenchStamped
from rclpy.serialization import serialize_message
from robot_interfaces.msg import HandState, PlannedGrasps, PolicyStep, ServoTarget
from sensor_msgs.msg import CameraInfo, Image, JointState
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import JointTrajectory

from perception.ros.image_stream import image_qos
from robot_bringup.bags.writer import BagWriter
from robot_bringup.ros.definitions import add_topic
from robot_core.cell import Cell
from robot_core.errors import PickplayError
from robot_core.ros import names
from robot_core.ros.node import PickplayNode, run_node
from robot_core.ros.transforms import TF_STATIC, StaticTransforms

_OUTPUTS = {
    names.PLANNED_GRASPS: PlannedGrasps,
    names.POLICY_STEP: PolicyStep,
    names.HAND: HandState,
}
_DEPTH, _BACKLOG = 30, 600  # Messages: for each topic in DDS, and in all before the disk.
_FLUSH_S = 1.0


class RecorderNode(PickplayNode):
    def __init__(self) -> None:
        super().__init__("recorder")
        cell, self._folder = self.load_cell(), Path(self.setting("bag", ""))
        self._writer = BagWriter(self._folder)
        self._backlog = queue.Queue[tuple[str, int, bytes]](_BACKLOG)
        self._lost = 0
        commands = {cell.arm.command_topic: JointTrajectory, names.SERVO_TARGET: ServoTarget}
        self._awaited = _inputs(cell)
        for topic, kind in (self._awaited | _OUTPUTS).items():
            add_topic(self._writer, topic, kind)
        for topic, kind in _OUTPUTS.items():
            self.create_subscription(kind, topic, partial(self._keep, topic), _DEPTH, raw=True)
        for topic, kind in commands.items():
            # Under another name, so that playing the bag can never move an arm.
            add_topic(self._writer, stored := f"{names.RECORDED}{topic}", kind)
            self.create_subscription(kind, topic, partial(self._keep, stored), _DEPTH, raw=True)
        add_topic(self._writer, TF_STATIC, TFMessage, latched=True)
        self._transforms = StaticTransforms(self)
        self.create_timer(0.1, self._subscribe)
        # Again and again, so that a bag that is played from an offset still has them.
        self.create_timer(0.5, self._keep_transforms)

    def work(self) -> None:
        try:
            self._write_until_stopped()
            self._writer.close()
        except OSError as error:
            why = f"{self._folder} ends here, and can be replayed up to here: {error.strerror}"
            self.get_logger().error(why)
            self.stopping.wait()  # The job itself goes on.
            raise PickplayError(why) from None
        if self._lost:
            self.get_logger().error(f"the disk was too slow for {self._lost} messages")

    def _write_until_stopped(self) -> None:
        flushed = time.monotonic()
        while not self.stopping.wait(0.02):
            self._write_backlog()
            if time.monotonic() - flushed > _FLUSH_S:
                self._writer.flush()
                flushed = time.monotonic()
        self._write_backlog()

    def _write_backlog(self) -> None:
        for _ in range(self._backlog.qsize()):
            self._writer.write(*self._backlog.get())

    def _subscribe(self) -> None:
        for topic, kind in list(self._awaited.items()):
            if qos := image_qos(self, topic, _DEPTH):
                self.create_subscription(kind, topic, partial(self._keep, topic), qos, raw=True)
                del self._awaited[topic]

    def _keep_transforms(self) -> None:
        if links := self._transforms.links:
            self._keep(TF_STATIC, serialize_message(TFMessage(transforms=links)))

    def _keep(self, topic: str, data: bytes) -> None:
        if self._backlog.full():
            self._lost += 1
        elif (
            now := self.get_clock().now().nanoseconds
        ):  # A simulated clock starts at its first tick.
            self._backlog.put((topic, now, data))


def _inputs(cell: Cell) -> dict[str, Any]:
    topics: dict[str, Any] = {names.JOINT_STATES: JointState, names.EXTERNAL_WRENCH: WrenchStamped}
    images = list(cell.cameras.color_topics.values()) if cell.cameras.given_left else []
    if depth := cell.cameras.given_depth:
        topics[depth.info_topic] = CameraInfo
        images += filter(None, [depth.depth_topic, depth.color_topic])
    return topics | dict.fromkeys(images, Image)


if __name__ == "__main__":
    run_node(RecorderNode)

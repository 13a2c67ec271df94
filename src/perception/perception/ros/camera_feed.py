"""A depth camera's topics as frames."""

import threading
import time
from collections import deque
from functools import partial

from rclpy.qos import qos_profile_sensor_data
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo, Image

from perception.ros.image_stream import image_qos
from robot_core.cell import DepthCamera
from robot_core.errors import Code, InputError, PerceptionError, RobotError
from robot_core.frames import Frame, depth_in_metres
from robot_core.poses import Array
from robot_core.ros import geometry
from robot_core.ros.node import PickplayNode
from robot_core.ros.transforms import StaticTransforms

TIMEOUT_S = 3.0  # By the node's clock,
_WALL_TIMEOUT_S = 30.0  # or by the wall's if that has stopped.
PAIRING_S = 0.02  # Under a frame's time at 30 Hz.
_COLOR_PATIENCE_S = 0.5


class CameraFeed:
    def __init__(self, node: PickplayNode, camera: DepthCamera, base_frame: str | None) -> None:
        """Without a base frame, the frames have no pose."""
        self.frame_id = ""  # Of the last frame.
        self._node, self._camera, self._base_frame = node, camera, base_frame
        self._transforms = StaticTransforms(node)
        self._info: CameraInfo | None = None
        self._arrived = threading.Event()
        self._depths: deque[Image] = deque(maxlen=8)
        self._colors: deque[Image] = deque(maxlen=8)
        self._queues = {camera.depth_topic: self._depths}
        if camera.color_topic:
            self._queues[camera.color_topic] = self._colors
        self._subscriptions: dict[str, Subscription] = {}
        node.create_subscription(
            CameraInfo, camera.info_topic, self._receive_info, qos_profile_sensor_data
        )

    def next_frame(self) -> tuple[Frame, float]:
        """The first frame that is taken from now on, and its time.

        Images are subscribed to only meanwhile: a stream of them costs more than all the rest.
        """
        try:
            depth, color = self._await_images()
        finally:
            self._node.executor.create_task(self._unsubscribe)
        try:
            return self._decode(depth, color), geometry.stamp_of(depth)
        except InputError as error:
            raise PerceptionError(f"bad frame on {self._camera.depth_topic}: {error}") from None

    def _subscribe(self) -> None:
        for topic in self._queues.keys() - self._subscriptions.keys():
            if qos := image_qos(self._node, topic):
                receive = partial(self._receive, self._queues[topic])
                self._subscriptions[topic] = self._node.create_subscription(
                    Image, topic, receive, qos
                )

    def _unsubscribe(self) -> None:
        while self._subscriptions:
            self._node.destroy_subscription(self._subscriptions.popitem()[1])
        for queue in self._queues.values():
            queue.clear()

    def _receive(self, queue: deque[Image], image: Image) -> None:
        queue.append(image)
        self._arrived.set()

    def _receive_info(self, info: CameraInfo) -> None:
        self._info = info

    def _await_images(self) -> tuple[Image, Image | None]:
        asked, deadline = self._node.now(), time.monotonic() + _WALL_TIMEOUT_S
        while time.monotonic() < deadline and not self._node.stopping.is_set():
            self._node.executor.create_task(self._subscribe)
            self._arrived.wait(0.05)
            self._arrived.clear()
            asked = asked or self._node.now()  # A simulated clock reads 0 until its first tick.
            fresh = [depth for depth in list(self._depths) if geometry.stamp_of(depth) >= asked]
            waited = self._node.now() - asked
            if fresh and self._info is not None:
                for depth in reversed(fresh):
                    for color in list(self._colors):
                        if abs(geometry.stamp_of(color) - geometry.stamp_of(depth)) < PAIRING_S:
                            return depth, color
                # Depth alone is enough to grasp by.
                if not self._camera.color_topic or waited > _COLOR_PATIENCE_S:
                    return fresh[-1], None
            if waited > TIMEOUT_S:
                break
        silent = self._camera.info_topic if self._info is None else self._camera.depth_topic
        raise RobotError(Code.CAMERA_TIMEOUT, f"nothing new came on {silent} for {TIMEOUT_S:g} s")

    def _decode(self, depth: Image, color: Image | None) -> Frame:
        self.frame_id, base = depth.header.frame_id, self._base_frame
        pose = self._transforms.lookup(base, self.frame_id) if base else None
        return to_frame(depth, self._info, color, pose)


def to_frame(depth: Image, info: CameraInfo, color: Image | None, pose: Array | None) -> Frame:
    if depth.encoding not in geometry.DEPTH_UNITS_M:
        raise InputError(f"depth must be 16UC1 or 32FC1, not {depth.encoding!r}")
    return Frame(
        depth_in_metres(geometry.from_image(depth), geometry.DEPTH_UNITS_M[depth.encoding]),
        geometry.from_camera_info(info),
        None if color is None else geometry.rgb_of(color),
        pose,
    )

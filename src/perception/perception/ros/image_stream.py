"""A colour camera's topic as a stream of images."""

from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image

from robot_core.errors import InputError
from robot_core.poses import Array
from robot_core.ros import geometry

_LOOK_AGAIN_S = 0.1


def image_qos(node: Node, topic: str, depth: int = 2) -> QoSProfile | None:
    """Reliable where the publishers allow it, as best effort loses most large images."""
    offers = {info.qos_profile.reliability for info in node.get_publishers_info_by_topic(topic)}
    if not offers:
        return None
    reliable = offers == {ReliabilityPolicy.RELIABLE}
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
    )


def stamped_rgb(message: Image) -> tuple[float, Array]:
    if not message.encoding.endswith("8"):
        raise InputError(f"{message.encoding!r} is not an 8-bit colour or grey encoding")
    return geometry.stamp_of(message), geometry.rgb_of(message)


class ImageStream:
    """`latest` is the newest stamp and RGB image. `on_image` runs on the executor's thread."""

    def __init__(
        self, node: Node, topic: str, on_image: Callable[[float, Array], None] | None = None
    ) -> None:
        self._node, self.topic, self._on_image = node, topic, on_image
        self.latest: tuple[float, Array] | None = None
        self._search = node.create_timer(_LOOK_AGAIN_S, self._subscribe)

    def _subscribe(self) -> None:
        if qos := image_qos(self._node, self.topic):
            self._node.create_subscription(Image, self.topic, self._receive, qos)
            self._search.cancel()

    def _receive(self, message: Image) -> None:
        try:
            self.latest = stamped_rgb(message)
        except InputError as error:
            self._node.get_logger().error(f"{self.topic}: {error}", throttle_duration_sec=5)
            return
        if self._on_image:
            self._on_image(*self.latest)

"""Messages for people to look at in RViz."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Pose, PoseStamped
from nav_msgs.msg import Path
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from robot_core.hand import outline
from robot_core.poses import Array, transform
from robot_core.ros import geometry
from robot_core.scene import SHOWN_GRASPS, Grasp, TableScene


class Display:
    """A topic in the base frame, whose messages are made only while someone is looking."""

    def __init__(self, node: Node, message_type: Any, topic: str, frame: str) -> None:
        self._publisher, self._frame = node.create_publisher(message_type, topic, 1), frame

    def show[T](self, to_message: Callable[[T, Header], Any], subject: T) -> None:
        if self._publisher.get_subscription_count():
            self._publisher.publish(to_message(subject, Header(frame_id=self._frame)))


def to_cloud(scene: TableScene, header: Header) -> PointCloud2:
    rows = np.column_stack([transform(scene.base_from_table, scene.points), scene.labels])
    cloud = PointCloud2(header=header, height=1, width=len(rows), is_dense=True)
    cloud.fields = [
        PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
        for index, name in enumerate(("x", "y", "z", "object"))
    ]
    cloud.point_step, cloud.row_step = 16, 16 * len(rows)
    cloud.data = geometry.to_array(rows.astype("<f4").view(np.uint8), "B")
    return cloud


def to_hands(grasps: Sequence[Grasp], header: Header) -> Marker:
    """The best grasps, from red for a score of 0 to green for 1."""
    marker = Marker(header=header, type=Marker.LINE_LIST, color=ColorRGBA(a=1.0))
    marker.scale.x = 0.002
    for grasp in grasps[:SHOWN_GRASPS]:
        ends = outline(grasp.pose, grasp.width)
        marker.points += map(geometry.to_xyz, ends)
        marker.colors += [ColorRGBA(r=1 - grasp.score, g=grasp.score, a=1.0)] * len(ends)
    return marker


def to_path(points: Array, header: Header) -> Path:
    poses = (Pose(position=geometry.to_xyz(point)) for point in points)
    return Path(header=header, poses=[PoseStamped(header=header, pose=pose) for pose in poses])

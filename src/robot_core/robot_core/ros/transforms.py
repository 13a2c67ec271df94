"""Fixed transforms between frames, from /tf_static."""

import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from robot_core.errors import Code, RobotError
from robot_core.poses import Array, invert
from robot_core.ros.geometry import from_transform, to_link

TF_STATIC = "/tf_static"
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class TransformTree:
    def __init__(self, below: str | None = None) -> None:
        """Links from the frame `below` are ignored."""
        self._below = below
        self._parents: dict[str, tuple[str, Array]] = {}

    @property
    def links(self) -> list[TransformStamped]:
        return [to_link(parent, child, pose) for child, (parent, pose) in self._parents.items()]

    def lookup(self, target: str, source: str) -> Array:
        """target_from_source."""
        target_root, root_from_target = self.root_of(target)
        source_root, root_from_source = self.root_of(source)
        if target_root != source_root:
            why = f"{TF_STATIC} does not join {source} to {target}; is the camera calibrated?"
            raise RobotError(Code.NO_TRANSFORM, why)
        return np.asarray(invert(root_from_target) @ root_from_source)

    def add(self, message: TFMessage) -> None:
        for link in message.transforms:
            if (parent := link.header.frame_id) != self._below:
                self._parents[link.child_frame_id] = parent, from_transform(link.transform)

    def root_of(self, frame: str) -> tuple[str, Array]:
        """Its topmost ancestor, and root_from_frame."""
        pose, seen = np.eye(4), set()
        while frame in self._parents:
            if frame in seen:
                raise RobotError(Code.NO_TRANSFORM, f"{TF_STATIC} has a loop through {frame}")
            seen.add(frame)
            frame, step = self._parents[frame]
            pose = step @ pose
        return frame, pose


class StaticTransforms(TransformTree):
    def __init__(self, node: Node, below: str | None = None) -> None:
        super().__init__(below)
        node.create_subscription(TFMessage, TF_STATIC, self.add, LATCHED)
        # A bag's player may offer the topic as volatile, which the first would never hear.
        node.create_subscription(TFMessage, TF_STATIC, self.add, LATCHED.depth)

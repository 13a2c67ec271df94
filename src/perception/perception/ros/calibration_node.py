"""Publishes the depth camera's calibrated pose on /tf_static."""

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from robot_core.poses import invert
from robot_core.ros import geometry
from robot_core.ros.node import PickplayNode, run_node
from robot_core.ros.transforms import TF_STATIC, StaticTransforms

_NEWEST_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class CalibrationNode(PickplayNode):
    """A frame can have one parent, so the pose is given for the root of the driver's frames."""

    def __init__(self) -> None:
        super().__init__("hand_eye")
        cell = self.load_cell()
        self._calibration, self._base_frame = cell.hand_eye, cell.arm.base_frame
        self._transforms = StaticTransforms(self, below=self._base_frame)
        self._publisher = self.create_publisher(TFMessage, TF_STATIC, _NEWEST_LATCHED)
        self._sent = "", np.eye(4)
        self.create_timer(0.25, self._publish_if_changed)

    def _publish_if_changed(self) -> None:
        root, root_from_camera = self._transforms.root_of(self._calibration.camera_frame)
        pose = self._calibration.base_from_camera @ invert(root_from_camera)
        if root != self._sent[0] or not np.allclose(pose, self._sent[1]):
            link = geometry.to_link(self._base_frame, root, pose)
            self._publisher.publish(TFMessage(transforms=[link]))
            self._sent = root, pose


if __name__ == "__main__":
    run_node(CalibrationNode)

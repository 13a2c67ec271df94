"""The Azure Kinect driver's images and frames."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from robot_core.hand_eye import KINECT_FRAME
from robot_core.poses import invert, make_pose
from robot_core.ros import geometry, names
from robot_core.ros.node import PickplayNode
from robot_core.ros.transforms import LATCHED, TF_STATIC
from robot_sim.simulated_cell import KINECT, SimulatedCell

_BODY_FROM_DEPTH = make_pose(Rotation.from_euler("xz", [-96, -90], degrees=True).as_matrix())
_DEPTH_FROM_COLOR = make_pose(Rotation.from_euler("x", 6, degrees=True).as_matrix(), [0.032, 0, 0])


class CameraDriver:
    def __init__(self, node: PickplayNode, sim: SimulatedCell) -> None:
        self._sim, topics = sim, sim.cell.cameras.depth
        self._encoding = node.setting("depth_encoding", "16UC1")
        self._depth = node.create_publisher(Image, topics.depth_topic, 1)
        self._infos = [node.create_publisher(CameraInfo, topics.info_topic, 1)]
        self._color = None
        if topics.color_topic:
            self._color = node.create_publisher(Image, topics.color_topic, 1)
            beside = names.info_beside(topics.color_topic)
            if beside != topics.info_topic:
                self._infos.append(node.create_publisher(CameraInfo, beside, 1))
        self._frames = node.create_publisher(TFMessage, TF_STATIC, LATCHED)
        self._publish_frames(node.setting("calibrated", True))

    def publish(self) -> None:
        header = Header(stamp=geometry.to_time(self._sim.time), frame_id=KINECT_FRAME)
        info = geometry.to_camera_info(KINECT)
        info.header = header
        for publisher in self._infos:
            publisher.publish(info)
        # Like the real driver, it makes only the images that someone is waiting for.
        wants_color = self._color is not None and self._color.get_subscription_count() > 0
        if not (wants_color or self._depth.get_subscription_count()):
            return
        frame = self._sim.photograph(wants_color)
        if self._encoding == "32FC1":
            depth = geometry.to_image(np.where(frame.depth > 0, frame.depth, np.nan), "32FC1")
        else:
            depth = geometry.to_image(np.rint(frame.depth * 1000), "16UC1")
        depth.header = header
        self._depth.publish(depth)
        if self._color is not None and frame.color is not None:
            color = geometry.to_image(cv2.cvtColor(frame.color, cv2.COLOR_RGB2BGRA), "bgra8")
            color.header = header
            self._color.publish(color)

    def _publish_frames(self, calibrated: bool) -> None:
        base_from_body = self._sim.base_from_camera @ invert(_BODY_FROM_DEPTH @ _DEPTH_FROM_COLOR)
        links = [
            geometry.to_link("camera_base", "depth_camera_link", _BODY_FROM_DEPTH),
            geometry.to_link("depth_camera_link", KINECT_FRAME, _DEPTH_FROM_COLOR),
        ]
        if calibrated:
            base_frame = self._sim.cell.arm.base_frame
            links.append(geometry.to_link(base_frame, "camera_base", base_from_body))
        self._frames.publish(TFMessage(transforms=links))

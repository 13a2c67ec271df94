"""Serves observations of the cell."""

from collections import deque
from pathlib import Path

from rclpy.qos import qos_profile_sensor_data
from robot_interfaces.srv import Observe
from sensor_msgs.msg import JointState, PointCloud2

from perception.cell_observer import CellObserver
from perception.ros.camera_feed import CameraFeed
from perception.segmenter_choice import segmenter_named
from perception.segmenters import Segmenter
from robot_core.errors import Code, RobotError
from robot_core.poses import Array
from robot_core.ros import displays, geometry, messages, names
from robot_core.ros.node import PickplayNode, run_node

_MAX_SKEW_S = 0.25


class PerceptionNode(PickplayNode):
    def __init__(self) -> None:
        super().__init__("perception")
        cell = self.load_cell()
        self._arm = cell.arm
        self._observer = CellObserver(cell, self._segmenter())
        self._cloud = displays.Display(self, PointCloud2, names.CLOUD, cell.arm.base_frame)
        self._feed = CameraFeed(self, cell.cameras.depth, cell.arm.base_frame)
        self._states: deque[JointState] = deque(maxlen=100)
        self.create_subscription(
            JointState, names.JOINT_STATES, self._receive, qos_profile_sensor_data
        )
        self.serve(Observe, names.OBSERVE, self._observe)

    def _segmenter(self) -> Segmenter:
        weights = self.setting("segmenter_weights", "")
        return segmenter_named(
            self.setting("segmenter", "depth"), Path(weights) if weights else None
        )

    def _receive(self, state: JointState) -> None:
        self._states.append(state)

    def _observe(self, request: Observe.Request, response: Observe.Response) -> None:
        target = messages.from_target(request.target)
        frame, time = self._feed.next_frame()
        joints = self._joints_at(time)
        seen = self._observer.observe(frame, joints[:-2], float(joints[-2:].sum()), target)
        response.scene = messages.to_scene(seen.scene)
        response.scene.header.stamp = geometry.to_time(time)
        response.scene.header.frame_id = self._arm.base_frame
        response.obstacles = geometry.to_array(seen.obstacles)
        self._cloud.show(displays.to_cloud, seen.scene)

    def _joints_at(self, time: float) -> Array:
        def skew(state: JointState) -> float:
            return abs(geometry.seconds(state.header.stamp) - time)

        for state in sorted(self._states.copy(), key=skew):
            joints = messages.joint_values(state, self._arm.joints + self._arm.finger_joints)
            if joints is not None and skew(state) < _MAX_SKEW_S:
                return joints
        why = "no joint state is as new as the image, so the arm cannot be told from obstacles"
        raise RobotError(Code.JOINT_STATES_STALE, why)


if __name__ == "__main__":
    run_node(PerceptionNode)

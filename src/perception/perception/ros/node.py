"""Serves observations of the cell."""

from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np
from rclpy.qos import qos_profile_sensor_data
from robot_interfaces import msg
from robot_interfaces.srv import Observe, ObserveFrame
from sensor_msgs.msg import JointState, PointCloud2

from perception.cell_observer import CellObserver
from perception.observe import observe, warm_up
from perception.ros.camera_feed import CameraFeed, to_frame
from perception.segmenters import segmenter_named
from perception.segmenters.depth import DepthSegmenter
from robot_core.errors import Code, InputError, PerceptionError, RobotError
from robot_core.motion import JointSample
from robot_core.ros import displays, geometry, messages, names
from robot_core.ros.heartbeats import Heartbeats
from robot_core.ros.joint_feed import to_sample
from robot_core.ros.node import PickplayNode, run_node
from robot_core.scene import TableScene

MAX_SKEW_S = 0.25
_MOVING_RAD_S = 0.1


class PerceptionNode(PickplayNode):
    def __init__(self) -> None:
        super().__init__("perception")
        self._cell = cell = self.load_cell()
        weights = self.setting("segmenter_weights", "")
        self._segmenter = segmenter_named(
            self.setting("segmenter", "depth"), Path(weights) if weights else None
        )
        self._observer = CellObserver(cell, self._segmenter)
        warm_up(self._segmenter)
        self._cloud = displays.Display(self, PointCloud2, names.CLOUD, cell.arm.base_frame)
        if not self.setting("live", True):
            self.serve(ObserveFrame, names.OBSERVE_FRAME, self._observe_frame)
            return
        camera = cell.cameras.depth
        if isinstance(self._segmenter, DepthSegmenter):  # Colour would be most of the traffic.
            camera = camera.model_copy(update={"color_topic": None})
        self._feed = CameraFeed(self, camera, cell.arm.base_frame)
        self._arm_has_moved, self._last_depth = False, np.empty(0)
        self._states: deque[JointState] = deque(maxlen=100)
        self.create_subscription(
            JointState, names.JOINT_STATES, self._receive, qos_profile_sensor_data
        )
        Heartbeats(self, names.PERCEPTION)
        self.serve(Observe, names.OBSERVE, self._observe)

    def _receive(self, state: JointState) -> None:
        # After the clock has jumped back, an old posture would pass for the one in the image.
        newest = geometry.stamp_of(self._states[-1]) if self._states else 0.0
        if geometry.stamp_of(state) < newest - MAX_SKEW_S:
            self._states.clear()
        self._states.append(state)
        self._arm_has_moved |= any(abs(speed) > _MOVING_RAD_S for speed in state.velocity)

    def _observe(self, request: Observe.Request, response: Observe.Response) -> None:
        target = messages.from_target(request.target)
        frame, time = self._feed.next_frame()
        if self._arm_has_moved and np.array_equal(frame.depth, self._last_depth):
            raise PerceptionError(
                "the depth image is frozen: it is the same as before the arm moved"
            )
        self._arm_has_moved, self._last_depth, arm = False, frame.depth, self._arm_at(time)
        seen = self._observer.observe(frame, arm.positions, arm.opening, target)
        response.scene = self._shown(seen.scene, time, self._cell.arm.base_frame)
        response.obstacles = geometry.to_array(seen.obstacles)

    def _observe_frame(
        self, request: ObserveFrame.Request, response: ObserveFrame.Response
    ) -> None:
        pose = next(map(geometry.from_pose, request.base_from_camera), None)
        try:
            frame = to_frame(request.depth, request.info, next(iter(request.color), None), pose)
        except InputError as error:
            raise PerceptionError(str(error)) from None
        arm = to_sample(request.joints[0], self._cell.arm) if request.joints else None
        if pose is not None and arm:
            scene = self._observer.observe(frame, arm.positions, arm.opening).scene
        else:
            scene = observe(frame, self._segmenter, None if pose is None else self._cell)
        header = request.depth.header
        frame_id = header.frame_id if pose is None else self._cell.arm.base_frame
        response.scene = self._shown(scene, geometry.seconds(header.stamp), frame_id)

    def _shown(self, scene: TableScene, time: float, frame_id: str) -> msg.TableScene:
        self._cloud.show(displays.to_cloud, scene)
        message = messages.to_scene(replace(scene, time=time))
        message.header.frame_id = frame_id
        return message

    def _arm_at(self, time: float) -> JointSample:
        def skew(state: JointState) -> float:
            return abs(geometry.stamp_of(state) - time)

        for state in sorted(self._states.copy(), key=skew):
            if skew(state) < MAX_SKEW_S and (sample := to_sample(state, self._cell.arm)):
                return sample
        why = "no joint state is as new as the image, so the arm cannot be told from obstacles"
        raise RobotError(Code.JOINT_STATES_STALE, why)


if __name__ == "__main__":
    run_node(PerceptionNode)

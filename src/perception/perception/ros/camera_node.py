"""Publishes one of the cell's cameras, and opens it again whenever it fails."""

import time
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from perception.cameras.capture import CameraSource, Capture
from perception.cameras.depth import DEFAULT, depth_camera_named
from perception.cameras.kinect_recording import play_captures
from perception.cameras.usb import usb_captures
from robot_core.cell import Cell
from robot_core.errors import InputError, PickplayError, RobotError
from robot_core.hand_eye import KINECT_FRAME
from robot_core.ros import geometry, names
from robot_core.ros.node import PickplayNode, run_node

_RETRY_S, _COMPLAIN_S = 1.0, 10.0


class CameraNode(PickplayNode):
    def __init__(self) -> None:
        super().__init__("camera")
        cell, role = self.load_cell(), self.setting("role", "depth")
        self._images: dict[str, Any] = {}
        if role == "depth":
            topics, (self._source, self._frame) = cell.cameras.depth, self._depth_camera()
            self._images["16UC1"] = self.create_publisher(Image, topics.depth_topic, 1)
            color_topic, info_topic = topics.color_topic, topics.info_topic
        elif role in cell.cameras.views:
            self._source, self._frame = self._usb(cell, role), f"{role}_camera"
            color_topic = cell.cameras.views[role].topic
            info_topic = names.info_beside(color_topic)
        else:
            raise InputError(f"the cell file has no camera in the role {role!r}")
        if color_topic:
            self._images["rgb8"] = self.create_publisher(Image, color_topic, 1)
        self._infos = self.create_publisher(CameraInfo, info_topic, 1)

    def work(self) -> None:
        has_worked = False
        while not self.stopping.is_set():
            try:
                with closing(self._source()) as captures:
                    for capture in captures:
                        self._publish(capture)
                        has_worked = True
                        if self.stopping.is_set():
                            return
            except PickplayError as error:
                if not (has_worked or isinstance(error, RobotError)):
                    raise  # A wrong file or a missing library does not mend itself.
                self.get_logger().error(f"{error} Trying again.", throttle_duration_sec=_COMPLAIN_S)
            self.stopping.wait(_RETRY_S)

    def _depth_camera(self) -> tuple[CameraSource, str]:
        if recording := self.setting("recording", ""):
            return partial(play_captures, Path(recording)), KINECT_FRAME
        driver = depth_camera_named(self.setting("driver", DEFAULT))
        return partial(driver.captures, self.setting("device_id", 0)), driver.FRAME

    def _usb(self, cell: Cell, role: str) -> CameraSource:
        camera, lens = cell.cameras.views[role], None
        if not camera.device:
            raise InputError(f"the cell file has no cameras.{role}.device")
        if role != "wrist" and cell.cameras.calibration:
            lens = getattr(cell.stereo, role).resized(*camera.size, role).camera
        return partial(usb_captures, camera, lens, self.get_logger().warning)

    def _publish(self, capture: Capture) -> None:
        taken_at = self.now() - (time.monotonic() - capture.time)
        header = Header(stamp=geometry.to_time(taken_at), frame_id=self._frame)
        if capture.lens:
            info = geometry.to_camera_info(capture.lens)
            info.header = header
            self._infos.publish(info)
        for encoding, publisher in self._images.items():
            decode = capture.color if encoding == "rgb8" else capture.depth
            if publisher.get_subscription_count() and (pixels := decode()) is not None:
                image = geometry.to_image(pixels, encoding)
                image.header = header
                publisher.publish(image)


if __name__ == "__main__":
    run_node(CameraNode)

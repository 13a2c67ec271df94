"""Takes a picture of a board whenever the arm rests in a new pose. It never moves the arm."""

import time
from collections.abc import Callable, Iterator

import cv2
import numpy as np

from perception.calibration.boards import Chessboard
from perception.calibration.hand_eye_fit import Sighting
from perception.ros.camera_feed import CameraFeed
from robot_core.camera import Camera
from robot_core.cell import Cell
from robot_core.errors import Code, InputError, RobotError
from robot_core.poses import Array
from robot_core.robot_model import Kinematics
from robot_core.ros import names
from robot_core.ros.joint_feed import JointFeed
from robot_core.ros.node import PickplayNode

_STILL_RAD, _STILL_S, _NEW_POSE_RAD = 0.001, 0.4, 0.1
_PATIENCE_S = 10.0


class BoardWatcher:
    lens: Camera  # Once there has been a sighting.

    def __init__(self, node: PickplayNode, cell: Cell, board: Chessboard) -> None:
        if not cell.cameras.depth.color_topic:
            raise InputError("the board is found in colour, so cameras.depth needs a color_topic")
        self._node, self._board, self._kinematics = node, board, Kinematics(cell)
        self.feed = CameraFeed(node, cell.cameras.depth, None)
        self._joints = JointFeed(node, cell.arm)

    def sightings(self, interrupt: Callable[[], None]) -> Iterator[Sighting | None]:
        """None for a pose in which the board is not found."""
        tried: list[Array] = []
        while True:
            interrupt()
            before = self._positions()
            self._node.sleep(_STILL_S)
            is_new = all(abs(before - earlier).max() > _NEW_POSE_RAD for earlier in tried)
            if not (is_new and self._still_at(before)):
                continue
            frame, _ = self.feed.next_frame()
            if frame.color is not None and self._still_at(before):
                tried.append(before)
                self.lens = frame.camera
                grey = cv2.cvtColor(np.ascontiguousarray(frame.color), cv2.COLOR_RGB2GRAY)
                corners = self._board.find(grey)
                yield Sighting(self._kinematics.tcp_pose(before), corners) if corners else None

    def _still_at(self, positions: Array) -> bool:
        return bool(abs(self._positions() - positions).max() < _STILL_RAD)

    def _positions(self) -> Array:
        deadline = time.monotonic() + _PATIENCE_S
        while (sample := self._joints.latest) is None:
            if time.monotonic() > deadline:
                why = f"nothing comes on {names.JOINT_STATES}; is the arm's driver running?"
                raise RobotError(Code.JOINT_STATES_STALE, why)
            time.sleep(0.05)
        return sample.positions

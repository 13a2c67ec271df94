"""Perception in a known cell: without the robot's body, and with obstacles throughout its reach."""

from dataclasses import replace
from functools import partial

import numpy as np

from perception.cloud import thin, unproject
from perception.levelling import level
from perception.observe import observe
from perception.robot_body import RobotBody
from perception.segmenters import Segmenter
from perception.targets import no_such_id, single_out
from robot_core.carried import is_carried
from robot_core.cell import Cell
from robot_core.frames import Frame
from robot_core.hand import FULLY_OPEN_M
from robot_core.motion import Observation
from robot_core.poses import Array, invert, transform
from robot_core.robot_model import RobotModel, configuration
from robot_core.scene import TableScene, Target

OBSTACLE_VOXEL_M = 0.008
_TABLE_BAND_M = 0.012
_UP = np.array([0, 0, 1], np.float32)


class CellObserver:
    def __init__(self, cell: Cell, segmenter: Segmenter | None = None) -> None:
        self._cell, self._segmenter = cell, segmenter
        self._robot = RobotModel(cell).new_scene()
        self._body = RobotBody(self._robot)
        self._last: TableScene | None = None

    def observe(
        self, frame: Frame, positions: Array, opening_m: float, target: Target | None = None
    ) -> Observation:
        """A target's `object_id` refers to the scene that this last returned."""
        assert frame.base_from_camera is not None
        joints = configuration(positions, opening_m)
        on_robot = partial(self._body.covers, joints)
        scene = observe(frame, self._segmenter, self._cell, on_robot, cloud := unproject(frame))
        up = (invert(scene.base_from_table) @ frame.base_from_camera)[2].astype(np.float32)
        points = transform(
            frame.base_from_camera, cloud[abs(cloud @ up[:3] + up[3]) > _TABLE_BAND_M]
        )
        within_reach = np.einsum("ij,ij->i", points, points) < self._cell.arm.reach_m**2
        points = thin(points[within_reach], OBSTACLE_VOXEL_M)
        points = points[~on_robot(points)]
        standing, table_z = points, scene.base_from_table[2, 3]
        if opening_m < FULLY_OPEN_M:  # What the hand carries has no unseen top.
            hand = self._robot.forwardKinematics(joints, self._cell.arm.tcp_frame)[:3, 3]
            standing = points[~is_carried(points, hand, table_z)]
        points = np.vstack([points, _unseen_tops(standing, frame, table_z)])
        if self._cell.table_is_level:
            correction = level(frame.base_from_camera, scene.base_from_table, self._cell.table.top)
            scene = replace(scene, base_from_table=correction @ scene.base_from_table)
            frame = replace(frame, base_from_camera=correction @ frame.base_from_camera)
            points = transform(correction, points)
        if target is not None:
            scene = single_out(scene, frame, self._by_place(target))
        self._last = scene
        return Observation(scene, points)

    def _by_place(self, target: Target) -> Target:
        """Ids can change from frame to frame, so an object is found again by where it was."""
        if target.object_id is None or self._last is None:
            return target
        if target.object_id not in self._last.object_ids:
            raise no_such_id(self._last, target.object_id)
        return Target(point=self._last.anchor_of(target.object_id))


def _unseen_tops(points: Array, frame: Frame, table_z: float) -> Array:
    """Carry on upwards whatever rises out of the image, since its height is unknown."""
    assert frame.base_from_camera is not None
    camera, standing = frame.camera, points[points[:, 2] > table_z + 0.15]
    above = transform(invert(frame.base_from_camera), standing + 0.02 * _UP)
    pixels = camera.project(above)
    cut_off = ((pixels < 0) | (pixels >= [camera.width, camera.height])).any(axis=1)
    rises = np.arange(0.02, 0.8, 0.02, dtype=np.float32)[:, None, None] * _UP
    return np.asarray(thin(standing[cut_off], 0.015) + rises).reshape(-1, 3)

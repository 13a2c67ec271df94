"""The arm among the fixed cell and what the camera saw, for collision queries."""

import itertools
from functools import lru_cache

import numpy as np
from roboplan import core

from robot_core.cell import Cell
from robot_core.motion import Surroundings
from robot_core.poses import Array, invert, make_pose, rotation_with_z, transform
from robot_core.robot_model import RobotModel, configuration

FINE_VOXEL_M, COARSE_VOXEL_M = 0.006, 0.02
_TABLE_SLACK_M = 0.002  # Grasps are planned to a millimetre above the measured plane.
_WORLD = "world"  # The same place as the base, but not a part of the arm.
_GREY = np.array([0.5, 0.5, 0.5, 1.0])
_CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))


class CollisionWorld:
    """Never changes once built: roboplan misses collisions after a shape has been removed."""

    def __init__(self, robot: RobotModel, around: Surroundings, margin_m: float = 0.0) -> None:
        """With a margin, the scenery is grown by at least that much and nothing is touchable."""
        self.scene, cell, arm = robot.new_scene(), robot.cell, robot.cell.arm
        self._opening, self._margin_m = around.opening, margin_m
        boxes = [(box.pose, box.size) for box in (*cell.box_panels, *cell.keep_out)]
        scenery = {f"fixed{n}": box for n, box in enumerate(boxes)}
        scenery["table"] = _table_pose(cell, around.base_from_table), cell.table.size
        for name, (pose, size) in scenery.items():
            self._add_box(name, _WORLD, pose, np.add(size, 2 * margin_m))
        clouds = {"obstacles": around.obstacles, "touchable": around.touchable}
        present = [*scenery, *(name for name, points in clouds.items() if len(points))]
        for name in clouds.keys() & present:
            self._add_points(name, clouds[name])

        home = self.full(np.array(arm.home))
        if around.held is not None:
            # roboplan places a shape relative to its frame's joint, so that joint is the parent.
            joint = arm.joints[-1]
            pose = (
                self.scene.forwardKinematics(home, arm.tcp_frame, joint) @ around.held.tcp_from_box
            )
            self._add_box("held", joint, pose, around.held.size)
        pedestal, wrist = [arm.base_frame, f"{arm.prefix}_link1"], f"{arm.prefix}_link7"
        allowed = [*itertools.combinations(present, 2), *itertools.product(present, pedestal)]
        touchable = [] if margin_m else [name for name in present if name == "touchable"]
        allowed += itertools.product(touchable, arm.hand_links)
        if around.held is not None:
            # A held object starts on the table, and among the points that it was seen as.
            friends = [*arm.hand_links, wrist, *touchable, *([] if margin_m else ["table"])]
            allowed += [("held", friend) for friend in friends]
        self.scene.setCollisions(allowed, False)
        self.scene.setJointPositions(home)

    def full(self, positions: Array) -> Array:
        return configuration(positions, self._opening)

    def collides(self, positions: Array) -> bool:
        return bool(self.scene.hasCollisions(self.full(positions)))

    def _add_box(self, name: str, parent: str, pose: Array, size: Array) -> None:
        self.scene.addBoxGeometry(name, parent, core.Box(*size), np.asfortranarray(pose), _GREY)

    def _add_points(self, name: str, points: Array) -> None:
        voxel_m = COARSE_VOXEL_M if self._margin_m else FINE_VOXEL_M
        if self._margin_m:
            points = _voxel_centres(points, voxel_m / 2)
            points = (points[:, None] + self._margin_m * _CORNERS).reshape(-1, 3)
        centres = _voxel_centres(points, voxel_m)
        tree = _octree(centres.tobytes(), voxel_m)
        self.scene.addOcTreeGeometry(name, _WORLD, tree, np.eye(4, order="F"), _GREY)


@lru_cache(maxsize=8)
def _octree(centres: bytes, voxel_m: float) -> core.OcTree:
    points = np.frombuffer(centres).reshape(-1, 3)
    boxes = np.hstack([points, np.tile([voxel_m, 1.0, 0.5], (len(points), 1))])
    return core.OcTree(list(boxes), voxel_m)


def _table_pose(cell: Cell, base_from_table: Array) -> Array:
    """The cell's table, moved onto the plane that the camera measured."""
    centre = transform(invert(base_from_table), np.array([cell.table.center]))
    centre[0, 2] = -cell.table.size[2] / 2 - _TABLE_SLACK_M
    turn = rotation_with_z(base_from_table[:3, 2], cell.table.pose[:3, 1])
    return make_pose(turn, transform(base_from_table, centre)[0])


def _voxel_centres(points: Array, voxel_m: float) -> Array:
    cells = np.floor(points / voxel_m).astype(np.int64)
    first = np.unique(cells @ [1 << 40, 1 << 20, 1], return_index=True)[1]
    return np.asarray((cells[first] + 0.5) * voxel_m)

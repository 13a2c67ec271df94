"""The arm among the fixed cell and what the camera saw, for collision queries."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from roboplan import core

from robot_core.cell import Cell
from robot_core.motion import Held, Surroundings
from robot_core.poses import Array, invert, make_pose, rotation_with_z, transform
from robot_core.robot_model import configuration, robot_scene

FINE_VOXEL_M, COARSE_VOXEL_M = 0.006, 0.02
_TABLE_SLACK_M = 0.002  # Grasps are planned to a millimetre above the measured plane.
_WORLD = "world"  # The same place as the base, but not a part of the arm.
_GREY = np.array([0.5, 0.5, 0.5, 1.0])
_CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))


class CollisionWorld:
    def __init__(self, cell: Cell, margin_m: float = 0.0) -> None:
        """With a margin, everything is grown by at least that much and nothing is touchable."""
        self.scene = robot_scene(cell)
        self._cell, self._margin_m = cell, margin_m
        self._opening = 0.0
        self._shown: dict[str, object] = {}
        self._present: set[str] = set()
        self._added: set[str] = set()
        arm = cell.arm
        self._hand = [*arm.hand_links, f"{arm.prefix}_link7"]
        self._pedestal = [arm.base_frame, f"{arm.prefix}_link1"]
        for n, box in enumerate([*cell.box.shell(), *cell.keep_out]):
            self._add_box(f"fixed{n}", _WORLD, box.pose, np.array(box.size))
        self._allow()

    def show(self, surroundings: Surroundings) -> None:
        """Replace the last surroundings. Parts that are the same objects are not rebuilt."""
        self._opening = surroundings.opening
        parts: dict[str, tuple[Any, Callable[[str, Any], None]]] = {
            "table": (surroundings.base_from_table, self._add_table),
            "obstacles": (surroundings.obstacles, self._add_points),
            "touchable": (surroundings.touchable, self._add_points),
            "held": (surroundings.held, self._add_held),
        }
        changed = [name for name in parts if self._shown.get(name) is not parts[name][0]]
        # Removing comes first, as roboplan loses track of pairs that are added before a removal.
        for name in self._present.intersection(changed):
            self.scene.removeGeometry(name)
            self._present.remove(name)
        for name in changed:
            part, add = parts[name]
            self._shown[name] = part
            if part is not None:
                add(name, part)
        if self._added:
            self._allow()
        self.scene.setJointPositions(self.full(np.array(self._cell.arm.home)))

    def full(self, positions: Array) -> Array:
        return configuration(positions, self._opening)

    def collides(self, positions: Array) -> bool:
        return bool(self.scene.hasCollisions(self.full(positions)))

    def _allow(self) -> None:
        """Switch off the pairs that must not count, for the parts added since the last call."""
        scenery = self._present - {"held"}
        pairs = [*itertools.combinations(scenery, 2), *itertools.product(scenery, self._pedestal)]
        pairs += [("held", link) for link in self._hand]
        if not self._margin_m:
            pairs += [("touchable", link) for link in self._cell.arm.hand_links]
            # A held object starts on the table, and among the points that it was seen as.
            pairs += [("held", "table"), ("held", "touchable")]
        absent = {"held", "table", "touchable"} - self._present
        pairs = [pair for pair in pairs if self._added & set(pair) and absent.isdisjoint(pair)]
        self.scene.setCollisions(pairs, False)
        self._added.clear()

    def _register(self, name: str) -> None:
        self._present.add(name)
        self._added.add(name)

    def _add_box(self, name: str, parent: str, pose: Array, size: Array) -> None:
        grown = size + (0 if name == "held" else 2 * self._margin_m)
        self.scene.addBoxGeometry(name, parent, core.Box(*grown), np.asfortranarray(pose), _GREY)
        self._register(name)

    def _add_held(self, name: str, held: Held) -> None:
        # roboplan places a shape relative to its frame's joint, so that joint is the parent.
        arm = self._cell.arm
        home, joint = self.full(np.array(arm.home)), arm.joints[-1]
        joint_from_tcp = self.scene.forwardKinematics(home, arm.tcp_frame, joint)
        self._add_box(name, joint, joint_from_tcp @ held.tcp_from_box, held.size)

    def _add_table(self, name: str, base_from_table: Array) -> None:
        """The cell's table, moved onto the plane that the camera measured."""
        table = self._cell.table
        centre = transform(invert(base_from_table), np.array([table.center]))
        centre[0, 2] = -table.size[2] / 2 - _TABLE_SLACK_M
        turn = rotation_with_z(base_from_table[:3, 2], table.pose[:3, 1])
        pose = make_pose(turn, transform(base_from_table, centre)[0])
        self._add_box(name, _WORLD, pose, np.array(table.size))

    def _add_points(self, name: str, points: Array) -> None:
        if not len(points):
            return
        voxel_m = COARSE_VOXEL_M if self._margin_m else FINE_VOXEL_M
        if self._margin_m:
            points = _voxel_centres(points, voxel_m / 2)
            points = (points[:, None] + self._margin_m * _CORNERS).reshape(-1, 3)
        centres = _voxel_centres(points, voxel_m)
        boxes = np.hstack([centres, np.tile([voxel_m, 1.0, 0.5], (len(centres), 1))])
        tree, origin = core.OcTree(list(boxes), voxel_m), np.eye(4, order="F")
        self.scene.addOcTreeGeometry(name, _WORLD, tree, origin, _GREY)
        self._register(name)


def _voxel_centres(points: Array, voxel_m: float) -> Array:
    cells = np.floor(points / voxel_m).astype(np.int64)
    first = np.unique(cells @ [1 << 40, 1 << 20, 1], return_index=True)[1]
    return np.asarray((cells[first] + 0.5) * voxel_m)

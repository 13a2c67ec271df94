"""The fixed cell and what the camera saw, as shapes that any collision checker can take."""

import itertools
from dataclasses import dataclass

import numpy as np

from robot_core.cell import Cell
from robot_core.motion import Surroundings
from robot_core.poses import Array, invert, make_pose, rotation_with_z, transform
from robot_core.voxels import occupied_cells

FINE_VOXEL_M, COARSE_VOXEL_M = 0.006, 0.02
HELD, TOUCHABLE = "held", "touchable"
_TABLE_SLACK_M = 0.002  # Grasps are planned to a millimetre above the measured plane.
_CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))


@dataclass(frozen=True)
class Scenery:
    boxes: dict[str, tuple[Array, Array]]  # Pose in the base frame, and size.
    voxels: dict[str, Array]  # Centres.
    voxel_m: float
    allowed: list[tuple[str, str]]  # Pairs of shapes, links or the held object that may touch.

    @classmethod
    def of(cls, cell: Cell, around: Surroundings, margin_m: float) -> "Scenery":
        """With a margin, everything is grown by at least that much and nothing is touchable."""
        fixed = [(box.pose, box.size) for box in (*cell.box_panels, *cell.keep_out)]
        named = {f"fixed{n}": box for n, box in enumerate(fixed)}
        named["table"] = _table_pose(cell, around.base_from_table), cell.table.size
        boxes = {name: (pose, np.add(size, 2 * margin_m)) for name, (pose, size) in named.items()}

        voxel_m = COARSE_VOXEL_M if margin_m else FINE_VOXEL_M
        clouds = {"obstacles": around.obstacles, TOUCHABLE: around.touchable}
        if margin_m:
            points = _voxel_centres(np.vstack(list(clouds.values())), voxel_m / 2)
            clouds = {"obstacles": (points[:, None] + margin_m * _CORNERS).reshape(-1, 3)}
        voxels = {name: _voxel_centres(p, voxel_m) for name, p in clouds.items() if len(p)}

        arm, touchable = cell.arm, [name for name in voxels if name == TOUCHABLE]
        allowed = [
            *itertools.product([*boxes, *voxels], arm.pedestal_links),
            *itertools.product(touchable, arm.hand_links),
        ]
        if around.held is not None:
            # A held object starts on the table, and among the points that it was seen as.
            friends = [
                *arm.hand_links,
                arm.wrist_link,
                *touchable,
                *([] if margin_m else ["table"]),
            ]
            allowed += [(HELD, friend) for friend in friends]
        return cls(boxes, voxels, voxel_m, allowed)


def _table_pose(cell: Cell, base_from_table: Array) -> Array:
    """The cell's table, moved onto the plane that the camera measured."""
    centre = transform(invert(base_from_table), np.array([cell.table.center]))
    centre[0, 2] = -cell.table.size[2] / 2 - _TABLE_SLACK_M
    turn = rotation_with_z(base_from_table[:3, 2], cell.table.pose[:3, 1])
    return make_pose(turn, transform(base_from_table, centre)[0])


def _voxel_centres(points: Array, voxel_m: float) -> Array:
    return np.asarray(occupied_cells(points, voxel_m)[0] * voxel_m)

"""Which points of a cloud are the robot's own body."""

import numpy as np
from roboplan import core

from robot_core.poses import Array
from robot_core.voxels import occupied_cells

PADDING_M = 0.03  # For noise, calibration error and the arm's simplified shapes.
_CELL_M = 0.018


class RobotBody:
    def __init__(self, robot: core.Scene) -> None:
        self._points, self._whole_cells = (
            core.RobotBodyFilter(robot, core.RobotBodyFilterOptions(padding_m, num_threads=1))
            for padding_m in (PADDING_M, PADDING_M - _CELL_M * np.sqrt(3) / 2)
        )

    def covers(self, joints: Array, points: Array) -> Array:
        """A cell whose middle is near enough settles all of its points with one slow query."""
        cells, cell_of_point = occupied_cells(points, _CELL_M)
        covered = np.asarray(self._whole_cells.computeMask(joints, cells * _CELL_M))[cell_of_point]
        covered[~covered] = self._points.computeMask(joints, points[~covered].astype(float))
        return np.asarray(covered)

"""Objects by depth alone."""

import numpy as np

from perception.cloud import as_open3d
from robot_core.frames import Frame
from robot_core.poses import Array
from robot_core.voxels import occupied_cells


class DepthSegmenter:
    """Groups points that lie close together. Objects that touch form one group."""

    # Taller cells join a mug's outside to the inside seen over its rim.
    CELL_M = (0.01, 0.01, 0.02)

    def segment(self, frame: Frame, points: Array, camera_from_table: Array) -> Array:
        cells, cell_of_point = occupied_cells(points, self.CELL_M)
        groups = np.asarray(as_open3d(cells).cluster_dbscan(eps=1.8, min_points=1))
        return np.asarray(groups[cell_of_point] + 1)


def make(weights: None) -> DepthSegmenter:
    return DepthSegmenter()

"""Which parts of the hand would be in space that the camera could not see.

Most failed grasps put a finger on the hidden side of something.
"""

import itertools

import numpy as np
from numba import njit

from robot_core.poses import Array, rotation_with_z

_CELL_M, _CELLS = 0.005, 112
_LEVEL_M, _EMPTY = 0.003, 127  # One byte a cell, as training keeps an image for each cloud.
_AROUND_FINGERS = itertools.product(
    (-0.008, 0.008),
    (-0.062, -0.047, -0.034, -0.018, 0, 0.018, 0.034, 0.047, 0.062),
    (-0.03, -0.012, 0.005, 0.02),
)
_AROUND_PALM = itertools.product((-0.02, 0.02), np.linspace(-0.09, 0.09, 7), (-0.07, -0.042))
PROBES = np.array([*_AROUND_FINGERS, *_AROUND_PALM], np.float32)  # In the hand's frame.
SHADOW_FEATURES = 2 * len(PROBES)


@njit(cache=True, fastmath=True, error_model="numpy")
def _draw(points: Array, distance: float) -> Array:
    """A small depth image of points (N, 3) along whose z the camera looks from `distance`."""
    image = np.full((_CELLS, _CELLS), _EMPTY, np.int8)
    for x, y, z in points:
        scale = distance / max(distance + z, 0.05) / _CELL_M
        # Each point covers two cells each way, which closes the gaps between points.
        row, column = int(y * scale + _CELLS / 2 - 0.5), int(x * scale + _CELLS / 2 - 0.5)
        level = min(max(round(z / _LEVEL_M), -_EMPTY), _EMPTY)
        if 0 < row < _CELLS - 2 and 0 < column < _CELLS - 2:
            for i in range(row, row + 2):
                for j in range(column, column + 2):
                    image[i, j] = min(image[i, j], level)
    return image


class Shadows:
    def __init__(self, points: Array, viewpoint: Array) -> None:
        self._distance = float(np.linalg.norm(viewpoint))
        self._sight = rotation_with_z(-viewpoint, np.array([0, 1e-3, 1.0])).astype(np.float32)
        self._image = _draw(points @ self._sight, self._distance)

    def look(self, poses: Array, out: Array) -> None:
        """For float32 poses (N, 4, 4): whether each probe is hidden, and by how near a surface."""
        _look(self._sight.T @ poses[:, :3], self._image, self._distance, out)


@njit(cache=True, fastmath=True, error_model="numpy")
def _look(poses: Array, image: Array, distance: float, out: Array) -> None:
    for g in range(len(poses)):
        m = poses[g]
        for p in range(len(PROBES)):
            a, b, c = PROBES[p, 0], PROBES[p, 1], PROBES[p, 2]
            x = m[0, 0] * a + m[0, 1] * b + m[0, 2] * c + m[0, 3]
            y = m[1, 0] * a + m[1, 1] * b + m[1, 2] * c + m[1, 3]
            z = m[2, 0] * a + m[2, 1] * b + m[2, 2] * c + m[2, 3]
            scale = distance / max(distance + z, 0.05) / _CELL_M
            row = min(max(int(y * scale + _CELLS / 2), 0), _CELLS - 1)
            column = min(max(int(x * scale + _CELLS / 2), 0), _CELLS - 1)
            level = image[row, column]
            behind = max(z - level * _LEVEL_M, 0.0) if level < _EMPTY else 0.0
            hidden = min(behind * 100, 1.0)
            out[g, 2 * p], out[g, 2 * p + 1] = hidden, hidden * max(1.5 - 15 * behind, 0.0)

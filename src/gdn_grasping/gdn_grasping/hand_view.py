"""A cloud as the hand sees it from a grasp: the input to both networks.

Three small depth images, one from the palm and one from each finger, show to the millimetre what
the hand would touch. Coarser occupancy grids show the rest of the object and its neighbours.
"""

import numpy as np
from numba import njit

from gdn_grasping.object_cloud import ObjectCloud
from gdn_grasping.shadows import SHADOW_FEATURES
from robot_core.hand_fit import to_hand_frame
from robot_core.poses import Array

_PALM = 0  # 8 x 24 cells of 7.5 x 5 mm
_LEFT = _PALM + 8 * 24  # 8 x 10 cells of 7.5 mm
_RIGHT = _LEFT + 8 * 10
_FINE = _RIGHT + 8 * 10  # 6 x 10 x 6 cells of 2 cm
_OWN = _FINE + 6 * 10 * 6  # 6 x 6 x 5 cells of 5 cm
_OTHER = _OWN + 6 * 6 * 5
_SETTING = _OTHER + 6 * 6 * 5  # Directions of gravity, the camera and the object's centre.
_SHADOWS = _SETTING + 12
FEATURES = _SHADOWS + SHADOW_FEATURES
_COARSE_POINTS = 256  # Of the object, and of its neighbours: enough for cells of 5 cm.
_F = np.float32  # Keeps the loops in single precision, which doubles their vector width.


def hand_view(poses: Array, cloud: ObjectCloud) -> Array:
    """Features (N, FEATURES) for poses (N, 4, 4) in the cloud's frame.

    A pose may be mirrored, which gives the features of the mirrored scene.
    """
    features = np.zeros((len(poses), FEATURES), np.float32)
    poses = poses.astype(np.float32)
    _render(features, poses, cloud.axes, cloud.own, cloud.viewpoint, cloud.table_z)
    cloud.shadows.look(poses, features[:, _SHADOWS:])
    return features


@njit(cache=True, fastmath=True, error_model="numpy")
def _render(
    features: Array, poses: Array, axes: Array, own: int, viewpoint: Array, table_z: float
) -> None:
    count = axes.shape[1]
    local = np.empty_like(axes)
    cells, chosen = np.empty(count, np.int32), np.empty(count, np.uint32)
    for g in range(len(poses)):
        row = features[g]
        to_hand_frame(poses[g], axes, local)
        _coarse_grid(row[_OWN:_OTHER], local, 0, own)
        _coarse_grid(row[_OTHER:_SETTING], local, own, count)
        _fine_grid(row[_FINE:_OWN], local, cells, chosen)
        _depth_images(row, local, cells, chosen)
        _setting(row[_SETTING:], poses[g], viewpoint, table_z)


@njit(cache=True, fastmath=True, inline="always")
def _inside(cells: Array, chosen: Array) -> int:
    """List the points that have a cell, without a branch for the processor to mispredict."""
    found = np.uint32(0)
    for p in range(len(cells)):
        chosen[found] = p
        found += np.uint32(cells[p] >= 0)
    return int(found)


@njit(cache=True, fastmath=True, error_model="numpy", inline="always")
def _coarse_grid(grid: Array, local: Array, start: int, end: int) -> None:
    used = min(end - start, _COARSE_POINTS)
    for p in range(start, start + used):
        i, j, k = local[0, p] * 20 + 3, local[1, p] * 20 + 3, local[2, p] * 20 + 3
        if (min(i, j, k) >= 0) & (max(i, j) < 6) & (k < 5):
            grid[np.uint32((int(i) * 6 + int(j)) * 5 + int(k))] += 1
    half_full = _F(16 * (used + 1) / (end - start + 1))
    for cell in range(len(grid)):
        grid[cell] /= grid[cell] + half_full


@njit(cache=True, fastmath=True, error_model="numpy", inline="always")
def _fine_grid(grid: Array, local: Array, cells: Array, chosen: Array) -> None:
    xs, ys, zs = local[0], local[1], local[2]
    for p in range(len(cells)):
        i, j, k = xs[p] * _F(50) + _F(3), ys[p] * _F(50) + _F(5), zs[p] * _F(50) + _F(3.5)
        inside = (i >= 0) & (j >= 0) & (k >= 0) & (i < _F(6)) & (j < _F(10)) & (k < _F(6))
        cells[p] = (np.int32(i) * 10 + np.int32(j)) * 6 + np.int32(k) if inside else -1
    for n in range(_inside(cells, chosen)):
        grid[np.uint32(cells[chosen[n]])] += _F(1)
    for cell in range(len(grid)):
        grid[cell] /= grid[cell] + _F(4)


@njit(cache=True, fastmath=True, error_model="numpy", inline="always")
def _depth_images(row: Array, local: Array, cells: Array, chosen: Array) -> None:
    xs, ys, zs = local[0], local[1], local[2]
    for p in range(len(cells)):
        i, j = xs[p] * _F(1 / 0.0075) + _F(4), ys[p] * _F(200) + _F(12)
        inside = (
            (i >= 0) & (j >= 0) & (i < _F(8)) & (j < _F(24)) & (abs(zs[p] + _F(0.02)) < _F(0.06))
        )
        cells[p] = np.int32(i) * 24 + np.int32(j) if inside else -1
    for n in range(_inside(cells, chosen)):
        p = chosen[n]
        cell, y, z = np.uint32(cells[p]), ys[p], zs[p]
        row[_PALM + cell] = max(row[_PALM + cell], (_F(0.04) - z) * _F(20))
        if (abs(y) < _F(0.044)) & (abs(z + _F(0.0075)) < _F(0.0374)):
            cell = np.uint32(cell // 24 * 10 + np.uint32(z * _F(1 / 0.0075) + _F(6)))
            row[_LEFT + cell] = max(row[_LEFT + cell], _F(1.2) + y * _F(20))
            row[_RIGHT + cell] = max(row[_RIGHT + cell], _F(1.2) - y * _F(20))


@njit(cache=True, fastmath=True, error_model="numpy", inline="always")
def _setting(row: Array, pose: Array, viewpoint: Array, table_z: float) -> None:
    distance = np.sqrt(viewpoint[0] ** 2 + viewpoint[1] ** 2 + viewpoint[2] ** 2)
    for axis in range(3):
        row[axis] = 2 * pose[2, axis]
        for k in range(3):
            row[3 + axis] += 2 * pose[k, axis] * viewpoint[k] / distance
            row[6 + axis] -= 30 * pose[k, axis] * pose[k, 3]
    height = table_z - pose[2, 3]
    row[9], row[10], row[11] = 15 * height, 3 * np.tanh(50 * (height - 0.015)), distance

"""Depth images to point clouds, without flying pixels."""

import numpy as np
import open3d as o3d
from numba import njit

from robot_core.errors import PerceptionError
from robot_core.frames import Frame
from robot_core.poses import Array

SAMPLE_SPACING_M = 0.0026
MIN_RANGE_M, MAX_RANGE_M = 0.1, 3.0
# A smeared edge gives each pixel two like neighbours, along the edge; a surface gives more.
_MIN_LIKE_NEIGHBOURS = 3
# Stereo cameras drape a ramp from an edge to the background. No real surface is seen so edge-on.
_MAX_SLOPE, _SLOPE_SPAN_PX = 4.5, 3


def unproject(frame: Frame) -> Array:
    """Smoothed points (N, 3) in the optical frame, a few millimetres apart at any resolution."""
    sample = frame.depth[::4, ::4]
    readings = sample[sample > 0]
    if not len(readings):
        raise PerceptionError("the depth image is empty: it holds no valid reading")
    in_range = readings[(readings > MIN_RANGE_M) & (readings < MAX_RANGE_M)]
    if len(in_range) < 0.05 * len(readings):
        raise PerceptionError(
            f"the median depth is {np.median(readings):.3g} m, outside {MIN_RANGE_M} to "
            f"{MAX_RANGE_M} m; is the depth unit right?"
        )
    typical_m = float(np.median(in_range[::7]))
    stride = max(1, round(SAMPLE_SPACING_M * frame.camera.fx / typical_m))
    depth = np.ascontiguousarray(frame.depth, np.float32)
    return _supported_points(depth, frame.camera.rays(stride), stride, frame.camera.fx)


@njit(cache=True, fastmath=True, inline="always")
def _on_ramp(one_side: float, centre: float, other_side: float, step: float) -> bool:
    return (
        0 < min(one_side, other_side) < centre - step and max(one_side, other_side) > centre + step
    )


@njit(cache=True, fastmath=True)
def _supported_points(depth: Array, rays: Array, stride: int, focal: float) -> Array:
    points = np.empty((rays.shape[0] * rays.shape[1], 3), np.float32)
    count, span = 0, _SLOPE_SPAN_PX
    first = (span + stride - 1) // stride
    for row in range(first, (depth.shape[0] - span - 1) // stride + 1):
        for column in range(first, (depth.shape[1] - span - 1) // stride + 1):
            v, u = row * stride, column * stride
            centre = depth[v, u]
            if centre <= MIN_RANGE_M or centre >= MAX_RANGE_M:
                continue
            step = _MAX_SLOPE * span * centre / focal
            if _on_ramp(depth[v, u - span], centre, depth[v, u + span], step) or _on_ramp(
                depth[v - span, u], centre, depth[v + span, u], step
            ):
                continue
            tolerance = 0.003 + centre * (0.002 + 2 / focal)
            total, alike = 0.0, 0
            for dv in range(-1, 2):
                for du in range(-1, 2):
                    reading = depth[v + dv, u + du]
                    like = abs(reading - centre) < tolerance
                    total += reading * like
                    alike += like
            if alike > _MIN_LIKE_NEIGHBOURS:
                mean = total / alike
                for axis in range(3):
                    points[count, axis] = rays[row, column, axis] * mean
                count += 1
    return points[:count]


def as_open3d(points: Array) -> o3d.geometry.PointCloud:
    return o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points.astype(np.float64)))


def thin(points: Array, voxel_m: float) -> Array:
    """The mean point of each occupied voxel."""
    return np.asarray(as_open3d(points).voxel_down_sample(voxel_m).points, dtype=np.float32)

"""From pixels in two views to points in the base frame."""

import cv2
import numpy as np

from robot_core.poses import Array, invert, transform, unit
from robot_core.stereo import PosedCamera


def project(view: PosedCamera, points: Array) -> Array:
    """Pixels of points (N, 3) in the base frame."""
    return view.camera.project(transform(invert(view.base_from_camera), points))


def sight_lines(view: PosedCamera, pixels: Array) -> Array:
    """Unit directions (..., 3) in the base frame through pixels (..., 2), undistorted."""
    camera = view.camera
    flat = cv2.undistortPoints(
        pixels.reshape(-1, 1, 2).astype(float), camera.matrix, np.array(camera.distortion)
    )
    rays = np.ones((*pixels.shape[:-1], 3))
    rays[..., :2] = flat.reshape(pixels.shape)
    return unit(rays) @ view.base_from_camera[:3, :3].T


def intersect(
    left: PosedCamera, right: PosedCamera, left_lines: Array, right_lines: Array
) -> tuple[Array, Array]:
    """The points (..., 3) where pairs of sight lines pass closest, and by how much they miss.

    The miss is in radians, the same from either camera. It is infinite where lines diverge.
    """
    start, end = left.base_from_camera[:3, 3], right.base_from_camera[:3, 3]
    cosine = (left_lines * right_lines).sum(-1, keepdims=True)
    on_left, on_right = left_lines @ (end - start)[:, None], right_lines @ (end - start)[:, None]
    sine_squared = np.maximum(1 - cosine**2, 1e-12)
    left_range = (on_left - cosine * on_right) / sine_squared
    right_range = (cosine * on_left - on_right) / sine_squared
    ahead = (left_range > 0) & (right_range > 0)
    both_ranges = np.where(ahead, left_range + right_range, 1.0)
    nearest = start + left_range * left_lines
    across = end + right_range * right_lines - nearest
    miss = np.linalg.norm(across, axis=-1, keepdims=True) / both_ranges
    # The nearer camera places the point better, so the point lies nearer to its line.
    return nearest + across * left_range / both_ranges, np.where(ahead, miss, np.inf)[..., 0]

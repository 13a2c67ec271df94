"""Rigid transforms as 4x4 matrices, named for both frames: `base_from_camera`."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_core.errors import InputError

type Array = NDArray[Any]

# Admits matrices rounded to three decimals, and refuses a scale error of 0.2%.
RIGID_TOLERANCE = 3e-3


def make_pose(rotation: ArrayLike | None = None, position: ArrayLike = (0, 0, 0)) -> Array:
    """Join rotation matrices (..., 3, 3) and positions (..., 3) into poses (..., 4, 4)."""
    turn = np.eye(3) if rotation is None else np.asarray(rotation)
    shift = np.asarray(position)
    pose = np.zeros((*np.broadcast_shapes(turn.shape[:-2], shift.shape[:-1]), 4, 4))
    pose[..., :3, :3], pose[..., :3, 3], pose[..., 3, 3] = turn, shift, 1
    return pose


def yaw_rotation(angle: float) -> Array:
    cosine, sine = math.cos(angle), math.sin(angle)
    return np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])


def invert(pose: Array) -> Array:
    back = np.swapaxes(pose[..., :3, :3], -1, -2)
    return make_pose(back, -(back @ pose[..., :3, 3:])[..., 0])


def transform(pose: Array, points: Array) -> Array:
    """Move points (N, 3) by one pose, keeping their float type."""
    pose = pose.astype(np.result_type(points, np.float32))
    return np.asarray(points @ pose[:3, :3].T + pose[:3, 3])


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def capped(vector: Array, length: float) -> Array:
    return np.asarray(vector * (length / max(float(np.linalg.norm(vector)), length)))


def rotation_with_z(z: Array, y_hint: Array) -> Array:
    """Rotations whose z axis is `z`, with the y axis as near `y_hint` as it can be."""
    z = unit(z)
    x = unit(np.cross(y_hint, z))
    return np.stack([x, np.cross(z, x), z], axis=-1)


def look_at(eye: ArrayLike, target: ArrayLike) -> Array:
    """The pose of an upright optical frame (z forward, y down) at `eye` that faces `target`."""
    # The slight lean keeps a straight-down view defined.
    down = np.array([1e-6, 0, -1.0])
    return make_pose(rotation_with_z(np.subtract(target, eye), down), eye)


def checked_pose(matrix: ArrayLike, name: str) -> Array:
    """The rigid transform nearest to `matrix`, which may be off only by rounding."""
    pose = np.array(matrix, dtype=float)
    if pose.shape != (4, 4) or not np.isfinite(pose).all():
        raise InputError(f"{name} must be a 4x4 matrix of finite numbers")
    if abs(pose[3] - [0, 0, 0, 1]).max() > RIGID_TOLERANCE:
        raise InputError(f"{name} must end in the row [0, 0, 0, 1]; is it transposed?")
    left, scales, right = np.linalg.svd(pose[:3, :3])
    worst = scales[abs(scales - 1).argmax()]
    if abs(worst - 1) > RIGID_TOLERANCE:
        raise InputError(f"{name} is not a rigid transform: it scales one axis by {worst:.3f}")
    if np.linalg.det(pose[:3, :3]) < 0:
        raise InputError(f"{name} is not a rigid transform: it is a mirror image")
    return make_pose(left @ right, pose[:3, 3])

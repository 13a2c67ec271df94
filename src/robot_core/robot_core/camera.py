"""A pinhole camera with OpenCV's lens distortion."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import ArrayLike

from robot_core.errors import InputError
from robot_core.poses import Array

MAX_PIXELS = 4096 * 3072  # The Azure Kinect's largest image.


@dataclass(frozen=True)
class Camera:
    """Intrinsics in pixels. `distortion` is in OpenCV's order: k1, k2, p1, p2, k3, k4, k5, k6."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if min(self.width, self.height) < 1 or self.width * self.height > MAX_PIXELS:
            raise InputError(
                f"an image of {self.width}x{self.height} is outside the limit of 1 to "
                f"{MAX_PIXELS:,} pixels"
            )
        if not np.isfinite([*self.matrix.ravel(), *self.distortion]).all():
            raise InputError("K and distortion must be finite")
        if min(self.fx, self.fy) <= 0:
            raise InputError("K must have positive focal lengths; is the camera calibrated?")
        if not (0 < self.cx < self.width and 0 < self.cy < self.height):
            raise InputError(
                f"K puts the image centre at ({self.cx:g}, {self.cy:g}), outside the "
                f"{self.width}x{self.height} image; is it transposed, or for another resolution?"
            )
        if len(self.distortion) not in (0, 4, 5, 8, 12, 14):
            raise InputError(
                f"distortion has {len(self.distortion)} terms; expected 4, 5, 8, 12 or 14"
            )

    @classmethod
    def from_matrix(
        cls, matrix: ArrayLike, width: int, height: int, distortion: ArrayLike = ()
    ) -> "Camera":
        """From K, as three rows or as the nine numbers of a ROS CameraInfo."""
        k = np.ravel(matrix).tolist()
        if len(k) != 9:
            raise InputError("K must be a 3x3 matrix")
        return cls(width, height, k[0], k[4], k[2], k[5], tuple(np.ravel(distortion).tolist()))

    @classmethod
    def from_field_of_view(cls, width: int, height: int, vertical_rad: float) -> "Camera":
        focal = float(height / 2 / np.tan(vertical_rad / 2))
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    def rays(self, stride: int = 1) -> Array:
        """The point at depth 1 behind every `stride`-th pixel, as (rows, columns, 3)."""
        return _rays(self, stride)

    def project(self, points: Array) -> Array:
        """Pixels (u, v) of points (N, 3) in the optical frame."""
        if len(points) and any(self.distortion):
            still, terms = np.zeros(3), np.array(self.distortion)
            pixels = cv2.projectPoints(points.astype(float), still, still, self.matrix, terms)[0]
            return pixels.reshape(-1, 2)
        return np.asarray(points[:, :2] / points[:, 2:] * [self.fx, self.fy] + [self.cx, self.cy])

    def pixels_of(self, points: Array) -> tuple[Array, Array]:
        """Row and column indices of points (N, 3) in the optical frame, kept inside the image."""
        columns, rows = np.rint(self.project(points)).astype(int).T
        return rows.clip(0, self.height - 1), columns.clip(0, self.width - 1)


@lru_cache(maxsize=8)
def _rays(camera: Camera, stride: int) -> Array:
    rows, columns = np.mgrid[0 : camera.height : stride, 0 : camera.width : stride]
    pixels = np.stack([columns, rows], axis=-1).astype(np.float32)
    rays = np.ones((*rows.shape, 3), np.float32)
    if any(camera.distortion):
        flat = cv2.undistortPoints(
            pixels.reshape(-1, 1, 2), camera.matrix, np.array(camera.distortion)
        )
        rays[..., :2] = flat.reshape(pixels.shape)
    else:
        rays[..., :2] = (pixels - [camera.cx, camera.cy]) / [camera.fx, camera.fy]
    rays.flags.writeable = False
    return rays

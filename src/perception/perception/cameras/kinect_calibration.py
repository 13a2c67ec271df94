"""An Azure Kinect's factory calibration, and depth as its colour camera would see it."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from robot_core.camera import Camera
from robot_core.errors import InputError
from robot_core.poses import Array, make_pose, transform

# For the narrow depth modes: the side of the binned sensor, and where the image starts on it.
_NARROW_CROPS = {(640, 576): (1024, 192, 180), (320, 288): (512, 96, 90)}
_FAR_MM = np.iinfo(np.uint16).max
_OCCLUDED_MM = 20


@dataclass(frozen=True, eq=False)
class KinectCalibration:
    depth: Camera
    color: Camera
    color_from_depth: Array

    @classmethod
    def parse(
        cls, raw: bytes | str, depth_size: tuple[int, int], color_size: tuple[int, int]
    ) -> "KinectCalibration":
        """From the JSON that the device holds, for images of these widths and heights."""
        side, *corner = _NARROW_CROPS.get(depth_size, (depth_size[0], 0, 0))
        sensor = color_size[0], color_size[0] * 3 // 4  # 16:9 modes crop a 4:3 sensor.
        try:
            cameras = {
                c["Purpose"]: c for c in json.loads(raw)["CalibrationInformation"]["Cameras"]
            }
            depth, color = (
                cameras[f"CALIBRATION_CameraPurpose{p}"] for p in ("Depth", "PhotoVideo")
            )
            return cls(
                _lens(depth, depth_size, (side, side), corner),
                _lens(color, color_size, sensor, [0, (sensor[1] - color_size[1]) // 2]),
                make_pose(np.reshape(color["Rt"]["Rotation"], (3, 3)), color["Rt"]["Translation"]),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"the Kinect's calibration is malformed: {error!r}") from None

    def registered(self, depth_mm: Array) -> Array:
        """Points are drawn for a pinhole as fine as the depth camera, which is then distorted."""
        pinhole, (columns, rows) = self._pinhole
        seen = depth_mm > 0
        points = self.depth.rays()[seen] * depth_mm[seen, None] * np.float32(0.001)
        points = transform(self.color_from_depth, points)
        points = points[points[:, 2] > 0]
        pixels = np.rint(pinhole.project(points)).astype(int)
        inside = ((pixels >= 0) & (pixels < [pinhole.width, pinhole.height])).all(axis=1)
        nearest = np.full((pinhole.height, pinhole.width), _FAR_MM, np.uint16)
        ranges = np.rint(points[inside, 2] * 1000).astype(np.uint16)
        np.minimum.at(nearest.ravel(), pixels[inside] @ [1, pinhole.width], ranges)
        # Rounding leaves cracks in a surface, through which nothing or the background shows.
        closed = cv2.morphologyEx(nearest, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        drawn = np.where(nearest - closed > _OCCLUDED_MM, closed, nearest)
        drawn[drawn == _FAR_MM] = 0
        return cv2.remap(drawn, columns, rows, cv2.INTER_NEAREST)

    @cached_property
    def _pinhole(self) -> tuple[Camera, tuple[Array, Array]]:
        rays, focal = self.color.rays(), self.depth.fx
        half_width, half_height = np.ceil(abs(rays[..., :2]).max(axis=(0, 1)) * focal).astype(int)
        size = 2 * int(half_width) + 1, 2 * int(half_height) + 1
        pinhole = Camera(*size, focal, focal, float(half_width), float(half_height))
        pixels = pinhole.project(rays.reshape(-1, 3)).astype(np.float32)
        columns, rows = pixels.T.reshape(2, *rays.shape[:2]).copy()
        return pinhole, (columns, rows)


def _lens(
    camera: dict[str, Any], size: tuple[int, int], sensor: tuple[int, int], corner: list[int]
) -> Camera:
    cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = camera["Intrinsics"]["ModelParameters"]
    centre = np.multiply([cx, cy], sensor) - corner - 0.5
    focal = fx * sensor[0], fy * sensor[1]
    return Camera(*size, *focal, centre[0], centre[1], (k1, k2, p1, p2, k3, k4, k5, k6))

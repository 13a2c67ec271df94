"""Two cameras placed in the arm's base frame, and the JSON file that stores them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field

from robot_core.camera import Camera
from robot_core.errors import InputError
from robot_core.frames import CameraFields
from robot_core.poses import Array
from robot_core.reading import read_calibration, reading
from robot_core.replacing import replacing

STEREO_FORMAT_VERSION = 1
_MIN_BASELINE_M = 1e-3
_ASPECT_TOLERANCE = 0.01  # Admits 854x480 for 16:9.


@dataclass(frozen=True)
class PosedCamera:
    camera: Camera
    base_from_camera: Array  # Of the optical frame: z forward, y down.

    def resized(self, width: int, height: int, name: str) -> "PosedCamera":
        return PosedCamera(resized(self.camera, width, height, name), self.base_from_camera)


@dataclass(frozen=True)
class StereoCalibration:
    left: PosedCamera
    right: PosedCamera

    def __post_init__(self) -> None:
        if self.baseline < _MIN_BASELINE_M:
            raise InputError("the left and right cameras are in one place, so they give no depth")

    @property
    def baseline(self) -> float:
        """The distance between the cameras, in metres."""
        apart = self.left.base_from_camera[:3, 3] - self.right.base_from_camera[:3, 3]
        return float(np.linalg.norm(apart))


def same_shape(camera: Camera, width: int, height: int) -> bool:
    return abs(width * camera.height / (height * camera.width) - 1) <= _ASPECT_TOLERANCE


def resized(camera: Camera, width: int, height: int, name: str) -> Camera:
    """The same camera delivering the same field of view at another resolution."""
    if not same_shape(camera, width, height):
        turned = same_shape(camera, height, width)
        cause = "it is turned on its side" if turned else "another shape has another field of view"
        raise InputError(
            f"the {name} images are {width}x{height}, but that camera was calibrated at "
            f"{camera.width}x{camera.height}; {cause}, so calibrate it as it now records"
        )
    across, down = width / camera.width, height / camera.height
    return replace(
        camera,
        width=width,
        height=height,
        fx=camera.fx * across,
        fy=camera.fy * down,
        cx=(camera.cx + 0.5) * across - 0.5,
        cy=(camera.cy + 0.5) * down - 0.5,
    )


class _StereoFile(BaseModel):
    format_version: int = Field(default=STEREO_FORMAT_VERSION, le=STEREO_FORMAT_VERSION)
    left: CameraFields
    right: CameraFields


def load_stereo(path: Path) -> StereoCalibration:
    with reading(path):
        fields = _StereoFile.model_validate(read_calibration(path))
        return StereoCalibration(_posed("left", fields.left), _posed("right", fields.right))


def save_stereo(calibration: StereoCalibration, path: Path) -> None:
    left, right = (
        CameraFields.of(view.camera, view.base_from_camera)
        for view in (calibration.left, calibration.right)
    )
    text = _StereoFile(left=left, right=right).model_dump_json(indent=1, exclude_none=True)
    with replacing(path) as file:
        file.write(text.encode())


def _posed(name: str, fields: CameraFields) -> PosedCamera:
    with reading(name):
        camera, pose = fields.checked()
        if pose is None:
            raise InputError("camera_pose is missing; `pickplay calibrate stereo` measures it")
        return PosedCamera(camera, pose)

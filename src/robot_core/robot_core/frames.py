"""One view from a depth camera, and the frame folder that stores it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL import Image
from pydantic import BaseModel, Field

from robot_core.camera import Camera
from robot_core.errors import InputError
from robot_core.poses import Array, checked_pose
from robot_core.reading import reading

FRAME_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Frame:
    """Depth along the optical axis, with colour registered to it."""

    depth: Array  # float32 metres, 0 where there is no reading
    camera: Camera
    color: Array | None = None  # uint8 RGB
    base_from_camera: Array | None = None

    def __post_init__(self) -> None:
        for name, image in (("depth", self.depth), ("colour", self.color)):
            if image is not None and image.shape[:2] != (self.camera.height, self.camera.width):
                raise InputError(
                    f"the {name} image is {image.shape[1]}x{image.shape[0]}, but the camera is "
                    f"{self.camera.width}x{self.camera.height}"
                )


def depth_in_metres(raw: Array, unit_m: float) -> Array:
    """Any depth encoding as float32 metres, with 0 for NaN, infinite and negative readings."""
    # Rounding to 10 micrometres makes one scene identical in every encoding.
    steps = np.multiply(raw, np.float32(unit_m * 1e5), dtype=np.float32)
    np.rint(steps, out=steps)
    steps[~np.isfinite(steps) | (steps < 0)] = 0
    return np.asarray(np.multiply(steps, np.float32(1e-5), out=steps))


class CameraFields(BaseModel):
    """A camera as camera.json and a stereo calibration both store it."""

    K: list[list[float]] | list[float]
    width: int
    height: int
    distortion: list[float] | list[list[float]] | None = None
    camera_pose: list[list[float]] | None = None

    @classmethod
    def of(cls, camera: Camera, pose: Array | None, **others: Any) -> Self:
        return cls(
            K=camera.matrix.tolist(),
            width=camera.width,
            height=camera.height,
            distortion=list(camera.distortion) or None,
            camera_pose=None if pose is None else pose.tolist(),
            **others,
        )

    def checked(self) -> tuple[Camera, Array | None]:
        """The camera, and its pose in the base frame if it has one."""
        pose = self.camera_pose
        for name, rows in (("K", self.K), ("camera_pose", pose or [])):
            if len({np.size(row) for row in rows}) > 1:
                raise InputError(f"the rows of {name} differ in length")
        camera = Camera.from_matrix(self.K, self.width, self.height, self.distortion or ())
        return camera, None if pose is None else checked_pose(pose, "camera_pose")


class _CameraFile(CameraFields):
    format_version: int = Field(default=FRAME_FORMAT_VERSION, le=FRAME_FORMAT_VERSION)
    depth_unit_m: float = Field(gt=0, allow_inf_nan=False)


def load_frame(folder: Path) -> Frame:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder with depth.png and camera.json")
    with reading("camera.json"):
        fields = _CameraFile.model_validate(json.loads((folder / "camera.json").read_bytes()))
        camera, pose = fields.checked()
    depth = read_image(folder / "depth.png", camera)
    if depth.mode not in ("I;16", "I"):
        raise InputError(
            f"depth.png must have one 16-bit channel, not mode {depth.mode}; "
            "is it a picture of the depth?"
        )
    color = None
    if (folder / "color.png").exists():
        color = np.asarray(read_image(folder / "color.png", camera).convert("RGB"))
    return Frame(depth_in_metres(np.asarray(depth), fields.depth_unit_m), camera, color, pose)


def save_frame(frame: Frame, folder: Path) -> None:
    """Write a frame folder, with depth in millimetres."""
    folder.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.rint(frame.depth * 1000).astype(np.uint16)).save(folder / "depth.png")
    if frame.color is not None:
        Image.fromarray(frame.color).save(folder / "color.png")
    fields = _CameraFile.of(frame.camera, frame.base_from_camera, depth_unit_m=0.001)
    (folder / "camera.json").write_text(fields.model_dump_json(indent=1, exclude_none=True))


def read_image(path: Path, camera: Camera) -> Image.Image:
    """Decode an image, once its header shows that it has the camera's size."""
    try:
        with Image.open(path) as image:
            if image.size != (camera.width, camera.height):
                raise InputError(
                    f"{path.name} is {image.width}x{image.height}, but camera.json says "
                    f"{camera.width}x{camera.height}"
                )
            return image.copy()
    except FileNotFoundError:
        raise InputError(f"{path.name} is missing") from None
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path.name} cannot be read: {error}") from None

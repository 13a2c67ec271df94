"""Where the depth camera stands in the arm's base frame, and the JSON file that stores it."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field

from robot_core.poses import Array, checked_pose
from robot_core.reading import read_calibration, reading
from robot_core.replacing import replacing

HAND_EYE_FORMAT_VERSION = 1
KINECT_FRAME = "rgb_camera_link"  # Optical, and named as by Microsoft's driver.


@dataclass(frozen=True)
class HandEye:
    camera_frame: str  # Any frame that is fixed to the camera.
    base_from_camera: Array
    rms_mm: float | None = None  # Unknown for an imported one.


class _HandEyeFile(BaseModel):
    format_version: int = Field(default=HAND_EYE_FORMAT_VERSION, le=HAND_EYE_FORMAT_VERSION)
    camera_frame: str = Field(min_length=1)
    camera_pose: list[list[float]]
    rms_mm: float | None = None


def load_hand_eye(path: Path) -> HandEye:
    with reading(path):
        fields = _HandEyeFile.model_validate(read_calibration(path))
        pose = checked_pose(fields.camera_pose, "camera_pose")
    return HandEye(fields.camera_frame, pose, fields.rms_mm)


def save_hand_eye(calibration: HandEye, path: Path) -> None:
    fields = _HandEyeFile(
        camera_frame=calibration.camera_frame,
        camera_pose=calibration.base_from_camera.tolist(),
        rms_mm=calibration.rms_mm,
    )
    with replacing(path) as file:
        file.write(fields.model_dump_json(indent=1).encode())

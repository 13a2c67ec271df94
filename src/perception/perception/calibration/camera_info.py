"""Intrinsics from the YAML that ROS writes: a camera_info file, or an echoed CameraInfo."""

from pathlib import Path
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from robot_core.camera import Camera
from robot_core.errors import InputError
from robot_core.reading import read_calibration, reading


def _any_of(*names: str | AliasPath) -> Any:
    return Field(validation_alias=AliasChoices(*names))


class _CameraInfo(BaseModel):
    width: int = _any_of("image_width", "width")
    height: int = _any_of("image_height", "height")
    matrix: list[float] = _any_of(AliasPath("camera_matrix", "data"), "k", "K")
    distortion: list[float] = _any_of(AliasPath("distortion_coefficients", "data"), "d", "D")
    distortion_model: str = "plumb_bob"


def load_camera_info(path: Path) -> Camera:
    """The unrectified camera. The rectification and projection matrices are not used."""
    with reading(path):
        # OpenCV's own files have the same keys, after a first line that is not YAML.
        content = read_calibration(path, bytes).removeprefix(b"%YAML:1.0")
        try:
            info = _CameraInfo.model_validate(next(YAML(typ="base").load_all(content), None) or {})
        except YAMLError as error:
            raise InputError(f"this is not YAML: {error}") from None
        if info.distortion_model not in ("plumb_bob", "rational_polynomial", ""):
            raise InputError(
                f"the distortion model {info.distortion_model!r} is not supported; only "
                "plumb_bob and rational_polynomial are"
            )
        return Camera.from_matrix(info.matrix, info.width, info.height, info.distortion)

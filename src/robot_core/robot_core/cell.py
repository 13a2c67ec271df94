"""The cell file: what stands around the arm."""

import difflib
import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from robot_core.errors import InputError, describe
from robot_core.hand_eye import HandEye, load_hand_eye
from robot_core.plugins import plugin
from robot_core.poses import Array, invert, make_pose, transform, yaw_rotation
from robot_core.robot import Robot
from robot_core.stereo import StereoCalibration, load_stereo

DEFAULT_CELL = Path(__file__).with_name("config") / "cell.yaml"
DESK_CELL = DEFAULT_CELL.with_name("desk.yaml")
BOX_WALL_M = 0.008


def _beside_the_cell_file(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or ".") / path.expanduser()


def _checked_topic(name: str) -> str:
    if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII):
        raise ValueError(f"{name!r} is not a ROS topic's name")
    return name


_Length = Annotated[float, Field(gt=0, le=20)]
_File = Annotated[Path, AfterValidator(_beside_the_cell_file)]
_Topic = Annotated[str, AfterValidator(_checked_topic)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_typing_mistakes(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in map(str, given):
            if key not in known:
                guesses = " or ".join(difflib.get_close_matches(key.lower(), known, 1))
                hint = f"did you mean {guesses}?" if guesses else f"they are {', '.join(known)}"
                raise ValueError(f"{key} is not a key here; {hint}")
        # Nothing follows the key of a list whose entries are all commented out.
        return given | {
            key: [] for key in ("keep_out", "hand_mounted") if given.get(key, 0) is None
        }


class Box(_Section):
    center: tuple[float, float, float]
    size: tuple[_Length, _Length, _Length]
    yaw: float = 0.0

    @property
    def pose(self) -> Array:
        return make_pose(yaw_rotation(self.yaw), self.center)

    @property
    def top(self) -> float:
        return self.center[2] + self.size[2] / 2

    def contains(self, points: Array, margin_m: float = 0.0) -> Array:
        local = transform(invert(self.pose), points)
        return np.asarray((abs(local) <= np.divide(self.size, 2) + margin_m).all(axis=1))

    def covers(self, points: Array, margin_m: float = 0.0) -> Array:
        """Which points are in the box, above it or below it."""
        return self.contains(points * [1, 1, 0] + [0, 0, self.center[2]], margin_m)

    def shell(self) -> list["Box"]:
        """The floor and four walls of an open box with this outside."""
        panels = []
        for axis, side in ((2, -1), (0, -1), (0, 1), (1, -1), (1, 1)):
            size, offset = list(self.size), np.zeros((1, 3))
            size[axis], offset[0, axis] = BOX_WALL_M, side * (self.size[axis] - BOX_WALL_M) / 2
            center = transform(self.pose, offset)[0].tolist()
            panels.append(Box.model_validate({"center": center, "size": size, "yaw": self.yaw}))
        return panels


# The colour, aligned depth and camera info topics of the makers' own drivers.
PRESETS = {
    "azure_kinect": ("/rgb/image_raw", "/depth_to_rgb/image_raw", "/depth_to_rgb/camera_info"),
    "realsense": (
        "/camera/camera/color/image_raw",
        "/camera/camera/aligned_depth_to_color/image_raw",
        "/camera/camera/aligned_depth_to_color/camera_info",
    ),
}


class DepthCamera(_Section):
    preset: Literal["azure_kinect", "realsense"] | None = None
    color_topic: _Topic | None = None
    depth_topic: _Topic
    info_topic: _Topic
    calibration: _File | None = None
    position: tuple[float, float, float] = (1.14, 0.0, 0.72)
    looks_at: tuple[float, float, float] = (0.48, 0.06, 0.05)

    @model_validator(mode="before")
    @classmethod
    def _with_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "preset" not in given:
            return given
        topics = PRESETS.get(str(given["preset"]), PRESETS["azure_kinect"])
        return dict(zip(("color_topic", "depth_topic", "info_topic"), topics, strict=True)) | given


class ColorCamera(_Section):
    topic: _Topic
    # With a device, the launch starts a USB camera node for it.
    device: Annotated[str, Field(pattern="^/dev/")] | None = None
    size: tuple[PositiveInt, PositiveInt] = (640, 480)
    exposure: float = Field(default=0.01, ge=1e-4, le=0.033)  # Seconds.
    focus: int = Field(default=0, ge=0)  # In the camera's own steps; 0 is usually the farthest.


class WristCamera(ColorCamera):
    # Where the simulator puts it, in the frame of the tool centre point.
    position: tuple[float, float, float] = (0.07, 0.0, -0.055)
    looks_at: tuple[float, float, float] = (0.0, 0.0, 0.05)


class Cameras(_Section):
    """Each job needs only its own cameras, and asking for one that is absent names it."""

    given_depth: DepthCamera | None = Field(default=None, alias="depth")
    given_left: ColorCamera | None = Field(default=None, alias="left")
    given_right: ColorCamera | None = Field(default=None, alias="right")
    wrist: WristCamera | None = None
    calibration: _File | None = None  # Of the left and right cameras.

    @property
    def depth(self) -> DepthCamera:
        return _needed(self.given_depth, "cameras.depth")

    @property
    def left(self) -> ColorCamera:
        return _needed(self.given_left, "cameras.left")

    @property
    def right(self) -> ColorCamera:
        return _needed(self.given_right, "cameras.right")

    @property
    def views(self) -> dict[str, ColorCamera]:
        cameras = {"left": self.left, "right": self.right, "wrist": self.wrist}
        return {view: camera for view, camera in cameras.items() if camera}

    @property
    def color_topics(self) -> dict[str, str]:
        return {view: camera.topic for view, camera in self.views.items()}


class Payload(_Section):
    """What is mounted on the hand, with its centre in the frame of the tool centre point."""

    mass: float = Field(default=0.0, ge=0, le=2)  # kg
    center: tuple[float, float, float] = (0.0, 0.0, 0.0)


class ServoLimits(_Section):
    """For teleoperation and the policy alike."""

    speed: float = Field(default=0.25, gt=0, le=0.5)  # m/s
    turn_rate: float = Field(default=1.0, gt=0, le=2)  # rad/s
    lead: float = Field(default=0.05, gt=0, le=0.1)  # How far a target may be from the hand.
    force: float = Field(default=20.0, gt=0, le=60)  # Above this many newtons it backs off.


class Cell(_Section):
    format_version: Literal[1] = 1
    robot: str = "fr3"
    table: Box
    table_is_level: bool = False
    given_box: Box | None = Field(default=None, alias="box")
    workspace: Box
    keep_out: list[Box] = Field(default_factory=list)
    hand_mounted: list[Box] = Field(default_factory=list)
    speed: float = Field(default=0.2, gt=0, le=0.8)
    servo: ServoLimits = ServoLimits()
    payload: Payload = Payload()
    reflex_force: float = Field(default=100.0, ge=10, le=100)  # Newtons along any axis.
    cameras: Cameras

    @property
    def box(self) -> Box:
        return _needed(self.given_box, "box")

    @property
    def box_panels(self) -> list[Box]:
        return self.given_box.shell() if self.given_box else []

    @property
    def stereo(self) -> StereoCalibration:
        return load_stereo(_needed(self.cameras.calibration, "cameras.calibration"))

    @property
    def hand_eye(self) -> HandEye:
        return load_hand_eye(_needed(self.cameras.depth.calibration, "cameras.depth.calibration"))

    @property
    def arm(self) -> Robot:
        return _arm_named(self.robot)


@cache
def _arm_named(name: str) -> Robot:
    arm: Robot = plugin("robot_core.arms", name, "robot").ARM
    return arm


def _needed[T](section: T | None, name: str) -> T:
    if section is None:
        raise InputError(f"the cell file has no {name}, which this job needs")
    return section


def load_cell(path: Path = DEFAULT_CELL) -> Cell:
    try:
        cell = Cell.model_validate(YAML(typ="safe", pure=True).load(path), context=path.parent)
        _arm_named(cell.robot)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except ValidationError as error:
        raise InputError(f"{path}: {describe(error)}") from None
    except (OSError, YAMLError) as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    return cell

"""The results of easy_handeye2 and of MoveIt's calibration. Nothing in them is run."""

import ast
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

import numpy as np
from pydantic import BaseModel
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from scipy.spatial.transform import Rotation

from robot_core.errors import InputError
from robot_core.hand_eye import HandEye
from robot_core.poses import Array, make_pose
from robot_core.reading import read_calibration, reading

type _Link = tuple[str, str, Array]  # Parent, child, and the child's pose.
_UNIT_TOLERANCE = 0.01


class _Parameters(BaseModel):
    calibration_type: Literal["eye_on_base", "eye_in_hand"]
    robot_base_frame: str
    robot_effector_frame: str
    tracking_base_frame: str


class _EasyHandEye(BaseModel):
    parameters: _Parameters
    transform: dict[Literal["translation", "rotation"], dict[str, float]]


def import_hand_eye(path: Path, base_frame: str) -> HandEye:
    parsers = {".launch": _from_xml, ".xml": _from_xml, ".py": _from_python}
    with reading(path):
        try:
            parent, child, pose = read_calibration(
                path, parsers.get(path.suffix.lower(), _from_yaml)
            )
        except (YAMLError, SyntaxError, KeyError) as error:
            raise InputError(f"it is no result of easy_handeye2 or MoveIt: {error}") from None
        if parent.lstrip("/") not in (base_frame, "base"):
            raise InputError(
                f"it places the camera in the frame {parent}, and a fixed camera must be placed in "
                f"{base_frame}; if the two are the same, change the name in the file"
            )
    return HandEye(child.lstrip("/"), pose)


def _from_yaml(text: bytes) -> _Link:
    stored = _EasyHandEye.model_validate(YAML(typ="safe", pure=True).load(text))
    frames, (shift, turn) = (
        stored.parameters,
        (stored.transform[k] for k in ("translation", "rotation")),
    )
    on_base = frames.calibration_type == "eye_on_base"
    parent = frames.robot_base_frame if on_base else frames.robot_effector_frame
    numbers = [shift[axis] for axis in "xyz"] + [turn[axis] for axis in "xyzw"]
    return parent, frames.tracking_base_frame, _pose(numbers)


def _from_xml(text: bytes) -> _Link:
    nodes = ElementTree.fromstring(text).iter("node")
    ours = (n for n in nodes if "static_transform_publisher" in n.attrib.values())
    return _from_arguments([node.attrib["args"].split() for node in ours])


def _from_python(text: bytes) -> _Link:
    keywords = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.keyword))
    return _from_arguments([ast.literal_eval(k.value) for k in keywords if k.arg == "arguments"])


def _from_arguments(publishers: list[list[str]]) -> _Link:
    """Those of tf2's static_transform_publisher, by position or by flag."""
    if len(publishers) != 1:
        raise InputError(f"it starts {len(publishers)} static transform publishers, and not one")
    [words] = publishers
    if "--frame-id" in words:
        flags = dict(zip(words[::2], words[1::2], strict=True))
        turn = ("qx", "qy", "qz", "qw") if "--qw" in flags else ("yaw", "pitch", "roll")
        numbers = [flags.get(f"--{key}", "0") for key in ("x", "y", "z", *turn)]
        words = [*numbers, flags["--frame-id"], flags["--child-frame-id"]]
    *numbers, parent, child = words
    return parent, child, _pose(list(map(float, numbers)))


def _pose(numbers: list[float]) -> Array:
    position, turn = numbers[:3], numbers[3:]
    if np.isfinite(numbers).all() and len(turn) == 3:
        return make_pose(Rotation.from_euler("ZYX", turn).as_matrix(), position)
    if (
        np.isfinite(numbers).all()
        and len(turn) == 4
        and abs(np.linalg.norm(turn) - 1) < _UNIT_TOLERANCE
    ):
        return make_pose(Rotation.from_quat(turn).as_matrix(), position)
    raise InputError("a pose is three lengths, then three angles or a quaternion of length 1")

"""Poses, points, times and images, to and from messages."""

import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Point, Pose, Quaternion, Transform, TransformStamped, Vector3
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image

from robot_core.camera import Camera
from robot_core.errors import InputError
from robot_core.poses import RIGID_TOLERANCE, Array, make_pose

DEPTH_UNITS_M = {"16UC1": 0.001, "mono16": 0.001, "32FC1": 1.0}
# For each encoding: the type of a sample, and the number of channels.
_ENCODINGS = {
    "16UC1": ("u2", 1),
    "mono16": ("u2", 1),
    "32FC1": ("f4", 1),
    "mono8": ("u1", 1),
    "8UC1": ("u1", 1),
    "rgb8": ("u1", 3),
    "bgr8": ("u1", 3),
    "rgba8": ("u1", 4),
    "bgra8": ("u1", 4),
}


def seconds(stamp: Time | Duration) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def stamp_of(message: Any) -> float:
    return seconds(message.header.stamp)


def to_time(time_s: float, message_type: Any = Time) -> Any:
    """A Time, or with `message_type` a Duration."""
    sec, nanosec = divmod(round(time_s * 1e9), 10**9)
    return message_type(sec=sec, nanosec=nanosec)


def xyz(message: Point | Vector3) -> Array:
    return np.array([message.x, message.y, message.z])


def to_xyz(vector: Array, message_type: Any = Point) -> Any:
    return message_type(**dict(zip("xyz", map(float, vector), strict=True)))


def _quaternion(pose: Array) -> Quaternion:
    parts = Rotation.from_matrix(pose[:3, :3], assume_valid=True).as_quat().tolist()
    return Quaternion(**dict(zip("xyzw", parts, strict=True)))


def _matrix(position: Point | Vector3, turn: Quaternion) -> Array:
    parts = [turn.x, turn.y, turn.z, turn.w]
    if not abs(np.linalg.norm(parts) - 1) < RIGID_TOLERANCE or not np.isfinite(xyz(position)).all():
        raise InputError("a pose needs a finite position and a quaternion of length 1")
    return make_pose(Rotation.from_quat(parts).as_matrix(), xyz(position))


def to_pose(pose: Array) -> Pose:
    return Pose(position=to_xyz(pose[:3, 3]), orientation=_quaternion(pose))


def from_pose(message: Pose) -> Array:
    return _matrix(message.position, message.orientation)


def to_transform(pose: Array) -> Transform:
    return Transform(translation=to_xyz(pose[:3, 3], Vector3), rotation=_quaternion(pose))


def to_link(parent: str, child: str, parent_from_child: Array) -> TransformStamped:
    link = TransformStamped(child_frame_id=child, transform=to_transform(parent_from_child))
    link.header.frame_id = parent
    return link


def from_transform(message: Transform) -> Array:
    return _matrix(message.translation, message.rotation)


def to_array(values: Array, code: str = "f") -> "array.array[Any]":
    """The one form that rclpy takes without checking each element."""
    return array.array(code, np.ascontiguousarray(values, dtype=code).tobytes())


def from_points(flat: Any) -> Array:
    if len(flat) % 3:
        raise InputError("a list of points must hold three numbers for each")
    return np.array(flat, np.float32).reshape(-1, 3)


def to_image(pixels: Array, encoding: str) -> Image:
    height, width = pixels.shape[:2]
    data = array.array("B", pixels.astype(_ENCODINGS[encoding][0], copy=False).tobytes())
    image = Image(height=height, width=width, encoding=encoding, step=len(data) // height)
    image.data = data
    return image


def from_image(message: Image) -> Array:
    """(height, width) or (height, width, channels), in the message's own channel order."""
    if message.encoding not in _ENCODINGS:
        raise InputError(f"the encoding {message.encoding!r} is none of {', '.join(_ENCODINGS)}")
    code, channels = _ENCODINGS[message.encoding]
    sample = np.dtype((">" if message.is_bigendian else "<") + code)
    row_bytes = message.width * channels * sample.itemsize
    if not 0 < row_bytes <= message.step or len(message.data) != message.height * message.step:
        raise InputError(
            f"an image of {message.width}x{message.height} in {message.encoding} cannot have "
            f"{len(message.data)} bytes in rows of {message.step}"
        )
    rows = np.frombuffer(message.data, np.uint8).reshape(message.height, message.step)
    pixels = rows[:, :row_bytes].view(sample)
    return pixels if channels == 1 else pixels.reshape(message.height, message.width, channels)


def rgb_of(message: Image) -> Array:
    pixels = from_image(message)
    if pixels.ndim == 2:
        return np.repeat(pixels[..., None], 3, axis=2)
    return pixels[..., 2::-1] if message.encoding.startswith("bgr") else pixels[..., :3]


def to_camera_info(camera: Camera) -> CameraInfo:
    info = CameraInfo(height=camera.height, width=camera.width, d=list(camera.distortion))
    info.distortion_model = "rational_polynomial" if len(camera.distortion) > 5 else "plumb_bob"
    info.k, info.r = camera.matrix.ravel(), np.eye(3).ravel()
    info.p = np.hstack([camera.matrix, np.zeros((3, 1))]).ravel()
    return info


def from_camera_info(info: CameraInfo) -> Camera:
    if any(info.d) and info.distortion_model not in ("plumb_bob", "rational_polynomial"):
        raise InputError(f"the distortion model {info.distortion_model!r} is not supported")
    return Camera.from_matrix(info.k, info.width, info.height, info.d if any(info.d) else ())

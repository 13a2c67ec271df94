"""image_transport's `compressed` and `compressedDepth` images as raw ones."""

import io

import cv2
import numpy as np
import PIL.Image
from sensor_msgs.msg import CompressedImage, Image

from robot_core.camera import MAX_PIXELS
from robot_core.errors import InputError
from robot_core.poses import Array
from robot_core.ros.geometry import to_image

_DEPTH_HEADER_BYTES = 12  # A format number, then two floats for inverse depth.


def decompressed(message: CompressedImage) -> Image:
    data, is_depth = message.data.tobytes(), "compressedDepth" in message.format
    pixels = _pixels(data[_DEPTH_HEADER_BYTES * is_depth :], message.format)
    if is_depth and message.format.startswith("32FC1"):
        scale, shift = np.frombuffer(data, "<f4", 2, 4)
        image = to_image(np.where(pixels > 0, scale / (pixels - shift + (pixels == 0)), 0), "32FC1")
    elif pixels.ndim == 2:
        image = to_image(pixels, "16UC1" if pixels.dtype == np.uint16 else "mono8")
    else:
        image = to_image(pixels[..., :3], "bgr8")
    image.header = message.header
    return image


def _pixels(data: bytes, named: str) -> Array:
    try:
        width, height = PIL.Image.open(io.BytesIO(data), formats=("JPEG", "PNG")).size
    except (OSError, PIL.Image.DecompressionBombError) as error:
        raise InputError(
            f"an image in {named!r} is no usable JPEG or PNG: {type(error).__name__}"
        ) from None
    if width * height > MAX_PIXELS:
        raise InputError(f"an image of {width}x{height} is over the limit of {MAX_PIXELS:,} pixels")
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise InputError(f"an image in {named!r} is damaged")
    return pixels

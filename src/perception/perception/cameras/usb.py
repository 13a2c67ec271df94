"""A USB camera in MJPG, with its focus, exposure and white balance locked."""

from collections.abc import Callable, Generator

import cv2

from perception.cameras.capture import Capture
from robot_core.camera import Camera
from robot_core.cell import ColorCamera
from robot_core.errors import Code, RobotError
from robot_core.poses import Array

_MANUAL_EXPOSURE, _EXPOSURE_UNIT_S = 1, 1e-4  # Video4Linux's.
_DAYLIGHT_K = 4600


def usb_captures(
    camera: ColorCamera, lens: Camera | None, warn: Callable[[str], None]
) -> Generator[Capture]:
    video = cv2.VideoCapture(str(camera.device), cv2.CAP_V4L2)

    def decoded() -> Array | None:
        whole, bgr = video.retrieve()
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB) if whole else None

    try:
        if not video.isOpened():
            why = (
                f"{camera.device} does not open; is it plugged in, and are you in the video group?"
            )
            raise RobotError(Code.CAMERA_TIMEOUT, why)
        # The order matters: the format decides the sizes, and a manual mode unlocks its value.
        settings = {
            "FOURCC": cv2.VideoWriter.fourcc(*"MJPG"),
            "FRAME_WIDTH": camera.size[0],
            "FRAME_HEIGHT": camera.size[1],
            "FPS": 30,
            "BUFFERSIZE": 2,
            "AUTOFOCUS": 0,
            "FOCUS": camera.focus,
            "AUTO_EXPOSURE": _MANUAL_EXPOSURE,
            "EXPOSURE": round(camera.exposure / _EXPOSURE_UNIT_S),
            "AUTO_WB": 0,
            "WB_TEMPERATURE": _DAYLIGHT_K,
        }
        refused = [
            name.lower()
            for name, value in settings.items()
            if not video.set(getattr(cv2, f"CAP_PROP_{name}"), value)
        ]
        if refused:
            warn(f"{camera.device} has no setting for {', '.join(refused)}")
        size = video.get(cv2.CAP_PROP_FRAME_WIDTH), video.get(cv2.CAP_PROP_FRAME_HEIGHT)
        if size != camera.size:
            why = f"{camera.device} offers {size[0]:.0f}x{size[1]:.0f}, not the cell file's size"
            raise RobotError(Code.BAD_FRAME, why)
        while video.grab():
            # The driver's own stamp, which is by the monotonic clock.
            yield Capture(video.get(cv2.CAP_PROP_POS_MSEC) / 1000, lens, decoded)
        raise RobotError(Code.CAMERA_TIMEOUT, f"{camera.device} has stopped; was it unplugged?")
    finally:
        video.release()

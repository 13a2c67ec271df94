"""An Azure Kinect, through pyk4a."""

import time
from collections.abc import Generator
from contextlib import suppress
from typing import Any

from perception.cameras.capture import Capture
from robot_core.camera import Camera
from robot_core.errors import Code, InputError, RobotError
from robot_core.hand_eye import KINECT_FRAME

FRAME = KINECT_FRAME
_TIMEOUT_MS = 2000


def captures(device_id: int) -> Generator[Capture]:
    """720p at 15 Hz. Every capture is fetched, or the SDK's queue would hand out old ones."""
    try:
        import pyk4a
    except ImportError as error:
        raise InputError(
            f"the Kinect needs its SDK and pyk4a; see docs/hardware.md: {error}"
        ) from None
    device = pyk4a.PyK4A(pyk4a.Config(camera_fps=pyk4a.FPS.FPS_15), device_id)
    stage = "does not open; are its USB 3 and power cables in, and the udev rules installed?"
    try:
        device.open()
        stage = "does not start; its depth engine needs a display with OpenGL 4.4"
        device.start()
        calibration, kind = device.calibration, pyk4a.CalibrationType.COLOR
        matrix, terms = (
            calibration.get_camera_matrix(kind),
            calibration.get_distortion_coefficients(kind),
        )
        lens, stage = Camera.from_matrix(matrix, 1280, 720, terms), "has stopped; was it unplugged?"
        while True:
            yield _capture(device.get_capture(_TIMEOUT_MS), lens)
    except pyk4a.K4AException:
        raise RobotError(Code.CAMERA_TIMEOUT, f"Kinect {device_id} {stage}") from None
    finally:
        with suppress(pyk4a.K4AException):
            if device.is_running:
                device.stop()
        # A start or a stop that fails halfway leaves it open, and then it cannot be opened again.
        device.is_running = False
        with suppress(pyk4a.K4AException):  # Also raised if it is closed already.
            device.close()


def _capture(taken: Any, lens: Camera) -> Capture:
    return Capture(
        taken.depth_system_timestamp_nsec * 1e-9 or time.monotonic(),
        lens,
        lambda: None if taken.color is None else taken.color[..., 2::-1],
        lambda: taken.transformed_depth,
    )

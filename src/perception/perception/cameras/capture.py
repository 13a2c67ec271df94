"""What a camera must offer."""

from collections.abc import Callable, Generator
from dataclasses import dataclass

from robot_core.camera import Camera
from robot_core.poses import Array


@dataclass(frozen=True)
class Capture:
    """The images are decoded only when they are asked for, and either can be missing."""

    time: float  # By time.monotonic(); in a recording, from its start.
    lens: Camera | None
    color: Callable[[], Array | None]  # RGB.
    depth: Callable[[], Array | None] = lambda: None  # uint16 millimetres, in the colour's pixels.


# Opens a camera, and frees it when closed. A failure or a silence is a PickplayError.
type CameraSource = Callable[[], Generator[Capture]]

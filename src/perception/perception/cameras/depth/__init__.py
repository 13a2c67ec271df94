"""One file for each depth camera that Pickplay drives itself, named as the launch's `camera`.

It defines `captures(device_id)`, which yields `Capture`s, and `FRAME`, the name of their frame.
"""

from typing import Any

from robot_core.plugins import plugin

DEFAULT = "kinect"


def depth_camera_named(name: str) -> Any:
    return plugin(__name__, name, "camera")

"""Grasps drawn on the image that they were planned from."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from robot_core import hand
from robot_core.frames import Frame
from robot_core.poses import Array, invert
from robot_core.scene import Grasp

_BEST, _OTHER = (40, 255, 60), (255, 190, 40)
_RUNNERS_UP = 8


def draw_grasps(frame: Frame, grasps: list[Grasp], path: Path) -> None:
    """The best grasp in green; in amber, each other object's best and a few runners-up."""
    image = _shaded(frame.depth) if frame.color is None else frame.color.copy()
    base_from_camera = np.eye(4) if frame.base_from_camera is None else frame.base_from_camera
    firsts = {grasp.object_id: grasp for grasp in reversed(grasps)}
    others = list(firsts.values()) if len(firsts) > 1 else grasps[:_RUNNERS_UP]
    weight = max(1, frame.camera.width // 640)
    for group, color, thickness in ((others, _OTHER, weight), (grasps[:1], _BEST, 3 * weight)):
        for grasp in group:
            for line in hand.outline(invert(base_from_camera) @ grasp.pose, grasp.width).reshape(
                -1, 2, 3
            ):
                pixels = np.rint(frame.camera.project(line)).astype(np.int32)
                cv2.polylines(image, [pixels], False, color, thickness, cv2.LINE_AA)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(image).save(path)


def _shaded(depth: Array) -> Array:
    near, far = np.percentile(depth[depth > 0], [1, 99]) if depth.any() else (0, 1)
    grey = np.where(depth > 0, np.interp(depth, [near, far], [230, 50]), 0).astype(np.uint8)
    return np.dstack([grey] * 3)

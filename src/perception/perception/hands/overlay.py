"""A video of both views side by side, showing what was detected and what was made of it."""

from collections import deque
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from perception.hands.landmarks import FINGERS
from perception.hands.matching import Sighting
from perception.hands.triangulation import project
from robot_core.hand_track import HandSample
from robot_core.poses import Array
from robot_core.stereo import PosedCamera, StereoCalibration
from robot_core.video import VideoWriter

_HEIGHT = 480
_TRAIL = 30
_WHITE, _GREEN, _YELLOW, _RED = (255, 255, 255), (40, 220, 90), (255, 215, 0), (255, 70, 60)


class Overlay:
    """For a `with` block. Frames are held, reduced, until their samples are known."""

    def __init__(self, path: Path, calibration: StereoCalibration, rate: float) -> None:
        self._views = [_reduced(calibration.left, "left"), _reduced(calibration.right, "right")]
        width = sum(view.camera.width for view in self._views)
        self._video = VideoWriter(path, width, _HEIGHT, rate)
        self._held: deque[list[Array]] = deque()
        self._trail: deque[Array] = deque(maxlen=_TRAIL)
        self._in_right = Sighting(0.0, [])

    def __enter__(self) -> "Overlay":
        return self

    def __exit__(self, *failure: Any) -> None:
        self._video.__exit__(*failure)

    def hold(self, left: Array, in_left: Sighting, right: Array, in_right: list[Sighting]) -> None:
        """`in_right` is empty while the right video has no new frame."""
        self._in_right = in_right[-1] if in_right else self._in_right
        parts = zip(self._views, (left, right), (in_left, self._in_right), strict=True)
        self._held.append([_with_landmarks(*part) for part in parts])

    def write(self, samples: list[HandSample]) -> None:
        for sample in samples:
            images = self._held.popleft()
            if sample.tracked:
                self._trail.append(sample.palm)
                for view, image in zip(self._views, images, strict=True):
                    _draw_path(image, project(view, np.array([*self._trail, sample.pinch])))
                words = f"opening {sample.opening:.3f}  error {sample.reprojection_px:.1f} px"
            else:
                self._trail.clear()
                words = "gap"
            both = np.hstack(images)
            both[:28] //= 3
            color = _GREEN if sample.tracked else _RED
            caption = f"{sample.time:.2f} s  {words}"
            cv2.putText(both, caption, (8, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.6, color, 1)
            self._video.write(both)


def _reduced(view: PosedCamera, name: str) -> PosedCamera:
    width = 2 * round(_HEIGHT * view.camera.width / view.camera.height / 2)
    return view.resized(width, _HEIGHT, name)


def _with_landmarks(view: PosedCamera, rgb: Array, sighting: Sighting) -> Array:
    image = cv2.resize(rgb, (view.camera.width, _HEIGHT))
    for hand in sighting.hands:
        pixels = _whole(hand.pixels * _HEIGHT / len(rgb))
        cv2.polylines(image, [pixels[finger] for finger in FINGERS], False, _WHITE, 1, cv2.LINE_AA)
    return image


def _draw_path(image: Array, trail_then_pinch: Array) -> None:
    pixels = _whole(trail_then_pinch)
    cv2.polylines(image, [pixels[:-1]], False, _GREEN, 2, cv2.LINE_AA)
    for pixel, color in ((pixels[-2], _GREEN), (pixels[-1], _YELLOW)):
        cv2.circle(image, pixel.tolist(), 5, color, -1, cv2.LINE_AA)


def _whole(pixels: Array) -> Array:
    # A lens model runs wild outside the image.
    return np.asarray(np.rint(pixels.clip(-1e4, 1e4)), np.int32)

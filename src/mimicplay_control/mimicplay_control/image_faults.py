"""Images that come on time, and still do not show the cell."""

from dataclasses import dataclass

import numpy as np

from mimicplay_control.senses import Senses
from robot_core.errors import Code, RobotError
from robot_core.poses import Array

_STRIDE = 4
_MOVED_M, _STAMP_ERROR_S = 0.01, 0.1
_NOISE = 60  # The mean step between neighbouring pixels, which is 85 in pure noise.


@dataclass
class _Picture:
    pixels: Array
    hand_at: Array  # When it was first seen.
    outdated_at: float = np.inf


class ImageFaults:
    """A still scene may repeat an image exactly, but not once the arm has moved in it."""

    def __init__(self) -> None:
        self._pictures: dict[str, _Picture] = {}

    def check(self, senses: Senses) -> None:
        hand = senses.base_from_tcp[:3, 3]
        for view, image in senses.images.items():
            pixels, known = image[::_STRIDE, ::_STRIDE, 1], self._pictures.get(view)
            if abs(np.diff(image[:: 4 * _STRIDE, :, 1].astype(np.int16))).mean() > _NOISE:
                raise RobotError(Code.BAD_FRAME, f"the {view} camera sends only noise")
            if known is None or not np.array_equal(known.pixels, pixels):
                self._pictures[view] = _Picture(pixels, hand)
            elif senses.stamps[view] > known.outdated_at + _STAMP_ERROR_S:
                raise RobotError(Code.BAD_FRAME, f"the {view} camera's image is frozen")
            elif np.linalg.norm(hand - known.hand_at) > _MOVED_M:
                known.outdated_at = min(known.outdated_at, senses.time)

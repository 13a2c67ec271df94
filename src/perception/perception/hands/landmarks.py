"""MediaPipe's 21 hand landmarks, and the square of an image that its networks look at."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from robot_core.poses import Array

WRIST, THUMB_TIP, INDEX_TIP = 0, 4, 8
PALM = [0, 5, 9, 13, 17]
FINGERS = [[WRIST, *range(first, first + 4)] for first in (1, 5, 9, 13, 17)]
_STEADY = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]  # All but the ends of the fingers.
_MAX_STEP = 1.5  # From one frame to the next, in hand sizes.


@dataclass(frozen=True)
class Region:
    """A square in an image, in pixels. `up` is a unit vector from the wrist to the fingers."""

    center: Array
    side: float
    up: Array

    @classmethod
    def around(cls, pixels: Array) -> "Region":
        """The crop that the landmark network was trained on, for a hand with these landmarks."""
        up = _direction((pixels[5] + 2 * pixels[9] + pixels[13]) / 4 - pixels[WRIST])
        axes = _axes(up)
        upright = pixels[_STEADY] @ axes
        low, high = upright.min(0), upright.max(0)
        center = axes @ (low + high) / 2 + 0.1 * (high - low)[1] * up
        return cls(center, 2 * float((high - low).max()), up)

    @classmethod
    def around_palm(cls, center: Array, side: float, wrist_to_knuckle: Array) -> "Region":
        """The same crop, from the palm detector's box."""
        up = _direction(wrist_to_knuckle)
        return cls(center + 0.5 * side * up, 2.6 * side, up)

    @classmethod
    def upright(cls, center: Array, side: float) -> "Region":
        return cls(center, side, np.array([0.0, -1.0]))

    def crop(self, rgb: Array, size: int, border: int) -> Array:
        image_from_crop = np.empty((2, 3))
        image_from_crop[:, :2] = _axes(self.up) * (self.side / size)
        image_from_crop[:, 2] = self.to_image(np.zeros(2))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(rgb, image_from_crop, (size, size), flags=flags, borderMode=border)

    def to_image(self, fractions: Array) -> Array:
        """Pixels of points (..., 2) that are given from 0 to 1 across the crop."""
        return np.asarray((fractions - 0.5) * self.side @ _axes(self.up).T + self.center)


@dataclass(frozen=True)
class Detection:
    """One hand in one image."""

    pixels: Array  # (21, 2)
    presence: float  # The network's belief that this is a hand,
    rightness: float  # and that it is a right hand.

    @cached_property
    def region(self) -> Region:
        return Region.around(self.pixels)

    @property
    def size(self) -> float:
        """From the wrist to the middle of the fingers, in pixels."""
        return self.region.side / 2

    def distance_to(self, pixels: Array) -> float:
        """The mean distance of the landmarks from those given, in sizes of this hand."""
        return float(np.linalg.norm(self.pixels - pixels, axis=1).mean()) / self.size

    def nearest_of(self, hands: list["Detection"]) -> "Detection | None":
        """This same hand among those of a neighbouring frame, if it is there."""
        near = [hand for hand in hands if self.distance_to(hand.pixels) < _MAX_STEP]
        return min(near, key=lambda hand: self.distance_to(hand.pixels), default=None)

    def towards(self, later: "Detection", share: float) -> "Detection":
        return Detection(
            self.pixels + share * (later.pixels - self.pixels),
            self.presence + share * (later.presence - self.presence),
            self.rightness + share * (later.rightness - self.rightness),
        )


def _direction(vector: Array) -> Array:
    angle = math.atan2(vector[1], vector[0])
    return np.array([math.cos(angle), math.sin(angle)])


def _axes(up: Array) -> Array:
    """The crop's right and down directions in the image, as columns."""
    return np.array([[-up[1], -up[0]], [up[0], -up[1]]])

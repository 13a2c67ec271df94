"""Which hand in the left view is which in the right, and where that puts it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from perception.hands.landmarks import PALM, WRIST, Detection
from perception.hands.triangulation import intersect, sight_lines
from robot_core.poses import Array
from robot_core.stereo import PosedCamera

MAX_DISAGREEMENT = 0.06  # The reprojection error that a match may have, in hand sizes.
MAX_BRACKET_S = 0.12  # Frames further apart are not interpolated: three periods at 30 Hz pass.
SIMULTANEOUS_S = 0.006


@dataclass(frozen=True)
class Sighting:
    """The hands in one frame."""

    time: float
    hands: list[Detection]


@dataclass(frozen=True)
class StereoHand:
    points: Array  # (21, 3) in the base frame
    reprojection_px: float  # Of the median landmark.
    disagreement: float  # The mean over the landmarks, in hand sizes.
    rightness: float

    @cached_property
    def palm(self) -> Array:
        return np.asarray(self.points[PALM].mean(0))

    @cached_property
    def size(self) -> float:
        """From the wrist to the knuckles. As a yardstick, it makes any length unit work."""
        return float(np.linalg.norm(self.points[PALM[1:]] - self.points[WRIST], axis=1).mean())


def hands_at(time: float, before: Sighting, after: Sighting) -> list[Detection]:
    """The hands that a camera would have seen at a time between two of its frames."""
    span, nearest = after.time - before.time, min(before, after, key=lambda s: abs(s.time - time))
    between = []
    if 0 < span <= MAX_BRACKET_S:
        for late in after.hands:
            if early := late.nearest_of(before.hands):
                between.append(early.towards(late, (time - before.time) / span))
    if len(between) < len(nearest.hands) and abs(nearest.time - time) <= SIMULTANEOUS_S:
        return nearest.hands
    return between


def match(
    left: PosedCamera, right: PosedCamera, in_left: list[Detection], in_right: list[Detection]
) -> list[StereoHand]:
    """Every pairing on which the views agree."""
    hands = []
    for one, other in product(in_left, in_right):
        lines = sight_lines(left, one.pixels), sight_lines(right, other.pixels)
        points, misses = intersect(left, right, *lines)
        errors_px = misses * (left.camera.fx + right.camera.fx) / 2
        disagreement = float(errors_px.mean()) / ((one.size + other.size) / 2)
        if disagreement <= MAX_DISAGREEMENT:
            rightness = (one.rightness + other.rightness) / 2
            hands.append(StereoHand(points, float(np.median(errors_px)), disagreement, rightness))
    return hands

"""Where a person's hand is at one moment."""

import math
from dataclasses import dataclass

import numpy as np

from robot_core.poses import Array


@dataclass(frozen=True)
class HandSample:
    """In the arm's base frame, in metres. In a gap, everything but the time is NaN."""

    time: float
    palm: Array  # The mean of the wrist and the four knuckles.
    pinch: Array  # Midway between the tips of the thumb and the index finger.
    opening: float  # The distance between those tips.
    reprojection_px: float  # How far the two views disagree.

    @property
    def tracked(self) -> bool:
        return not math.isnan(self.opening)

    @classmethod
    def gap(cls, time: float) -> "HandSample":
        return cls(time, np.full(3, np.nan), np.full(3, np.nan), math.nan, math.nan)

"""A hand's path, measured by distance and cut into stages where its grip changes.

A person moves twice as fast as the arm, so goals and plans are spaced by distance and not by time.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from robot_core.episodes import RATE_HZ, Episode
from robot_core.poses import Array

ROBOT_CLOSED_M = 0.07
_PERSON_CLOSED_SHARE = 0.72  # Of the opening that this person reaches with.
_FLICKER_STEPS = 11  # A grip that lasts under half of this is a slip of the tracker.
_IDLE_M_S = 0.01  # Time counts a little, so that the measure always rises.


class HandPath:
    def __init__(self, positions: Array, closed: Array) -> None:
        """One row a step at 20 Hz, without gaps."""
        self.positions = positions
        self.closed = median_filter(closed.astype(np.uint8), _FLICKER_STEPS, mode="nearest") > 0
        smooth = gaussian_filter1d(positions, 1.5, axis=0, mode="nearest")
        strides = np.linalg.norm(np.diff(smooth, axis=0), axis=1) + _IDLE_M_S / RATE_HZ
        self.along = np.append(0, strides.cumsum())
        changes = np.flatnonzero(np.diff(self.closed)) + 1
        stage = np.searchsorted(changes, np.arange(len(positions)), side="right")
        # For each step: where its stage began, and where the next begins or the path ends.
        self.stage_start = np.append(0, changes)[stage]
        self.stage_end = np.append(changes, len(positions) - 1)[stage]

    @classmethod
    def of(cls, episode: Episode) -> "HandPath":
        """Gaps are bridged by straight lines."""
        positions, openings = bridged(episode.positions), bridged(episode.openings[:, None])[:, 0]
        return cls(positions, is_closed(openings, episode.by_robot))

    def __len__(self) -> int:
        return len(self.positions)


def ahead(along: Array, stage_end: Array, steps: Array, distance_m: Array | float) -> Array:
    """The steps that far on, but never past the next change of grip."""
    return np.asarray(np.minimum(along.searchsorted(along[steps] + distance_m), stage_end[steps]))


def is_closed(openings: Array, by_robot: bool) -> Array:
    reaching = np.nanpercentile(openings, 90)
    return np.asarray(openings < (ROBOT_CLOSED_M if by_robot else _PERSON_CLOSED_SHARE * reaching))


def bridged(rows: Array) -> Array:
    steps, known = np.arange(len(rows)), np.isfinite(rows).all(axis=1)
    return np.column_stack([np.interp(steps, steps[known], column[known]) for column in rows.T])

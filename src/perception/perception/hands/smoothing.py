"""Filters a hand's path without making it lag, by waiting for a few later samples."""

from collections import deque

import numpy as np

from perception.hands.landmarks import INDEX_TIP, THUMB_TIP
from perception.hands.matching import StereoHand
from robot_core.hand_track import HandSample
from robot_core.poses import Array

HALF_WINDOW_S = 0.11
_MARGIN_S = 0.04  # A spike at the edge of the window shows only against the sample beyond it.
_SPIKE = 0.35  # In hand sizes, off the line that the neighbours follow.


class PathSmoother:
    """Fits a parabola round each sample. Gaps stay gaps, and a lone jump becomes one."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[float, StereoHand | None]] = deque()
        self._window: deque[tuple[float, Array]] = deque()

    def add(self, time: float, hand: StereoHand | None) -> list[HandSample]:
        self._waiting.append((time, hand))
        if hand:
            self._window.append(
                (time, np.hstack([hand.palm, *hand.points[[THUMB_TIP, INDEX_TIP]]]))
            )
        return self.release(time - HALF_WINDOW_S)

    def release(self, until: float) -> list[HandSample]:
        samples = []
        while self._waiting and self._waiting[0][0] <= until:
            time, hand = self._waiting.popleft()
            while self._window and self._window[0][0] < time - HALF_WINDOW_S - _MARGIN_S:
                self._window.popleft()
            samples.append(self._smoothed(time, hand) if hand else HandSample.gap(time))
        return samples

    def _smoothed(self, time: float, hand: StereoHand) -> HandSample:
        offsets = (np.array([when for when, _ in self._window]) - time) / HALF_WINDOW_S
        near = offsets <= 1 + _MARGIN_S / HALF_WINDOW_S
        offsets, values = offsets[near], np.array([value for _, value in self._window])[near]
        spikes = _spikes(offsets, values[:, :3], _SPIKE * hand.size)
        if spikes[abs(offsets).argmin()]:
            return HandSample.gap(time)
        used = ~spikes & (abs(offsets) <= 1)
        palm, thumb, index = _fit_at_zero(offsets[used], values[used]).reshape(3, 3)
        opening = float(np.linalg.norm(thumb - index))
        return HandSample(time, palm, (thumb + index) / 2, opening, hand.reprojection_px)


def _spikes(times: Array, points: Array, limit: float) -> Array:
    """Which points are far off the line between their neighbours, and further than those are."""
    share = ((times[1:-1] - times[:-2]) / (times[2:] - times[:-2]))[:, None]
    off = np.zeros(len(times))
    off[1:-1] = np.linalg.norm(
        points[:-2] + share * (points[2:] - points[:-2]) - points[1:-1], axis=1
    )
    return np.asarray((off > limit) & (off >= np.roll(off, 1)) & (off >= np.roll(off, -1)))


def _fit_at_zero(times: Array, values: Array) -> Array:
    powers = np.vander(times, min(3, len(times)), increasing=True)
    return np.asarray(np.linalg.solve(powers.T @ powers, powers.T @ values)[0])

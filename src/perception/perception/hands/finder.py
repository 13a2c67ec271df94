"""Finds and follows hands in the frames of one camera."""

import math
from itertools import cycle

import numpy as np

from perception.hands.landmarks import Detection, Region
from perception.hands.networks import LandmarkNetwork, Model, PalmDetector
from robot_core.poses import Array

MAX_HANDS = 3
_MIN_PRESENCE = 0.5
_MIN_SIZE_PX = 8.0
_SAME_HAND = 0.35  # In hand sizes.
_SEARCH_PERIOD_S = 0.09  # For further hands and small ones. A first is sought in every frame.
# By the clock, so that both cameras look round at once and for long enough to interpolate.
_GLANCE_PERIOD_S, _GLANCE_S = 0.6, 0.11
_TILE = 0.55  # Of the image's longer side: the detector misses small hands in the whole of it.


class HandFinder:
    def __init__(self, model: Model = "lite", search_period_s: float = _SEARCH_PERIOD_S) -> None:
        self._palms, self._landmarks = PalmDetector(), LandmarkNetwork(model)
        self._search_period_s, self._searched_at = search_period_s, -np.inf
        self.hands: list[Detection] = []  # Those in the last frame, each once.
        self._tiles = cycle([(0.5, 0.5), (0, 0), (1, 1), (0, 1), (1, 0)])

    def follow(self, time: float, rgb: Array, expected: Array) -> list[Detection]:
        """The hand whose landmarks were lately at `expected`, and now and then the others."""
        nearest = min(self.hands, key=lambda hand: hand.distance_to(expected), default=None)
        if nearest and (found := self._read(rgb, [nearest.region])):
            if time % _GLANCE_PERIOD_S < _GLANCE_S:
                found += self._glance(time, rgb, nearest)
            self.hands = found
            return found
        self.hands = []
        return self.survey(time, rgb, expected)

    def survey(self, time: float, rgb: Array, expected: Array | None = None) -> list[Detection]:
        """Every hand in view. One hand may be read in several ways, for the other view to judge."""
        found = self._read(rgb, [hand.region for hand in self.hands])
        if expected is not None:
            found = self._read(rgb, [Region.around(expected)]) + found
        due = time - self._searched_at >= self._search_period_s
        if due or not found:
            closely = not found and (due or expected is not None)
            found = self._search(rgb, expected, closely) + found
            self._searched_at = time if due else self._searched_at
        # The freshest reading of each hand is carried on, so that a bad one cannot persist.
        self.hands = []
        for hand in found:
            if all(hand.distance_to(other.pixels) > _SAME_HAND for other in self.hands):
                self.hands.append(hand)
        del self.hands[MAX_HANDS:]
        return found

    def _glance(self, time: float, rgb: Array, followed: Detection) -> list[Detection]:
        """Other hands, which must be known before the followed one is lost."""
        regions = [hand.region for hand in self.hands]
        if time - self._searched_at >= _GLANCE_S:
            self._searched_at, regions = time, self._palms.find(rgb, _whole(rgb), MAX_HANDS)
        here = followed.region.center
        return self._read(
            rgb, [r for r in regions if math.dist(r.center, here) > followed.size / 2]
        )

    def _search(self, rgb: Array, expected: Array | None, closely: bool) -> list[Detection]:
        found = self._detect(rgb, _whole(rgb))
        if found or not closely:
            return found
        if expected is not None:
            last = Region.around(expected)
            return self._detect(rgb, Region(last.center, 2 * last.side, last.up))
        extent, side = np.array(rgb.shape[1::-1]), _TILE * max(rgb.shape)
        return self._detect(
            rgb, Region.upright(side / 2 + (extent - side) * next(self._tiles), side)
        )

    def _detect(self, rgb: Array, within: Region) -> list[Detection]:
        rough = self._read(rgb, self._palms.find(rgb, within, MAX_HANDS))
        # A palm's box frames the hand poorly, so the first reading only aims a second.
        return self._read(rgb, [hand.region for hand in rough])

    def _read(self, rgb: Array, regions: list[Region]) -> list[Detection]:
        hands = [self._landmarks.read(rgb, region) for region in regions]
        return [h for h in hands if h.presence >= _MIN_PRESENCE and h.size >= _MIN_SIZE_PX]


def _whole(rgb: Array) -> Region:
    return Region.upright(np.array(rgb.shape[1::-1]) / 2, max(rgb.shape))

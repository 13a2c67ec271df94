"""How well two recordings of a hand fit a calibration, for each offset between their clocks."""

from dataclasses import dataclass

import numpy as np

from perception.hands.finder import MAX_HANDS
from perception.hands.matching import MAX_DISAGREEMENT, Sighting
from perception.hands.triangulation import intersect, sight_lines
from robot_core.poses import Array, unit
from robot_core.stereo import PosedCamera

MAX_OFFSET_S = 10.0
MIN_FRAMES = 12  # With a hand in both views.
_LANDMARKS = [0, 4, 5, 8, 13, 20]  # Spread over the hand; the rest would only cost time.
_MIN_OVERLAP = 0.4  # A small overlap can agree by chance.
_COARSE_S, _FINE_S, _COARSE_FRAMES = 1 / 30, 0.002, 48
_RIVAL_S = 0.3  # Offsets further apart than this are different answers.
_NEARLY_AS_GOOD = 1.05


@dataclass(frozen=True)
class Recording:
    """One camera's hands as arrays of (frames, hands, ...), NaN where there are fewer hands."""

    view: PosedCamera
    times: Array
    lines: Array
    next_lines: Array  # Of the same hand, a frame later.
    sizes: Array  # In radians.

    @classmethod
    def of(cls, view: PosedCamera, sightings: list[Sighting]) -> "Recording":
        most = min(max([1, *(len(seen.hands) for seen in sightings)]), MAX_HANDS)
        pixels = np.full((2, len(sightings), most, len(_LANDMARKS), 2), np.nan)
        sizes = np.full((len(sightings), most), np.nan)
        for frame, seen in enumerate(sightings):
            later = sightings[frame + 1].hands if frame + 1 < len(sightings) else []
            for slot, hand in enumerate(seen.hands[:most]):
                pixels[0, frame, slot] = hand.pixels[_LANDMARKS]
                sizes[frame, slot] = hand.size / view.camera.fx
                if same := hand.nearest_of(later):
                    pixels[1, frame, slot] = same.pixels[_LANDMARKS]
        lines = sight_lines(view, pixels)
        return cls(view, np.array([seen.time for seen in sightings]), lines[0], lines[1], sizes)

    @property
    def frames_with_hands(self) -> Array:
        return np.flatnonzero(~np.isnan(self.sizes[:, 0]))

    def lines_at(self, times: Array) -> Array:
        place = np.interp(times, self.times, np.arange(len(self.times)), np.nan, np.nan)
        frames = np.nan_to_num(place).astype(int)
        share = (place - frames)[..., None, None, None]
        return unit((1 - share) * self.lines[frames] + share * self.next_lines[frames])


@dataclass(frozen=True)
class Agreement:
    offset: float  # Seconds to add to the right recording's times.
    disagreement: float  # In hand sizes; infinite if the two never show a hand at once.
    rival: float  # The least disagreement at any quite different offset.
    at_zero: float


def best_agreement(left: Recording, right: Recording, offset: float | None = None) -> Agreement:
    """At `offset`, or else at the offset that fits best."""
    frames = left.frames_with_hands
    if offset is not None:
        given, at_zero = _disagreement(left, right, frames, np.array([offset, 0.0]))
        return Agreement(offset, given, np.inf, at_zero)
    reach = round(min(MAX_OFFSET_S, max(left.times[-1], right.times[-1])) / _COARSE_S)
    offsets = np.arange(-reach, reach + 1) * _COARSE_S
    coarse = _disagreement(left, right, frames[:: len(frames) // _COARSE_FRAMES + 1], offsets)
    rough = offsets[coarse.argmin()]
    rival = coarse[abs(offsets - rough) > _RIVAL_S].min(initial=np.inf)
    offsets = np.append(rough + np.arange(-2 * _COARSE_S, 2 * _COARSE_S, _FINE_S), 0.0)
    fine = _disagreement(left, right, frames, offsets)
    best = -1 if fine[-1] <= _NEARLY_AS_GOOD * fine.min() else fine.argmin()
    return Agreement(round(float(offsets[best]), 3), fine[best], rival, fine[-1])


def _disagreement(left: Recording, right: Recording, frames: Array, offsets: Array) -> Array:
    """The mean over the given left frames, for each offset."""
    theirs = right.lines_at(left.times[frames] - offsets[:, None])
    ours, sizes = left.lines[frames], left.sizes[frames]
    # Indexed by offset, frame, left hand and right hand.
    misses = intersect(left.view, right.view, ours[:, :, None], theirs[:, :, None])[1].mean(-1)
    errors = np.sort(np.fmin(misses / sizes[..., None], 2 * MAX_DISAGREEMENT).min(-1))
    # A hand that only one camera sees says nothing.
    pairs = np.minimum(np.isfinite(sizes).sum(-1), np.isfinite(theirs[..., 0, 0]).sum(-1))
    counted = np.arange(errors.shape[-1]) < pairs[..., None]
    means = (errors * counted).sum((1, 2)) / np.maximum(counted.sum((1, 2)), 1)
    share = min(1.0, len(right.frames_with_hands) / max(len(left.frames_with_hands), 1))
    enough = (pairs > 0).sum(1) >= max(MIN_FRAMES, _MIN_OVERLAP * share * len(frames))
    return np.where(enough, means, np.inf)

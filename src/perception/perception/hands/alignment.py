"""Works out from the hand itself how two videos line up: in time, and with the calibration."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain, product
from pathlib import Path

import numpy as np

from perception.hands.agreement import MAX_OFFSET_S, Agreement, Recording, best_agreement
from perception.hands.finder import HandFinder
from perception.hands.matching import MAX_DISAGREEMENT, Sighting
from robot_core.errors import InputError
from robot_core.stereo import PosedCamera, StereoCalibration, same_shape
from robot_core.video import read_video

_WATCH_S = (2.0, 4.0, 8.0, 16.0, 32.0, 64.0)  # Longer only while the answer is in doubt.
_TOGETHER_S = 0.1
_PERIOD_S = 0.06
_SEARCH_PERIOD_S = 0.7
_CLEAR_FIT = MAX_DISAGREEMENT / 2
_CLEARLY_LESS = 0.55


@dataclass(frozen=True)
class Alignment:
    offset: float = 0.0  # When the right video starts, in seconds by the left one's clock.
    turns: tuple[int, int] = (0, 0)  # Anticlockwise quarter turns that match the calibration.
    doubt: str = ""  # Why the offset may be wrong, if it may.


class _Opening:
    """The hands in the first seconds of a video."""

    def __init__(self, path: Path) -> None:
        frames = read_video(path)
        first = next(frames)
        self.height, self.width = first[1].shape[:2]
        self.ended = False
        self._frames, self._finder = chain([first], frames), HandFinder("lite", _SEARCH_PERIOD_S)
        self._sightings: list[Sighting] = []

    def watch(self, until: float) -> None:
        for time, rgb in self._frames:
            if not self._sightings or time - self._sightings[-1].time >= _PERIOD_S:
                self._finder.survey(time, rgb)
                self._sightings.append(Sighting(time, self._finder.hands))
            if time >= until:
                return
        self.ended = True

    def turns_to_fit(self, view: PosedCamera) -> list[int]:
        sizes = [(self.width, self.height), (self.height, self.width)]
        return [turns for turns in range(4) if same_shape(view.camera, *sizes[turns % 2])]

    def recording(self, view: PosedCamera, turns: int, name: str) -> Recording:
        width, height, sightings = self.width, self.height, self._sightings
        for _ in range(turns):
            sightings = [_turned(seen, width) for seen in sightings]
            width, height = height, width
        return Recording.of(view.resized(width, height, name), sightings)


def align_videos(
    left: Path, right: Path, calibration: StereoCalibration, offset: float | None = None
) -> Alignment:
    """Estimates the offset unless it is given. Raises if no alignment fits the calibration."""
    if offset is not None and not np.isfinite(offset):
        raise InputError(f"the offset must be a number of seconds, not {offset}")
    videos, views = (_Opening(left), _Opening(right)), (calibration.left, calibration.right)
    if left.samefile(right):
        raise InputError(f"{left} is given as both the left and the right video")
    for video, view, name in zip(videos, views, ("left", "right"), strict=True):
        if not video.turns_to_fit(view):
            view.resized(video.width, video.height, name)  # Raises, with the cause.
    lead = offset or 0.0
    with ThreadPoolExecutor(2) as pool:
        for seconds in _WATCH_S:
            untils = (seconds + max(lead, 0), seconds + max(-lead, 0))
            list(pool.map(_Opening.watch, videos, untils))
            turns, fit = _best_turns(videos, views, offset)
            # So little motion can confirm the likeliest answer, but might fit another by chance.
            likeliest = abs(fit.offset - lead) < _TOGETHER_S and turns == (0, 0)
            if _is_clear(fit) and (likeliest or seconds > _WATCH_S[0]):
                return Alignment(fit.offset, turns)
            if seconds > _WATCH_S[0] and all(video.ended for video in videos):
                break
    if np.isinf(fit.disagreement):
        doubt = f"the first {seconds:g} s hardly show a hand in both videos at once"
        if turns != (0, 0):
            raise InputError(f"a video is on its side, and {doubt} to tell which way up it goes")
        return Alignment(lead, turns, doubt if offset is None else "")
    if _best_turns(videos, views[::-1], offset)[1].disagreement < _CLEARLY_LESS * fit.disagreement:
        raise InputError("the videos fit the calibration the other way round; swap left and right")
    if fit.disagreement > MAX_DISAGREEMENT:
        tried = f"at any offset up to {MAX_OFFSET_S:g} s" if offset is None else "at this offset"
        raise InputError(
            f"both videos show a hand, but they do not fit the calibration {tried}. Was a camera "
            "moved, zoomed, mirrored or changed since then, or are these different takes?"
        )
    if offset is not None:
        return Alignment(offset, turns)
    chosen = fit.offset if fit.disagreement < _CLEARLY_LESS * fit.at_zero else 0.0
    return Alignment(chosen, turns, "the hand's motion does not single out one offset")


def _best_turns(
    videos: tuple[_Opening, _Opening], views: tuple[PosedCamera, ...], offset: float | None
) -> tuple[tuple[int, int], Agreement]:
    """The videos stay as they are unless turning them fits clearly better."""
    best = (0, 0), Agreement(0.0, np.inf, np.inf, np.inf)
    choices = product(videos[0].turns_to_fit(views[0]), videos[1].turns_to_fit(views[1]))
    for number, turns in enumerate(choices):
        left = videos[0].recording(views[0], turns[0], "left")
        right = videos[1].recording(views[1], turns[1], "right")
        fit = best_agreement(left, right, offset)
        margin = _CLEARLY_LESS if best[0] == (0, 0) else 1.0
        if number == 0 or fit.disagreement < margin * best[1].disagreement:
            best = turns, fit
        if best[0] == (0, 0) and _is_clear(best[1]):
            break
    return best


def _is_clear(fit: Agreement) -> bool:
    return bool(fit.disagreement < min(_CLEAR_FIT, _CLEARLY_LESS * fit.rival))


def _turned(seen: Sighting, width: int) -> Sighting:
    """As found in the image after one `np.rot90`."""
    hands = [replace(h, pixels=h.pixels[:, ::-1] * [1, -1] + [0, width - 1]) for h in seen.hands]
    return Sighting(seen.time, hands)

"""Tracks a hand through two videos, with one thread for each."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from perception.hands.alignment import Alignment, align_videos
from perception.hands.identity import Side
from perception.hands.matching import MAX_BRACKET_S, SIMULTANEOUS_S, Sighting
from perception.hands.networks import Model
from perception.hands.overlay import Overlay
from perception.hands.tracker import StereoHandTracker
from robot_core.hand_track import HandSample
from robot_core.poses import Array
from robot_core.stereo import StereoCalibration
from robot_core.video import read_video

type _Frame = tuple[float, Array]


def track_videos(
    left: Path,
    right: Path,
    calibration: StereoCalibration,
    *,
    alignment: Alignment | None = None,
    side: Side = "either",
    model: Model = "lite",
    overlay: Overlay | None = None,
) -> Iterator[HandSample]:
    """One sample for each frame of the left video, by its clock.

    Without `alignment`, it is estimated. `Alignment()` says that the videos start together.
    """
    alignment = alignment or align_videos(left, right, calibration)
    lefts = aligned_frames(left, 0.0, alignment.turns[0])
    rights = _Brackets(aligned_frames(right, alignment.offset, alignment.turns[1]))
    tracker = StereoHandTracker(calibration, side, model)

    def look_right(time: float) -> list[Sighting]:
        return [tracker.look("right", *frame) for frame in rights.around(time)]

    def shown(samples: list[HandSample]) -> list[HandSample]:
        if overlay:
            overlay.write(samples)
        return samples

    # The threads meet at every frame, so the result does not depend on which is faster.
    with ThreadPoolExecutor(1) as pool:
        frame = next(lefts, None)
        while frame:
            time, rgb = frame
            covered = rights.may_cover(time)
            in_right = pool.submit(look_right, time)
            in_left = tracker.look("left", time, rgb) if covered else Sighting(time, [])
            frame = next(lefts, None)  # Decoded while the other thread is still busy.
            sightings = in_right.result()
            samples = tracker.merge("left", in_left)
            for sighting in sightings:
                samples += tracker.merge("right", sighting)
            if overlay:
                overlay.hold(rgb, in_left, rights.latest[1], sightings)
            yield from shown(samples)
    yield from shown(tracker.finish())


class _Brackets:
    """Picks from a video only the frames that lie just before and after the times asked for."""

    def __init__(self, frames: Iterator[_Frame]) -> None:
        self._frames, self._ended = frames, False
        self.latest = next(frames)
        self._start, self._unread = self.latest[0], [self.latest]

    def may_cover(self, time: float) -> bool:
        over = self._ended and time > self.latest[0] + SIMULTANEOUS_S
        return time > self._start - MAX_BRACKET_S and not over

    def around(self, time: float) -> list[_Frame]:
        """Those not given before."""
        if time <= self._start - MAX_BRACKET_S:
            return []
        frames, self._unread = self._unread, []
        while self.latest[0] < time and not self._ended:
            if frame := next(self._frames, None):
                frames, self.latest = [*frames[-1:], frame], frame
            self._ended = frame is None
        return frames


def aligned_frames(path: Path, start: float, turns: int) -> Iterator[_Frame]:
    for time, rgb in read_video(path):
        # Rounding makes equal times equal, whatever each file counts them in.
        yield round(time + start, 6), np.rot90(rgb, turns)

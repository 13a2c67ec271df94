"""A prompt's video, or its two videos, as the steps of an episode."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from mimicplay_control.recording import hand_at
from perception.hands.alignment import align_videos
from perception.hands.offline import aligned_frames
from perception.hands.tracker import StereoHandTracker
from robot_core.episodes import RATE_HZ, shrunk
from robot_core.errors import InputError
from robot_core.poses import Array
from robot_core.stereo import StereoCalibration
from robot_core.video import read_video, video_duration

MAX_PROMPT_S = 300.0


def watch(
    source: Path, size: tuple[int, int], stereo: StereoCalibration, interrupt: Callable[[], None]
) -> tuple[Array, Array, Array]:
    """At 20 Hz: both views at that size, and the tracked hand's pinch and opening."""
    tracker, track = StereoHandTracker(stereo), []
    pairs: list[tuple[float, list[Array]]] = []
    with ThreadPoolExecutor(1) as second_core:
        for time, left, right in _pairs(source, stereo):
            interrupt()
            check_length(source, time)
            if time < len(pairs) / RATE_HZ - 1e-3:  # Frames between the steps are not looked at.
                continue
            looking = second_core.submit(tracker.look, "right", time, right)
            in_left, in_right = tracker.look("left", time, left), looking.result()
            track += tracker.merge("left", in_left) + tracker.merge("right", in_right)
            pair = [shrunk(left, size), shrunk(right, size)]
            pairs += [(time, pair)] * (int(time * RATE_HZ + 0.02) + 1 - len(pairs))
    if len(pairs) < RATE_HZ:
        raise InputError(f"{source} is shorter than a second")
    times, images = zip(*pairs, strict=True)
    _, pinch, opening = hand_at(track + tracker.finish(), np.array(times))
    return np.array(images), pinch, opening


def _pairs(source: Path, stereo: StereoCalibration) -> Iterator[tuple[float, Array, Array]]:
    if not source.is_dir():
        check_length(source, video_duration(source) or 0)
        lens = stereo.left.camera
        for time, frame in read_video(source):
            height, width = frame.shape[:2]
            if not np.isclose(width / height, 2 * lens.width / lens.height, rtol=0.02):
                raise InputError(
                    f"{source} is {width}x{height}, which is not the left and right views side by "
                    f"side ({2 * lens.width}x{lens.height}); for two videos, name their folder"
                )
            yield time, frame[:, : width // 2].copy(), frame[:, width - width // 2 :].copy()
        return
    videos = _video_named("left", source), _video_named("right", source)
    check_length(source, video_duration(videos[0]) or 0)
    alignment = align_videos(*videos, stereo)
    rights = aligned_frames(videos[1], alignment.offset, alignment.turns[1])
    right_time, right = next(rights)
    start = max(alignment.offset, 0)
    for time, left in aligned_frames(videos[0], 0.0, alignment.turns[0]):
        while right_time < time - 1e-3:
            if (following := next(rights, None)) is None:
                return
            right_time, right = following
        if time >= start:
            yield time - start, np.ascontiguousarray(left), np.ascontiguousarray(right)


def _video_named(view: str, folder: Path) -> Path:
    found = [path for path in folder.iterdir() if path.stem.lower() == view]
    if len(found) != 1:
        raise InputError(f"{folder} must hold one video named {view}, such as {view}.mp4")
    return found[0]


def check_length(source: Path, seconds: float) -> None:
    if seconds > MAX_PROMPT_S:
        raise InputError(f"{source} is longer than the limit of {MAX_PROMPT_S:g} s for a prompt")

"""A prompt: one recording of a task, as goal features and the path of the hand that did it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from mimicplay_control.hand_path import HandPath, bridged, is_closed
from mimicplay_control.planner import LatentPlanner
from mimicplay_control.planner_training import features_of, side_views
from mimicplay_control.recording import hand_at
from perception.hands.alignment import align_videos
from perception.hands.offline import aligned_frames
from perception.hands.tracker import StereoHandTracker
from robot_core.episodes import RATE_HZ, SUFFIXES, read_episodes, shrunk
from robot_core.errors import InputError
from robot_core.poses import Array
from robot_core.stereo import StereoCalibration
from robot_core.video import read_video, video_duration

MAX_PROMPT_S = 300.0
_BRIDGED_STEPS = 6  # In a longer gap, the planner's own idea of where the hand is serves.
_MIN_TRACKED_SHARE = 0.25  # With less, the video is of the robot.
_MIN_TRAVEL_M = 0.15
_SURE_LOGIT = 2.0


@dataclass(frozen=True)
class Prompt:
    features: Tensor  # One row a step at 20 Hz.
    path: HandPath


def load_prompt(source: Path, planner: LatentPlanner, stereo: StereoCalibration) -> Prompt:
    """From a recorded episode, a folder with left.* and right.*, or the two views side by side."""
    if source.suffix.lower() in SUFFIXES:
        episode, *others = read_episodes(source)
        if others:
            raise InputError(f"{source} holds {len(others) + 1} episodes, and a prompt is one")
        _check_length(source, len(episode) / RATE_HZ)
        pairs, by_robot = side_views(episode, planner.size.encoder), episode.by_robot
        positions, openings = episode.positions, episode.openings
    else:
        pairs, positions, openings = _watch(source, planner.size.encoder.image, stereo)
        by_robot = False
    features = features_of(planner, pairs)
    with torch.no_grad():
        places, grips = (part.cpu().numpy() for part in planner.locate(features))
    closed = settled_grips(grips)
    if (tracked := np.isfinite(openings)).mean() > _MIN_TRACKED_SHARE:
        runs = [(known, len(list(run))) for known, run in groupby(tracked)]
        trusted = np.repeat(
            [known or n <= _BRIDGED_STEPS for known, n in runs], [n for _, n in runs]
        )
        places[trusted] = bridged(positions)[trusted]
        closed[trusted] = is_closed(bridged(openings[:, None])[:, 0], by_robot)[trusted]
    if np.linalg.norm(np.ptp(places, axis=0)) < _MIN_TRAVEL_M:
        raise InputError(
            f"no hand moves in {source}; is it from this cell's left and right cameras?"
        )
    return Prompt(features, HandPath(places, closed))


def settled_grips(logits: Array) -> Array:
    """A grip changes once the planner is sure of it.

    By the time it is sure of a release the hand has left, or the video has ended. So a release is
    dated back to where the evidence turned.
    """
    sure = np.maximum.accumulate(np.arange(len(logits)) * (abs(logits) > _SURE_LOGIT))
    closed = np.asarray(logits[sure] > 0)
    for end in np.flatnonzero(closed & ~np.append(closed[1:], False)):
        last_held = sure[end] + logits[sure[end] : end + 1].cumsum().argmax()
        closed[last_held + 1 : end + 1] = False
    return closed


def _watch(
    source: Path, size: tuple[int, int], stereo: StereoCalibration
) -> tuple[Array, Array, Array]:
    tracker, track = StereoHandTracker(stereo), []
    pairs: list[tuple[float, list[Array]]] = []
    for time, left, right in _pairs(source, stereo):
        _check_length(source, time)
        if time >= len(pairs) / RATE_HZ - 1e-3:  # Frames between the steps are not looked at.
            track += tracker.add("left", time, left) + tracker.add("right", time, right)
            pair = [shrunk(left, size), shrunk(right, size)]
            pairs += [(time, pair)] * (int(time * RATE_HZ + 0.02) + 1 - len(pairs))
    if len(pairs) < RATE_HZ:
        raise InputError(f"{source} is shorter than a second")
    times, images = zip(*pairs, strict=True)
    _, pinch, opening = hand_at(track + tracker.finish(), np.array(times))
    return np.array(images), pinch, opening


def _pairs(source: Path, stereo: StereoCalibration) -> Iterator[tuple[float, Array, Array]]:
    if not source.is_dir():
        _check_length(source, video_duration(source) or 0)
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
    _check_length(source, video_duration(videos[0]) or 0)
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


def _check_length(source: Path, seconds: float) -> None:
    if seconds > MAX_PROMPT_S:
        raise InputError(f"{source} is longer than the limit of {MAX_PROMPT_S:g} s for a prompt")

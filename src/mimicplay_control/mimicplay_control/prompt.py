"""A prompt: one recording of a task, as goal features and the path of the hand that did it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from scipy.ndimage import binary_closing

from mimicplay_control.hand_path import HandPath, bridged, is_closed
from mimicplay_control.images import side_views
from mimicplay_control.model import Model
from mimicplay_control.prompt_video import check_length, watch
from robot_core.episodes import RATE_HZ, SUFFIXES, read_episodes
from robot_core.errors import InputError
from robot_core.poses import Array
from robot_core.stereo import StereoCalibration

_BRIDGED_STEPS = 6  # In a longer gap, the planner's own idea of where the hand is serves.
_MIN_TRACKED_SHARE = 0.25  # With less, the video is of the robot.
_ROBOT_REGRIP_STEPS = 19
_MIN_TRAVEL_M = 0.15
_SURE_LOGIT = 2.0
_KEPT = 16


@dataclass(frozen=True)
class Prompt:
    features: Array  # One row a step at 20 Hz.
    path: HandPath


class Prompts:
    """Reading a video takes seconds, so the last few are kept until their files change."""

    def __init__(self, model: Model, stereo: StereoCalibration) -> None:
        self._model, self._stereo = model, stereo
        self._kept: dict[object, Prompt] = {}
        self._reading = threading.Lock()

    def get(self, source: Path, interrupt: Callable[[], None] = lambda: None) -> Prompt:
        files = sorted(source.iterdir()) if source.is_dir() else [source]
        states = [file.stat() for file in files if file.exists()]
        key = source, *((state.st_ino, state.st_ctime_ns) for state in states)
        while not self._reading.acquire(timeout=0.05):
            interrupt()
        try:
            if key not in self._kept:
                self._kept[key] = load_prompt(source, self._model, self._stereo, interrupt)
                self._kept = dict(list(self._kept.items())[-_KEPT:])
            return self._kept[key]
        finally:
            self._reading.release()


def load_prompt(
    source: Path,
    model: Model,
    stereo: StereoCalibration,
    interrupt: Callable[[], None] = lambda: None,
) -> Prompt:
    """From a recorded episode, a folder with left.* and right.*, or the two views side by side."""
    if source.suffix.lower() in SUFFIXES:
        episode, *others = read_episodes(source)
        if others:
            raise InputError(f"{source} holds {len(others) + 1} episodes, and a prompt is one")
        check_length(source, len(episode) / RATE_HZ)
        pairs, by_robot = side_views(episode, model.side_size), episode.by_robot
        positions, openings = episode.positions, episode.openings
    else:
        pairs, positions, openings = watch(source, model.side_size.image, stereo, interrupt)
        by_robot = False
    features, places, grips = model.see(pairs)
    closed = settled_grips(grips)
    if (tracked := np.isfinite(openings)).mean() > _MIN_TRACKED_SHARE:
        runs = [(known, len(list(run))) for known, run in groupby(tracked)]
        trusted = np.repeat(
            [known or n <= _BRIDGED_STEPS for known, n in runs], [n for _, n in runs]
        )
        places[trusted] = bridged(positions)[trusted]
        closed[trusted] = is_closed(bridged(openings[:, None])[:, 0], by_robot)[trusted]
    else:
        closed = without_quick_regrips(closed)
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


def without_quick_regrips(closed: Array) -> Array:
    """The arm cannot let go and grip again within a second, so such a gap is a misreading."""
    return np.asarray(closed | binary_closing(closed, np.ones(_ROBOT_REGRIP_STEPS)))

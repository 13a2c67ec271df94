"""Turning what the cell senses into episodes, live or in simulation."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from mimicplay_control.senses import Senses, Views
from robot_core import episodes
from robot_core.episode_writer import EpisodeWriter
from robot_core.errors import InputError
from robot_core.hand_track import HandSample
from robot_core.poses import Array

IMAGE_SIZE = (128, 96)
_STILL_FINGERS_M = 0.0005
_MAX_SPAN_S = 0.11  # Two frames dropped in a row are bridged; more is a gap.


class Recording:
    """Give it a person's hand samples and views, or the robot's senses and actions."""

    def __init__(self, writer: EpisodeWriter, image_size: tuple[int, int] = IMAGE_SIZE) -> None:
        self._writer, self._size = writer, image_size
        self.hand: list[HandSample] = []
        self._seen_at: list[float] = []  # A person's steps, by when their images were taken.
        self._opening_m = 0.0

    @property
    def steps(self) -> int:
        return self._writer.steps

    def add_person(self, views: Views) -> None:
        self._append(views, {})
        self._seen_at.append((views.stamps["left"] + views.stamps["right"]) / 2)

    def add_robot(self, senses: Senses, action: Array) -> None:
        pose, finger = senses.base_from_tcp, senses.opening / 2
        numbers = {
            "actions": action,
            f"obs/{episodes.POSITION}": pose[:3, 3],
            f"obs/{episodes.QUATERNION}": Rotation.from_matrix(pose[:3, :3]).as_quat(),
            f"obs/{episodes.FINGERS}": np.array([finger, -finger]),
            "obs/robot0_joint_pos": senses.joints,
        }
        self._append(senses, numbers)
        self._opening_m = senses.opening

    def fingers_move(self, opening_m: float) -> bool:
        return self.steps > 0 and abs(opening_m - self._opening_m) > _STILL_FINGERS_M

    def keep(self, name: str | None = None, undecided: bool = False) -> Path:
        if not self._seen_at:
            return self._writer.keep({}, name, undecided)
        if not any(sample.tracked for sample in self.hand):
            raise InputError("no hand was tracked in this episode")
        palm, pinch, opening = hand_at(self.hand, np.array(self._seen_at))
        columns = {episodes.PALM: palm, episodes.PINCH: pinch, episodes.OPENING: opening}
        return self._writer.keep(
            {f"obs/{key}": value for key, value in columns.items()}, name, undecided
        )

    def _append(self, views: Views, numbers: dict[str, Array]) -> None:
        images = {
            f"obs/{episodes.IMAGE_KEYS[view]}": episodes.shrunk(image, self._size)
            for view, image in views.images.items()
        }
        stamps = {f"image_time/{view}": stamp for view, stamp in views.stamps.items()}
        self._writer.append(images, {"time": views.time, **stamps, **numbers})


def hand_at(track: list[HandSample], times: Array) -> tuple[Array, Array, Array]:
    """The palm, pinch and opening, between the samples either side; NaN if either is a gap."""
    known = np.array([sample.time for sample in track])
    rows = np.array([[*sample.palm, *sample.pinch, sample.opening] for sample in track])
    values = np.column_stack([np.interp(times, known, c, np.nan, np.nan) for c in rows.T])
    after = np.searchsorted(known, times).clip(0, len(known) - 1)
    values[known[after] - known[(after - 1).clip(0)] > _MAX_SPAN_S] = np.nan
    return values[:, :3], values[:, 3:6], values[:, 6]

"""Recorded episodes, read from robomimic-style HDF5 files: ours, robomimic's and MimicPlay's."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import cv2
import h5py
import numpy as np
from pydantic import ValidationError

from robot_core.errors import InputError, describe
from robot_core.poses import Array
from robot_core.setup import Setup

FORMAT, VERSION = "pickplay episodes", 1
RATE_HZ = 20.0
MAX_STEPS = round(3600 * RATE_HZ)
SUFFIXES = (".hdf5", ".h5")
IMAGE_KEYS = {
    "left": "agentview_image",
    "right": "agentview_image_2",
    "wrist": "robot0_eye_in_hand_image",
}
POSITION, QUATERNION, FINGERS = "robot0_eef_pos", "robot0_eef_quat", "robot0_gripper_qpos"
PALM, PINCH, OPENING = "hand_palm", "hand_pinch", "hand_opening"


class Kind(StrEnum):
    PLAY = "play"
    DEMO = "demo"
    PROMPT = "prompt"


@dataclass(frozen=True, eq=False)
class Episode:
    """One row a step. Images stay on disk until they are asked for."""

    file: Path
    name: str
    kind: Kind
    task: str  # For people to read; no model sees it.
    setup: Setup | None  # None in other people's files.
    positions: Array  # The tool centre point, or a person's pinch; NaN in a gap.
    openings: Array
    quaternions: Array | None  # xyzw; None for a person.
    actions: Array | None
    views: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.positions)

    def __str__(self) -> str:
        return f"{self.file}:{self.name}"

    @property
    def by_robot(self) -> bool:
        return self.quaternions is not None

    @property
    def tracked(self) -> Array:
        return np.asarray(np.isfinite(self.positions).all(axis=1) & np.isfinite(self.openings))

    def images(self, view: str, size: tuple[int, int]) -> Array:
        """RGB, as (steps, height, width, 3) for a size of (width, height)."""
        if view not in self.views:
            raise InputError(f"{self} has no {view} camera (obs/{IMAGE_KEYS[view]})")
        images = np.empty((len(self), size[1], size[0], 3), np.uint8)
        with _opened(self.file) as file:
            stored = file["data"][self.name]["obs"][IMAGE_KEYS[view]]
            for step in range(len(self)):
                images[step] = shrunk(stored[step], size)
        return images


def shrunk(image: Array, size: tuple[int, int]) -> Array:
    while (np.array(image.shape[1::-1]) >= 2 * np.array(size)).all():  # Halving is far quicker.
        halved = image.shape[1] // 2, image.shape[0] // 2
        image = cv2.resize(image, halved, interpolation=cv2.INTER_AREA)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def episode_files(path: Path) -> list[Path]:
    """The file itself, or those in the folder and below it."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if not path.is_dir():
        return [path]
    files = [p for p in sorted(path.rglob("[!.]*")) if p.suffix.lower() in SUFFIXES]
    if not files:
        raise InputError(f"{path} holds no .hdf5 files")
    return files


def load_episodes(paths: Sequence[Path]) -> list[Episode]:
    files = {file.resolve(): file for path in paths for file in episode_files(path)}
    return [episode for file in files.values() for episode in read_episodes(file)]


def read_episodes(path: Path) -> list[Episode]:
    with _opened(path) as file:
        if (version := file.attrs.get("format_version", VERSION)) != VERSION:
            raise InputError(
                f"{path} has format version {version}, and this release reads version {VERSION}; "
                "upgrade Pickplay"
            )
        if not file.get("data"):
            raise InputError(f"{path} has no episodes under data/; is it a robomimic file?")
        names = sorted(file["data"], key=lambda name: [*map(int, re.findall(r"\d+", name))])
        if not names:
            raise InputError(f"{path} has no episodes under data/")
        return [_read(path, name, file["data"][name]) for name in names]


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, "r") as file:
            yield file
    except ValidationError as error:
        raise InputError(f"{path} has a malformed setup: {describe(error)}") from None
    except (OSError, KeyError, ValueError, RuntimeError) as error:
        raise InputError(f"{path} is cut short, damaged or not HDF5: {error}") from None


def _read(path: Path, name: str, group: h5py.Group) -> Episode:
    by_robot = f"obs/{PINCH}" not in group
    position_key = f"obs/{POSITION if by_robot else PINCH}"
    steps = len(group.get(position_key, ()))

    def column(key: str, *shape: int) -> Array:
        if key not in group:
            raise InputError(f"{path}:{name} has no {key}")
        if not 2 <= steps <= MAX_STEPS:
            raise InputError(f"{path}:{name} has {steps} steps; the limits are 2 and {MAX_STEPS:,}")
        if group[key].shape != (steps, *shape):
            why = f"{key} has the shape {group[key].shape}, not {(steps, *shape)}"
            raise InputError(f"{path}:{name}: {why}")
        values = np.array(group[key], np.float32)
        if by_robot and not np.isfinite(values).all():
            raise InputError(f"{path}:{name}: {key} holds numbers that are not finite")
        return values

    positions = column(position_key, 3)
    views = tuple(view for view, key in IMAGE_KEYS.items() if f"obs/{key}" in group)
    for stored in (group["obs"][IMAGE_KEYS[view]] for view in views):
        if stored.dtype != np.uint8 or stored.shape[::3] != (steps, 3) or stored.ndim != 4:
            why = f"must be {steps} RGB images of uint8, not {stored.dtype} {stored.shape}"
            raise InputError(f"{path}: {stored.name} {why}")
    kind = Kind(group.attrs.get("kind", Kind.DEMO))
    return Episode(
        path,
        name,
        kind,
        str(group.attrs.get("task", "")),
        Setup.model_validate_json(group.attrs["setup"]) if "setup" in group.attrs else None,
        positions,
        abs(column(f"obs/{FINGERS}", 2)).sum(axis=1) if by_robot else column(f"obs/{OPENING}"),
        column(f"obs/{QUATERNION}", 4) if by_robot else None,
        column("actions", 7) if kind == Kind.DEMO else None,
        views,
    )

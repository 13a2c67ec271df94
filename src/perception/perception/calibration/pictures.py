"""Finds the board in two cameras' images or videos, and pairs what was taken together."""

import glob
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from perception.calibration.boards import Chessboard, Corners
from robot_core.camera import MAX_PIXELS
from robot_core.errors import InputError
from robot_core.poses import Array
from robot_core.video import read_video, video_duration

MAX_PICTURES = 300  # From each camera. A longer video is sampled evenly.
_IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp"}
_SHORT_VIDEO_S, _VIDEO_STEP_S = 3.0, 0.25
_STILL_PX = 1.0
_ENOUGH_STILL = 12


@dataclass(frozen=True)
class Pictures:
    """What one camera saw of the board, at moments that it shares with the other camera."""

    name: str
    size: tuple[int, int]  # Width and height.
    corners: list[Corners | None]


def find_boards(
    board: Chessboard, left: Path, right: Path, offset: float = 0.0
) -> tuple[Pictures, Pictures]:
    """Each source is a video, a folder of images, one image, or a pattern such as `left*.png`."""
    paths = _images_in(left), _images_in(right)
    if bool(paths[0]) != bool(paths[1]):
        raise InputError("give two videos or two sets of images, not one of each")
    sources: list[Iterable[Array]]
    if paths[0]:
        sources = [map(_read_grey, side) for side in _paired(*paths)]
    else:
        times = _shared_times(left, right, offset)
        sources = [_frames_at(left, times), _frames_at(right, times - offset)]
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(_search, [board, board], ["left", "right"], sources)
    count = min(len(one.corners), len(other.corners))
    kept = list(range(count)) if paths[0] else _steadiest(one, other, count)
    return _only(one, kept), _only(other, kept)


def _images_in(source: Path) -> list[Path]:
    """In the order of their numbers. None for a video."""
    if source.is_file():
        return [source] if source.suffix.lower() in _IMAGE_SUFFIXES else []
    entries = source.iterdir() if source.is_dir() else map(Path, glob.glob(str(source)))  # noqa: PTH207
    paths = [p for p in entries if p.suffix.lower() in _IMAGE_SUFFIXES and p.name[0] != "."]
    if not paths:
        raise InputError(f"{source} is not a video, and holds or matches no images")
    if len(paths) > MAX_PICTURES:
        raise InputError(f"{source} has {len(paths)} images; the limit is {MAX_PICTURES}")
    return sorted(paths, key=lambda path: (_numbers_in(path), path))


def _numbers_in(path: Path) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", path.stem)]


def _paired(left: list[Path], right: list[Path]) -> tuple[list[Path], list[Path]]:
    if {path.resolve() for path in left} & {path.resolve() for path in right}:
        raise InputError("the same image is given for both cameras; try patterns such as 'left*'")
    if len(left) == len(right):
        return left, right
    lefts, rights = ({tuple(_numbers_in(p)[-1:]): p for p in side} for side in (left, right))
    shared = sorted(lefts.keys() & rights.keys())
    if not shared or len(lefts) < len(left) or len(rights) < len(right):
        raise InputError(
            f"there are {len(left)} left and {len(right)} right images, and their names do not "
            "end in numbers that pair them"
        )
    return [lefts[number] for number in shared], [rights[number] for number in shared]


def _read_grey(path: Path) -> Array:
    try:
        with Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise InputError(f"{path} has more than {MAX_PIXELS:,} pixels")
            shades = np.asarray(ImageOps.exif_transpose(image).convert("F"))
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    return np.asarray(np.rint(shades * 255 / max(shades.max(), 255)), np.uint8)  # From 16 bits too.


def _shared_times(left: Path, right: Path, offset: float) -> Array:
    durations = [video_duration(path) or MAX_PICTURES * _VIDEO_STEP_S for path in (left, right)]
    start, end = max(0.0, offset), min(durations[0], durations[1] + offset)
    if not (np.isfinite(offset) and start < end):
        raise InputError(f"with an offset of {offset:g} s, the videos do not overlap")
    # A very short video is a set of stills, in which every frame counts.
    step = 1 / 30 if end - start < _SHORT_VIDEO_S else _VIDEO_STEP_S
    return np.arange(start, end, max(step, (end - start) / MAX_PICTURES))


def _frames_at(path: Path, times: Array) -> Iterator[Array]:
    """The nearest frame to each time, until the video ends."""
    frames = read_video(path)
    before = after = next(frames)
    for time in times:
        while after[0] < time - 1e-3:
            if (frame := next(frames, None)) is None:
                return
            before, after = after, frame
        nearest = before if time - before[0] < after[0] - time else after
        yield cv2.cvtColor(nearest[1], cv2.COLOR_RGB2GRAY)


def _search(board: Chessboard, name: str, images: Iterable[Array]) -> Pictures:
    sizes, corners = set(), []
    for grey in images:
        sizes.add((grey.shape[1], grey.shape[0]))
        if len(sizes) > 1:
            both = " and ".join(f"{width}x{height}" for width, height in sorted(sizes))
            raise InputError(f"the {name} images differ in size: {both}")
        corners.append(board.find(grey))
    if not any(corners):
        raise InputError(
            f"none of the {len(corners)} {name} pictures shows {board}. A chessboard is counted "
            "by its inner corners and must be wholly in view; a ChArUco board by its squares"
        )
    return Pictures(name, sizes.pop(), corners)


def _steadiest(left: Pictures, right: Pictures, count: int) -> list[int]:
    """A board at rest is in one place for both cameras, however their clocks differ."""

    def rests(corners: list[Corners | None]) -> bool:
        first, middle, last = corners
        return bool(middle and max(middle.shift(first), middle.shift(last)) < _STILL_PX)

    still = [
        moment
        for moment in range(1, count - 1)
        if all(rests(side.corners[moment - 1 : moment + 2]) for side in (left, right))
    ]
    pauses = sum(moment - 1 not in still for moment in still)
    # The first moment stays, as it may tie the cameras to the base.
    return [0, *still] if pauses >= _ENOUGH_STILL else list(range(count))


def _only(pictures: Pictures, moments: list[int]) -> Pictures:
    return Pictures(pictures.name, pictures.size, [pictures.corners[moment] for moment in moments])

"""Chessboards and ChArUco boards, and finding their corners in an image.

A board is upright with a black square at its top left, or for ChArUco as it was printed. Its
inner corners are then numbered like words on a page. Its frame has the first at the origin, x to
the right, y up, and z out of the printed face.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from robot_core.errors import InputError
from robot_core.poses import Array

_MAX_CORNERS_A_SIDE = 50
_SEARCH_PX = 1280  # Larger images are searched reduced, and refined in full.
_MIN_CORNERS = 8
_REFINED = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 50, 1e-3)


@dataclass(frozen=True)
class Corners:
    ids: Array  # Ascending.
    pixels: Array  # (N, 2) float32

    def shift(self, other: "Corners | None") -> float:
        """The mean distance in pixels to the same corners in another picture."""
        if other is None:
            return np.inf
        _, ours, theirs = np.intersect1d(self.ids, other.ids, return_indices=True)
        apart = np.linalg.norm(self.pixels[ours] - other.pixels[theirs], axis=1)
        return float(apart.mean()) if len(apart) else np.inf


@dataclass(frozen=True)
class Chessboard:
    columns: int  # Of inner corners.
    rows: int
    square: float  # metres

    def __post_init__(self) -> None:
        if (
            not 3
            <= min(self.columns, self.rows)
            <= max(self.columns, self.rows)
            <= _MAX_CORNERS_A_SIDE
        ):
            raise InputError(f"a board needs 3 to {_MAX_CORNERS_A_SIDE} inner corners each way")
        if not 0.002 <= self.square <= 0.5:
            raise InputError(f"a square of {self.square:g} m is unlikely; 25 mm is written 0.025")

    def __str__(self) -> str:
        return f"a chessboard of {self.columns}x{self.rows} inner corners"

    @cached_property
    def points(self) -> Array:
        rows, columns = np.divmod(np.arange(self.rows * self.columns), self.columns)
        return np.asarray(np.column_stack([columns, -rows, 0 * rows]) * self.square, np.float32)

    @property
    def has_one_way_up(self) -> bool:
        return (self.columns + self.rows) % 2 == 1

    def is_enough(self, ids: Array) -> bool:
        """Whether these corners fix the board's pose, which a row of them does not."""
        if len(ids) < _MIN_CORNERS:
            return False
        return bool(np.linalg.eigvalsh(np.cov(self.points[ids, :2].T))[0] > 0.2 * self.square**2)

    def readings(self, corners: Corners) -> list[Corners]:
        """Every numbering that these corners may have had in another view."""
        if self.has_one_way_up:
            return [corners]
        grid = corners.pixels.reshape(self.rows, self.columns, 2)
        turns = range(0, 4, 1 if self.rows == self.columns else 2)
        return [Corners(corners.ids, np.rot90(grid, turn).reshape(-1, 2)) for turn in turns]

    def find(self, grey: Array) -> Corners | None:
        scale = min(1.0, _SEARCH_PX / max(grey.shape))
        small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        flags = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE
        found, pixels = cv2.findChessboardCorners(
            small, (self.columns, self.rows), flags=flags | cv2.CALIB_CB_FAST_CHECK
        )
        if not found:
            return None
        grid = _upright(grey, (pixels.reshape(self.rows, self.columns, 2) + 0.5) / scale - 0.5)
        spacing = min(np.linalg.norm(np.diff(grid, axis=axis), axis=2).min() for axis in (0, 1))
        # A window that reaches the next corner is drawn to it.
        reach = int(np.clip(spacing / 3, 2, 11 / scale))
        rough = np.ascontiguousarray(grid.reshape(-1, 1, 2), np.float32)
        pixels = cv2.cornerSubPix(grey, rough, (reach, reach), (-1, -1), _REFINED)
        return Corners(np.arange(len(self.points)), pixels.reshape(-1, 2))


@dataclass(frozen=True)
class CharucoBoard(Chessboard):
    marker: float  # metres
    dictionary: str = "4X4_1000"  # The smaller dictionaries of a family are its first markers.
    legacy: bool = False  # The layout that OpenCV drew before 4.6.

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.marker < self.square:
            raise InputError("a ChArUco board's markers must be smaller than its squares")
        if len(self._markers.bytesList) < (self.columns + 1) * (self.rows + 1) // 2:
            raise InputError(f"the dictionary {self.dictionary} has too few markers for {self}")

    def __str__(self) -> str:
        return f"a ChArUco board of {self.columns + 1}x{self.rows + 1} squares ({self.dictionary})"

    @property
    def has_one_way_up(self) -> bool:
        return True

    def find(self, grey: Array) -> Corners | None:
        pixels, ids, *_ = self._detector.detectBoard(grey)
        if ids is None or not self.is_enough(ids.ravel()):
            return None
        order = ids.ravel().argsort()
        return Corners(ids.ravel()[order], pixels.reshape(-1, 2)[order])

    @cached_property
    def _markers(self) -> cv2.aruco.Dictionary:
        known = {name[5:].upper(): name for name in dir(cv2.aruco) if name.startswith("DICT_")}
        name = known.get(self.dictionary.upper().removeprefix("DICT_"))
        if name is None:
            raise InputError(f"the dictionary {self.dictionary} is none of {', '.join(known)}")
        return cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, name))

    @cached_property
    def _detector(self) -> cv2.aruco.CharucoDetector:
        squares = (self.columns + 1, self.rows + 1)
        layout = cv2.aruco.CharucoBoard(squares, self.square, self.marker, self._markers)
        layout.setLegacyPattern(self.legacy)
        return cv2.aruco.CharucoDetector(layout)


def _upright(grey: Array, grid: Array) -> Array:
    """Renumber corners (rows, columns, 2). OpenCV starts from whichever end suits the image."""
    across, down = grid[0, -1] - grid[0, 0], grid[-1, 0] - grid[0, 0]
    if across[0] * down[1] < across[1] * down[0]:
        grid = grid[::-1]
    columns, rows = np.rint((grid[:-1, :-1] + grid[1:, 1:]) / 2).astype(int).transpose(2, 0, 1)
    shades = grey[rows, columns]
    like_first = np.indices(shades.shape).sum(0) % 2 == 0
    return grid if shades[like_first].mean() < shades[~like_first].mean() else grid[::-1, ::-1]

"""One camera's lens from pictures of a board, and the board's pose before a known lens."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from perception.calibration.boards import Chessboard, Corners
from perception.calibration.pictures import Pictures
from robot_core.camera import Camera
from robot_core.errors import InputError
from robot_core.poses import Array, make_pose, transform

MIN_VIEWS = 8
_MAX_VIEWS = 40  # More cost time as their cube, and add little.
_DISTINCT = 0.01  # Of the image's width, in the mean shift of the corners.
_MIN_COVERAGE, _WIDE_COVERAGE = 0.1, 0.4
_MIN_TILT_DEG = 15.0
_MAX_FOCAL_DOUBT = 0.02
_OUTLIER, _NEGLIGIBLE_PX = 3.0, 0.5


def distinct(views: list[Corners], width: int) -> list[int]:
    """Indices of the most varied views, so that a board held still counts once."""
    apart, chosen = np.full(len(views), np.inf), list[int]()
    while len(chosen) < _MAX_VIEWS and apart.max(initial=0) > _DISTINCT * width:
        chosen.append(int(apart.argmax()))
        apart = np.minimum(apart, [view.shift(views[chosen[-1]]) for view in views])
    return sorted(chosen)


def usual(errors_px: Array) -> Array:
    """Which views are not far worse than most, as blurred or mispaired ones are."""
    return np.asarray(errors_px <= max(_OUTLIER * float(np.median(errors_px)), _NEGLIGIBLE_PX))


def fit_lens(board: Chessboard, pictures: Pictures) -> Camera:
    """Raises if the pictures cannot determine the lens, however small their residual."""
    name, (width, height) = pictures.name, pictures.size
    found = [corners for corners in pictures.corners if corners]
    views = [found[index] for index in distinct(found, width)]
    if len(views) < MIN_VIEWS:
        raise InputError(
            f"the {name} camera sees the board in {len(found)} of {len(pictures.corners)} "
            f"pictures, in {len(views)} different places; at least {MIN_VIEWS} are needed"
        )
    hull = cv2.convexHull(np.concatenate([view.pixels for view in views]))
    coverage = cv2.contourArea(hull) / (width * height)
    if coverage < _MIN_COVERAGE:
        raise InputError(
            f"the board covers only {coverage:.0%} of the {name} image over all pictures; "
            "bring it closer, and take it to the edges"
        )
    # Judged with a typical lens, as the fit itself may invent tilt when there is none.
    typical = Camera.from_field_of_view(
        width, height, 2 * np.arctan(height / max(width, height) / 2)
    )
    normals = np.array([locate(board, typical, view)[:3, 2] for view in views])
    tilt = np.degrees(np.arccos((normals @ normals.T).min().clip(-1, 1)))
    if tilt < _MIN_TILT_DEG:
        raise InputError(
            f"the board's tilt varies by only {tilt:.0f} degrees in the {name} pictures, which "
            "leaves the focal length open; lean it about 30 degrees in several directions"
        )
    # The highest term swings wildly outside the area that the board has covered.
    flags = 0 if coverage > _WIDE_COVERAGE else cv2.CALIB_FIX_K3
    matrix, terms, doubt, errors = _calibrate(board, views, pictures.size, flags)
    if not usual(errors).all():
        views = [view for view, good in zip(views, usual(errors), strict=True) if good]
        matrix, terms, doubt, errors = _calibrate(board, views, pictures.size, flags)
    if not doubt <= _MAX_FOCAL_DOUBT:
        raise InputError(
            f"the {name} focal length is uncertain by {doubt:.1%}, with a residual of "
            f"{np.median(errors):.2f} px; use a flat, rigid board, nearer and at more angles"
        )
    return Camera.from_matrix(matrix, width, height, terms)


def locate(board: Chessboard, camera: Camera, corners: Corners) -> Array:
    """`camera_from_board`."""
    points = board.points[corners.ids]
    _, turn, shift = cv2.solvePnP(
        points, corners.pixels, camera.matrix, np.array(camera.distortion)
    )
    return pose_of(np.append(turn, shift))


def pose_of(turn_and_shift: Array) -> Array:
    return make_pose(Rotation.from_rotvec(turn_and_shift[:3]).as_matrix(), turn_and_shift[3:])


def residuals(board: Chessboard, camera: Camera, pose: Array, corners: Corners) -> Array:
    """In pixels, (N, 2), if the board is at `pose` in the camera's frame."""
    points = transform(pose, board.points[corners.ids].astype(float))
    return np.asarray(camera.project(points) - corners.pixels)


def rms(offsets: Array) -> float:
    return float(np.sqrt((offsets**2).sum(-1).mean()))


def _calibrate(
    board: Chessboard, views: list[Corners], size: tuple[int, int], flags: int
) -> tuple[Array, Array, float, Array]:
    points, pixels = [board.points[view.ids] for view in views], [view.pixels for view in views]
    _, matrix, terms, _, _, deviations, _, errors = cv2.calibrateCameraExtended(
        points, pixels, size, np.eye(3), np.zeros(5), flags=flags
    )
    return matrix, terms, float(deviations.ravel()[0] / abs(matrix[0, 0])), errors.ravel()

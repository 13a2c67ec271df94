"""Where the right camera is as seen from the left, from pictures of a board in both."""

from dataclasses import dataclass

import cv2
import numpy as np

from perception.calibration.boards import Chessboard, Corners
from perception.calibration.intrinsics import distinct, fit_lens, locate, residuals, rms, usual
from perception.calibration.pictures import Pictures
from robot_core.camera import Camera
from robot_core.errors import InputError
from robot_core.poses import Array, invert, make_pose
from robot_core.stereo import PosedCamera, StereoCalibration, resized

MAX_RMS_PX = 1.0
MIN_PAIRS = 5
_MIN_AGREEING = 0.6
_SAME_PLACE = 0.02  # Of the image's width: how well one pair must predict another.

type _Pair = tuple[Corners, Corners]


@dataclass(frozen=True)
class StereoFit:
    calibration: StereoCalibration  # In the left camera's frame.
    rms_px: float
    pairs: int
    rejected: int


def fit_stereo(
    board: Chessboard,
    left: Pictures,
    right: Pictures,
    known: tuple[Camera | None, Camera | None] = (None, None),
    max_rms_px: float = MAX_RMS_PX,
) -> StereoFit:
    """Intrinsics that are `known` are kept as they are."""
    one, other = (
        resized(camera, *side.size, side.name) if camera else fit_lens(board, side)
        for camera, side in zip(known, (left, right), strict=True)
    )
    shared = [
        (a, b)
        for a, b in zip(left.corners, right.corners, strict=True)
        if a and b and board.is_enough(np.intersect1d(a.ids, b.ids))
    ]
    varied = [shared[index] for index in distinct([a for a, _ in shared], one.width)]
    if len(varied) < MIN_PAIRS:
        raise InputError(
            f"both cameras see the board at once in {len(varied)} different places; at least "
            f"{MIN_PAIRS} are needed"
        )
    pairs = _agreeing(board, one, other, varied)
    _check_agreement(len(pairs), len(varied))
    _, errors = _fit(board, one, other, pairs)
    pairs = [pair for pair, good in zip(pairs, usual(errors), strict=True) if good]
    _check_agreement(len(pairs), len(varied))
    calibration, errors = _fit(board, one, other, pairs)
    corners = [len(np.intersect1d(a.ids, b.ids)) for a, b in pairs]
    rms_px = float(np.sqrt(np.average(errors**2, weights=corners)))
    if not rms_px <= max_rms_px:
        raise InputError(
            f"the residual is {rms_px:.2f} px, above the limit of {max_rms_px:g}; "
            + ("are the given intrinsics those of these cameras, and " if any(known) else "")
            + "is the board flat, sharp, and at rest when it is taken?"
        )
    return StereoFit(calibration, rms_px, len(pairs), len(varied) - len(pairs))


def _agreeing(board: Chessboard, left: Camera, right: Camera, pairs: list[_Pair]) -> list[_Pair]:
    """The largest group of pairs that put the cameras in one place.

    This also settles which way round each camera has read a symmetrical board.
    """
    poses = [locate(board, left, a) for a, _ in pairs]
    readings = [board.readings(b) for _, b in pairs]

    def supporters(right_from_left: Array) -> list[_Pair]:
        group = []
        for (a, _), pose, options in zip(pairs, poses, readings, strict=True):
            errors = [rms(residuals(board, right, right_from_left @ pose, b)) for b in options]
            if min(errors) < _SAME_PLACE * right.width:
                group.append((a, options[int(np.argmin(errors))]))
        return group

    guesses = [
        locate(board, right, b) @ invert(pose)
        for pose, options in zip(poses, readings, strict=True)
        for b in options
    ]
    return max(map(supporters, guesses), key=len)


def _check_agreement(agreeing: int, pairs: int) -> None:
    if agreeing < max(MIN_PAIRS, _MIN_AGREEING * pairs):
        raise InputError(
            f"only {agreeing} of {pairs} pairs agree on where the cameras are. Were the two "
            "pictures of each pair taken together, with neither camera moving? For videos, rest "
            "the board for a second in each place, or give their offset"
        )


def _fit(
    board: Chessboard, left: Camera, right: Camera, pairs: list[_Pair]
) -> tuple[StereoCalibration, Array]:
    """The calibration, and each pair's residual."""
    points, in_left, in_right = [], [], []
    for a, b in pairs:
        ids, of_a, of_b = np.intersect1d(a.ids, b.ids, return_indices=True)
        points.append(board.points[ids])
        in_left.append(a.pixels[of_a])
        in_right.append(b.pixels[of_b])
    terms = [np.array(camera.distortion or (0.0,) * 5) for camera in (left, right)]
    longest = max(map(len, terms))
    terms = [np.pad(lens, (0, longest - len(lens))) for lens in terms]
    # Without its flag, OpenCV drops the terms of a longer model even though they are fixed.
    models = {
        8: cv2.CALIB_RATIONAL_MODEL,
        12: cv2.CALIB_THIN_PRISM_MODEL,
        14: cv2.CALIB_TILTED_MODEL,
    }
    flags = cv2.CALIB_FIX_INTRINSIC + sum(flag for n, flag in models.items() if n <= longest)
    result = cv2.stereoCalibrateExtended(
        *(points, in_left, in_right, left.matrix, terms[0], right.matrix, terms[1]),
        *((left.width, left.height), np.eye(3), np.zeros(3)),
        flags=flags,
    )
    left_from_right = invert(make_pose(result[5], result[6].ravel()))
    calibration = StereoCalibration(
        PosedCamera(left, np.eye(4)), PosedCamera(right, left_from_right)
    )
    return calibration, np.sqrt((np.asarray(result[-1]) ** 2).mean(1))

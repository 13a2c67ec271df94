"""Ties a stereo calibration to the arm's base, by one pair with the board at a known place."""

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from perception.calibration.boards import Chessboard
from perception.calibration.intrinsics import locate, pose_of, residuals, rms
from perception.calibration.pictures import Pictures
from robot_core.errors import InputError
from robot_core.poses import Array, invert, make_pose, transform, yaw_rotation
from robot_core.stereo import PosedCamera, StereoCalibration

_MAX_TOUCH_ERROR_M = 0.004
_MAX_DISTANCE_M = 5.0
_FACE_DOWN = -0.5


def lying_board(board: Chessboard, position: Array, yaw: float) -> Array:
    """`base_from_board` for a level board, face up, with its first corner at `position`."""
    _check(board, position, yaw)
    return make_pose(yaw_rotation(yaw), position)


def touched_board(board: Chessboard, touched: Array) -> Array:
    """`base_from_board`, from the top left, top right and bottom left inner corners (3, 3)."""
    _check(board, touched)
    corners = board.points[[0, board.columns - 1, -board.columns]].astype(float)
    measured, printed = (np.linalg.norm(p - np.roll(p, -1, 0), axis=1) for p in (touched, corners))
    if abs(measured - printed).max() > _MAX_TOUCH_ERROR_M:
        found, wanted = (", ".join(f"{1000 * d:.0f}" for d in s) for s in (measured, printed))
        raise InputError(
            f"the touched corners are {found} mm apart, but the board's are {wanted}; touch the "
            "top left, top right and bottom left inner corners in turn, and measure a square"
        )
    turn, _ = Rotation.align_vectors(touched - touched.mean(0), corners - corners.mean(0))
    if turn.as_matrix()[2, 2] < _FACE_DOWN:
        raise InputError("the touched corners put the board face down; they are in mirrored order")
    turned = make_pose(turn.as_matrix())
    return make_pose(turn.as_matrix(), (touched - transform(turned, corners)).mean(0))


def tie_to_base(
    calibration: StereoCalibration,
    board: Chessboard,
    pictures: tuple[Pictures, Pictures],
    base_from_board: Array,
    max_rms_px: float,
) -> StereoCalibration:
    """The first of the `pictures` show the board at `base_from_board`."""
    seen = []
    for view, side in zip((calibration.left, calibration.right), pictures, strict=True):
        if not side.corners[0]:
            raise InputError(
                f"the board is not found in the {side.name} picture that ties it to the base: "
                "the first one, unless an anchor pair is given"
            )
        seen.append((view.resized(*side.size, f"{side.name} anchor"), side.corners[0]))
    guess = seen[0][0].base_from_camera @ locate(board, seen[0][0].camera, seen[0][1])

    def errors(nudge: Array) -> Array:
        pose = guess @ pose_of(nudge)
        parts = [residuals(board, v.camera, invert(v.base_from_camera) @ pose, c) for v, c in seen]
        return np.concatenate(parts)

    nudge = least_squares(lambda nudge: errors(nudge).ravel(), np.zeros(6)).x
    if (error := rms(errors(nudge))) > 2 * max_rms_px:
        raise InputError(
            f"the two pictures that tie the board to the base disagree by {error:.1f} px; did a "
            "camera or the board move?"
        )
    base_from_old = base_from_board @ invert(guess @ pose_of(nudge))
    left, right = (
        PosedCamera(view.camera, base_from_old @ view.base_from_camera)
        for view in (calibration.left, calibration.right)
    )
    return StereoCalibration(left, right)


def _check(board: Chessboard, places: Array, yaw: float = 0.0) -> None:
    if not board.has_one_way_up:
        raise InputError(
            f"{board} looks the same upside down, so it cannot tell where the base is; use one "
            "with an odd and an even count, such as 9x6, or a ChArUco board"
        )
    if not ((abs(places) < _MAX_DISTANCE_M).all() and np.isfinite(yaw)):
        raise InputError(f"the board must be within {_MAX_DISTANCE_M:g} m of the base, in metres")

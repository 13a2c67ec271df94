"""A fixed camera's pose in the base frame, from pictures of a board that the hand carries."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from perception.calibration.boards import Chessboard, Corners
from perception.calibration.intrinsics import locate, pose_of, residuals, rms
from robot_core.camera import Camera
from robot_core.errors import InputError
from robot_core.poses import Array, invert, make_pose, transform

MIN_SIGHTINGS = 8
_MIN_TURN_RAD = np.radians(8)
_OUTLIER_FACTOR, _NOISE_M = 3.0, 0.001


@dataclass(frozen=True)
class Sighting:
    base_from_tcp: Array
    corners: Corners


@dataclass(frozen=True)
class HandEyeFit:
    base_from_camera: Array
    rms_mm: float  # Between the corners as the arm places them, and as the camera sees them.
    used: int
    rejected: int


def check_board(board: Chessboard) -> None:
    if not board.has_one_way_up:
        raise InputError(f"{board} looks the same upside down; use an odd and an even count")


def fit_hand_eye(
    board: Chessboard, camera: Camera, sightings: list[Sighting], max_rms_mm: float
) -> HandEyeFit:
    check_board(board)
    kept = list(sightings)
    while True:
        if len(kept) < MIN_SIGHTINGS:
            why = f"{len(kept)} poses are of use, and {MIN_SIGHTINGS} are needed"
            raise InputError(f"{why}; is the board held rigidly, and all of it in view?")
        base_from_camera, errors = _fit(board, camera, kept)
        if errors.max() < _OUTLIER_FACTOR * max(np.median(errors), _NOISE_M):
            break
        del kept[errors.argmax()]
    if (rms_mm := 1000 * rms(errors[:, None])) > max_rms_mm:
        raise InputError(
            f"the residual is {rms_mm:.1f} mm, above {max_rms_mm:g}; did the board slip in the "
            "hand, and is --square its true size?"
        )
    return HandEyeFit(base_from_camera, rms_mm, len(kept), len(sightings) - len(kept))


def _fit(board: Chessboard, camera: Camera, sightings: list[Sighting]) -> tuple[Array, Array]:
    """The camera's pose, and the error of each sighting in metres."""
    hands = np.array([sighting.base_from_tcp for sighting in sightings])
    boards = np.array([locate(board, camera, sighting.corners) for sighting in sightings])
    guess = _first_guess(hands, boards)
    mount = invert(hands[0]) @ guess @ boards[0]

    def expected(nudge: Array) -> Array:
        """camera_from_board, as the arm's joints have it."""
        return np.asarray(invert(guess @ pose_of(nudge[:6])) @ hands @ mount @ pose_of(nudge[6:]))

    def pixel_errors(nudge: Array) -> Array:
        pairs = zip(expected(nudge), sightings, strict=True)
        return np.concatenate([residuals(board, camera, p, s.corners) for p, s in pairs]).ravel()

    nudge = least_squares(pixel_errors, np.zeros(12), loss="soft_l1", max_nfev=60).x
    points = board.points.astype(float)
    gaps = [
        rms(transform(by_arm, points) - transform(by_camera, points))
        for by_arm, by_camera in zip(expected(nudge), boards, strict=True)
    ]
    return guess @ pose_of(nudge[:6]), np.array(gaps)


def _first_guess(hands: Array, boards: Array) -> Array:
    """Between two poses the hand and the board make one motion, seen from two frames: AX = XB."""
    one, other = np.transpose(list(itertools.combinations(range(len(hands)), 2)))
    in_base, in_camera = (poses[one] @ invert(poses[other]) for poses in (hands, boards))
    axes = [Rotation.from_matrix(moves[:, :3, :3]).as_rotvec() for moves in (in_base, in_camera)]
    if np.linalg.svd(axes[0], compute_uv=False)[1] / np.sqrt(len(one)) < _MIN_TURN_RAD:
        raise InputError(
            "the hand turned about one axis at most; tilt it 20 degrees in several ways"
        )
    turn = Rotation.align_vectors(*axes)[0].as_matrix()
    shifts = in_camera[:, :3, 3] @ turn.T - in_base[:, :3, 3]
    levers = (in_base[:, :3, :3] - np.eye(3)).reshape(-1, 3)
    return make_pose(turn, np.linalg.lstsq(levers, shifts.ravel(), rcond=None)[0])

import json
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from hands.made_up import FOCUS, RIG, write_video
from perception.calibration.anchor import lying_board, touched_board
from perception.calibration.boards import Chessboard, Corners
from perception.calibration.pictures import Pictures
from perception.calibration.stereo_fit import fit_stereo
from perception.hands.triangulation import project
from robot_core.errors import InputError
from robot_core.poses import invert, make_pose, transform
from robot_core.stereo import load_stereo

SQUARE = 0.035
BOARD = Chessboard(7, 4, SQUARE)
VIEWS = (RIG.left, RIG.right)
LYING = lying_board(BOARD, np.array([0.55, 0.1, 0.0]), np.radians(-100))
_PX = 60  # For each square of a print.


def waved(count=12, tilt=0.3, spread=0.1):
    """Poses of a board that roughly faces the cameras, any way up."""
    rng, poses = np.random.default_rng(1), []
    for _ in range(count):
        angles = [rng.uniform(0, 6.3), *rng.uniform(-tilt, tilt, 2) + np.array([0.6, 0])]
        turn = Rotation.from_euler("zyx", angles).as_matrix()
        middle = FOCUS + rng.uniform(-spread, spread, 3)
        poses.append(make_pose(turn, middle - turn @ BOARD.points.mean(0)))
    return poses


def seen(poses, board=BOARD, noise=0.1):
    rng, ids, sides = np.random.default_rng(2), np.arange(len(board.points)), []
    for name, view in zip(("left", "right"), VIEWS, strict=True):
        pixels = np.array([project(view, transform(pose, board.points)) for pose in poses])
        pixels = (pixels + rng.normal(0, noise, pixels.shape)).astype(np.float32)
        size = view.camera.width, view.camera.height
        sides.append(Pictures(name, size, [Corners(ids, each) for each in pixels]))
    return sides


@cache
def printed(kind):
    """8x5 squares, in a white margin of one square."""
    if kind == "charuco":
        markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
        squares = cv2.aruco.CharucoBoard((8, 5), 1, 0.75, markers).generateImage((8 * _PX, 5 * _PX))
    else:
        squares = np.kron(np.indices((5, 8)).sum(0) % 2 * 255, np.ones((_PX, _PX)))
    return cv2.GaussianBlur(np.pad(squares.astype(np.uint8), _PX, constant_values=255), (0, 0), 1.2)


def photograph(view, base_from_board, kind):
    board_from_camera = invert(base_from_board) @ view.base_from_camera
    rays, eye = view.camera.rays() @ board_from_camera[:3, :3].T, board_from_camera[:3, 3]
    on_board = eye[:2] - rays[..., :2] * eye[2] / rays[..., 2:]
    on_print = (on_board * [1, -1] / SQUARE + 2) * _PX - 0.5
    return cv2.remap(printed(kind), on_print.astype("f4"), None, cv2.INTER_LINEAR, borderValue=150)


def assert_near_the_rig(calibration):
    for found, true in zip((calibration.left, calibration.right), VIEWS, strict=True):
        desk = FOCUS + np.array([[0, 0, 0], [0.1, 0.15, -0.1], [-0.1, -0.15, 0.1]])
        assert abs(project(found, desk) - project(true, desk)).max() < 2
        np.testing.assert_allclose(found.base_from_camera, true.base_from_camera, atol=0.015)


def test_real_chessboards(pickplay, outside_data, tmp_path):
    sides = [outside_data / "hands" / "chessboard" / f"{side}*.jpg" for side in ("left", "right")]
    words = ["calibrate", "stereo", *sides, "--square", 0.025, "-o", tmp_path / "s.json", "--json"]
    result = json.loads(pickplay(*words, "--chessboard", "9x6").stdout)
    assert result["rms_px"] < 0.3
    assert (result["pairs"], result["tied_to_base"]) == (13, False)
    assert load_stereo(tmp_path / "s.json").baseline == pytest.approx(0.083, abs=0.001)


def test_chessboard_images_and_a_lying_board_give_the_rig(pickplay, tmp_path):
    for name, view in zip(("left", "right"), VIEWS, strict=True):
        (tmp_path / name).mkdir()
        for number, pose in enumerate([LYING, *waved()], 1):
            cv2.imwrite(str(tmp_path / name / f"{number}.png"), photograph(view, pose, "chess"))
    (tmp_path / "left" / "5.png").unlink()
    words = ["calibrate", "stereo", tmp_path / "left", tmp_path / "right", "--square", SQUARE]
    words += ["-o", tmp_path / "s.json", "--board-pose", 0.55, 0.1, 0, -100]
    pickplay(*words, "--chessboard", "7x4")
    assert_near_the_rig(load_stereo(tmp_path / "s.json"))
    anchor = tmp_path / "left" / "1.png", tmp_path / "right" / "2.png"
    with pytest.raises(InputError, match="tie the board to the base disagree"):
        pickplay(*words, "--chessboard", "7x4", "--anchor", *anchor)
    with pytest.raises(InputError, match="counted by its inner corners"):
        pickplay(*words, "--chessboard", "8x5")


def test_charuco_videos_and_touched_corners_give_the_rig(pickplay, tmp_path):
    for name, view, late in zip(("left", "right"), VIEWS, (0, 0.3), strict=True):
        greys = [photograph(view, pose, "charuco") for pose in [LYING, *waved()]]
        frames = [(max(n - late, 0), np.dstack([grey] * 3)) for n, grey in enumerate(greys)]
        write_video(tmp_path / f"{name}.mp4", frames)
    words = ["calibrate", "stereo", tmp_path / "left.mp4", tmp_path / "right.mp4", "--offset", 0.3]
    words += ["--charuco", "8x5", "--square", SQUARE, "--marker", 0.75 * SQUARE]
    for corner in transform(LYING, BOARD.points[[0, 6, 21]]):
        words += ["--touched", ",".join(map(str, corner))]
    pickplay(*words, "-o", tmp_path / "s.json")
    assert_near_the_rig(load_stereo(tmp_path / "s.json"))


def test_a_symmetrical_board_read_from_either_end_and_a_mispaired_picture_do_no_harm():
    board = Chessboard(7, 5, SQUARE)
    left, right = seen(waved(), board)
    for number in (0, 3, 4, 8, 9, 11):
        right.corners[number] = Corners(np.arange(35), right.corners[number].pixels[::-1].copy())
    right.corners[5] = right.corners[6]
    fit = fit_stereo(board, left, right)
    assert (fit.pairs, fit.rejected) == (11, 1)
    assert fit.calibration.baseline == pytest.approx(RIG.baseline, rel=0.005)
    with pytest.raises(InputError, match="same upside down"):
        lying_board(board, np.zeros(3), 0.0)


def test_known_intrinsics_are_kept_and_need_no_tilt():
    lenses = RIG.left.resized(1280, 960, "left").camera, RIG.right.camera
    calibration = fit_stereo(BOARD, *seen(waved(5, tilt=0)), lenses).calibration
    np.testing.assert_allclose(calibration.left.camera.matrix, RIG.left.camera.matrix)
    assert calibration.baseline == pytest.approx(RIG.baseline, rel=0.005)


@pytest.mark.parametrize(
    ("poses", "noise", "cause"),
    [
        (waved(4), 0.1, "in 4 different places"),
        (waved(2) * 10, 0.1, "20 of 20 pictures, in 2 different places"),
        (waved(tilt=0), 0.1, "tilt varies by only"),
        ([make_pose(position=(-1, 0.7, -1.2)) @ pose for pose in waved()], 0.1, "covers only"),
        (waved(20), 1.0, "residual"),
    ],
)
def test_a_poor_or_degenerate_set_is_refused(poses, noise, cause):
    with pytest.raises(InputError, match=cause):
        fit_stereo(BOARD, *seen(poses, noise=noise))


def test_pictures_that_were_not_taken_together_are_refused():
    left, right = seen(waved())
    right.corners.append(right.corners.pop(0))
    with pytest.raises(InputError, match="pairs agree"):
        fit_stereo(BOARD, left, right)


@given(st.floats(-3, 3), st.floats(-0.9, 0.9), st.floats(-1, 1))
def test_touched_corners_give_the_pose_and_a_wrong_order_is_refused(yaw, lean, x):
    pose = make_pose(Rotation.from_euler("xz", [lean, yaw]).as_matrix(), (x, 0.2, 0.05))
    corners = transform(pose, BOARD.points[[0, 6, 21, 27]].astype(float))
    np.testing.assert_allclose(touched_board(BOARD, corners[:3]), pose, atol=1e-6)
    with pytest.raises(InputError, match="mm apart"):
        touched_board(BOARD, corners[[0, 2, 1]])
    with pytest.raises(InputError, match="mirrored"):
        touched_board(BOARD, corners[[2, 3, 0]])

"""`pickplay calibrate`."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from robot_bringup.commands import common
from robot_core.errors import InputError

if TYPE_CHECKING:
    from perception.calibration.boards import Chessboard
    from robot_core.poses import Array

app = Typer(no_args_is_help=True, rich_markup_mode=None)
_SOURCE = "camera's video, folder of images, or quoted pattern such as 'shots/{}*.png'."
Output = Annotated[Path, Option("--output", "-o", help="The calibration, as JSON.")]
Square = Annotated[float | None, Option(help="The side of a square as printed, in metres.")]
InnerCorners = Annotated[str | None, Option("--chessboard", help="Its inner corners, such as 9x6.")]
Squares = Annotated[str | None, Option("--charuco", help="Its squares, such as 7x5.")]
Marker = Annotated[float | None, Option(help="The side of a ChArUco marker, in metres.")]
Dictionary = Annotated[str, Option(help="Of the ChArUco markers.")]
Legacy = Annotated[bool, Option(help="The ChArUco layout of OpenCV before 4.6.")]


@app.callback()
def calibrate() -> None:
    """Calibrate cameras from pictures of a printed board."""


@app.command()
def stereo(
    left: Annotated[Path, Argument(help="The left " + _SOURCE.format("left"))],
    right: Annotated[Path, Argument(help="The right " + _SOURCE.format("right"))],
    output: Output,
    square: Square,
    chessboard: InnerCorners = None,
    charuco: Squares = None,
    marker: Marker = None,
    dictionary: Dictionary = "4X4_1000",
    legacy: Legacy = False,
    board_pose: Annotated[
        tuple[float, float, float, float] | None,
        Option(
            metavar="X Y Z DEGREES",
            help="In the first pair the board lies face up: its top left inner corner in the "
            "base frame, and the direction of its top edge from the base's x axis.",
        ),
    ] = None,
    touched: Annotated[
        list[str] | None,
        Option(
            metavar="X,Y,Z",
            help="Three times: the top left, top right and bottom left inner corners of the "
            "board in the first pair, as the arm touched them.",
        ),
    ] = None,
    anchor: Annotated[
        tuple[Path, Path] | None, Option(help="A left and a right image to use as the first pair.")
    ] = None,
    left_info: Annotated[Path | None, Option(help="Keep this ROS camera_info YAML.")] = None,
    right_info: Annotated[Path | None, Option(help="Keep this ROS camera_info YAML.")] = None,
    offset: Annotated[float, Option(help="Seconds by which the right video starts later.")] = 0.0,
    max_rms: Annotated[float, Option(min=0, help="Refuse a larger residual, in pixels.")] = 1.0,
    as_json: common.Json = False,
) -> None:
    """Calibrate the left and right cameras, and place them in the arm's base frame."""
    _check_name(output)

    from perception.calibration.anchor import tie_to_base
    from perception.calibration.camera_info import load_camera_info
    from perception.calibration.pictures import find_boards
    from perception.calibration.stereo_fit import fit_stereo
    from robot_core.stereo import save_stereo

    board = _board(chessboard, charuco, square, marker, dictionary, legacy)
    base_from_board = _place(board, board_pose, touched)
    if anchor and base_from_board is None:
        raise InputError("--anchor needs --board-pose or --touched, to say where the board is")
    lenses = [load_camera_info(path) if path else None for path in (left_info, right_info)]
    common.say(f"looking for {board}")
    pictures = find_boards(board, left, right, offset)
    fit = fit_stereo(board, *pictures, (lenses[0], lenses[1]), max_rms)
    calibration = fit.calibration
    if base_from_board is None:
        common.say(
            "warning: without --board-pose or --touched, positions are in the left camera's "
            "frame, which is of no use to the arm"
        )
    else:
        first = find_boards(board, *anchor) if anchor else pictures
        calibration = tie_to_base(calibration, board, first, base_from_board, max_rms)
    save_stereo(calibration, output)
    left_at, right_at = (
        view.base_from_camera[:3, 3].round(3).tolist()
        for view in (calibration.left, calibration.right)
    )
    result = {
        "rms_px": fit.rms_px,
        "pairs": fit.pairs,
        "rejected": fit.rejected,
        "baseline_m": calibration.baseline,
        "tied_to_base": base_from_board is not None,
        "left_position": left_at,
        "right_position": right_at,
    }
    summary = (
        f"{output}: a residual of {fit.rms_px:.2f} px over {fit.pairs} pairs ({fit.rejected} "
        f"rejected); cameras {calibration.baseline:.3f} m apart, at {left_at} and {right_at}"
    )
    common.emit(result, summary, as_json)


@app.command()
def hand_eye(
    output: Output,
    cell: common.CellFile = None,
    imported: Annotated[
        Path | None, Option("--import", help="Convert a result of easy_handeye2 or MoveIt.")
    ] = None,
    square: Square = None,
    chessboard: InnerCorners = None,
    charuco: Squares = None,
    marker: Marker = None,
    dictionary: Dictionary = "4X4_1000",
    legacy: Legacy = False,
    poses: Annotated[int, Option(min=8, max=100, help="Ctrl-C makes do with fewer.")] = 15,
    max_rms: Annotated[float, Option(min=0, help="Refuse a larger residual, in mm.")] = 5.0,
    as_json: common.Json = False,
) -> None:
    """Place the depth camera in the base frame, from a board in the hand as you lead it about."""
    _check_name(output)

    from perception.calibration.hand_eye_import import import_hand_eye
    from robot_core.cell import DEFAULT_CELL, load_cell
    from robot_core.hand_eye import save_hand_eye

    loaded = load_cell(cell := cell or DEFAULT_CELL)
    if imported:
        calibration = import_hand_eye(imported, loaded.arm.base_frame)
    else:
        from robot_bringup.ros.hand_eye_session import calibrate_live

        board = _board(chessboard, charuco, square, marker, dictionary, legacy)
        calibration = calibrate_live(cell, board, poses, max_rms, common.say)
    save_hand_eye(calibration, output)
    position, rms_mm = calibration.base_from_camera[:3, 3].round(3).tolist(), calibration.rms_mm
    residual = "" if rms_mm is None else f", with a residual of {rms_mm:.1f} mm"
    common.emit(
        {"rms_mm": rms_mm, "camera_frame": calibration.camera_frame, "position": position},
        f"{output}: {calibration.camera_frame} is at {position}{residual}",
        as_json,
    )


def _check_name(output: Path) -> None:
    if output.suffix.lower() != ".json":
        raise InputError(f"a calibration is a JSON file, so {output} must end in .json")


def _board(
    chessboard: str | None,
    charuco: str | None,
    square: float | None,
    marker: float | None,
    dictionary: str,
    legacy: bool,
) -> "Chessboard":
    from perception.calibration.boards import CharucoBoard, Chessboard

    if bool(chessboard) == bool(charuco):
        raise InputError("give either --chessboard, such as 9x6, or --charuco, such as 7x5")
    size = re.fullmatch(r"(\d+) *[x\u00d7] *(\d+)", (chessboard or charuco or "").strip().lower())
    if not size:
        raise InputError(f"a board's size is written like 9x6, not {chessboard or charuco}")
    if square is None:
        raise InputError("give --square, the side of a square in metres")
    columns, rows = map(int, size.groups())
    if chessboard:
        return Chessboard(columns, rows, square)
    if marker is None:
        raise InputError("--charuco needs --marker, the side of a marker in metres")
    return CharucoBoard(columns - 1, rows - 1, square, marker, dictionary, legacy)


def _place(
    board: "Chessboard", pose: tuple[float, float, float, float] | None, touched: list[str] | None
) -> "Array | None":
    import numpy as np

    from perception.calibration.anchor import lying_board, touched_board

    if pose and touched:
        raise InputError("give only one of --board-pose and --touched")
    if touched:
        try:
            corners = np.array([point.split(",") for point in touched], float).reshape(3, 3)
        except ValueError:
            raise InputError("give --touched three times, each like 0.45,-0.1,0.002") from None
        return touched_board(board, corners)
    return lying_board(board, np.array(pose[:3]), math.radians(pose[3])) if pose else None

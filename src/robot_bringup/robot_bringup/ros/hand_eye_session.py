"""The live part of `pickplay calibrate hand-eye`."""

from collections.abc import Callable
from pathlib import Path

from perception.calibration.boards import Chessboard
from perception.calibration.hand_eye_fit import MIN_SIGHTINGS, Sighting, check_board, fit_hand_eye
from perception.ros.board_watcher import BoardWatcher
from robot_bringup.ros import sessions
from robot_core.cell import load_cell
from robot_core.errors import Code, InputError, RobotError
from robot_core.hand_eye import HandEye


def calibrate_live(
    cell: Path, board: Chessboard, poses: int, max_rms_mm: float, say: Callable[[str], None]
) -> HandEye:
    check_board(board)
    found: list[Sighting] = []
    with sessions.live(lambda _: [], say) as session:
        session.follow_clock()
        watcher = BoardWatcher(session.node, load_cell(cell), board)
        say("Ready. Lead the hand to a pose where the camera sees the board, and let it rest.")
        try:
            for sighting in watcher.sightings(session.check):
                found += [sighting] if sighting else []
                say(f"Pose {len(found)} of {poses}." if sighting else "Pose left out: no board.")
                if len(found) == poses:
                    break
        except RobotError as error:  # The poses so far may be enough.
            if len(found) < MIN_SIGHTINGS and error.code != Code.CANCELLED:
                raise
            say(f"Ending early: {error}")
    if not found:
        raise InputError("the board was never seen")
    fit = fit_hand_eye(board, watcher.lens, found, max_rms_mm)
    say(f"Used {fit.used} poses, and left out {fit.rejected} that disagreed.")
    return HandEye(watcher.feed.frame_id, fit.base_from_camera, fit.rms_mm)

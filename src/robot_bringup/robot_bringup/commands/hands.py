"""`pickplay hands`."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option

from robot_bringup.commands import common
from robot_core.errors import InputError

if TYPE_CHECKING:
    from perception.hands.alignment import Alignment

_PROGRESS_S = 2.0
_UNCOVERED_S = 0.2


def hands(
    left: Annotated[Path, Argument(help="The left camera's video.")],
    right: Annotated[Path, Argument(help="The right camera's video.")],
    calibration: Annotated[Path, Option(help="From `pickplay calibrate stereo`.")],
    output: Annotated[
        Path, Option("--output", "-o", help="The path: .npz, .json, or otherwise CSV.")
    ],
    overlay: Annotated[Path | None, Option(help="Draw the track into this MP4 file.")] = None,
    offset: Annotated[
        float | None,
        Option(help="Seconds by which the right video starts later; by default estimated."),
    ] = None,
    hand: Annotated[
        Literal["left", "right", "either"], Option(help="Which hand, if both are in view.")
    ] = "either",
    model: Annotated[
        Literal["lite", "full"], Option(help="MediaPipe's landmark model; full is slower.")
    ] = "lite",
    as_json: common.Json = False,
) -> None:
    """Track a hand in 3D through two videos. Exits with 1 if it is never found."""
    taken = {path.resolve() for path in (left, right, calibration)}
    for path in filter(None, (output, overlay)):
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice; writing it would overwrite the other")
        taken.add(path.resolve())

    import numpy as np

    from perception.hands.alignment import align_videos
    from perception.hands.offline import track_videos
    from perception.hands.overlay import Overlay
    from perception.hands.path_file import HandPath
    from robot_core.replacing import replacing
    from robot_core.stereo import load_stereo
    from robot_core.video import video_duration, video_rate

    stereo, track = load_stereo(calibration), HandPath()
    durations = video_duration(left), video_duration(right)
    with ExitStack() as stack:
        file = stack.enter_context(replacing(output))
        drawing = (
            stack.enter_context(Overlay(overlay, stereo, video_rate(left))) if overlay else None
        )
        common.say("lining up the videos")
        started = reported = time.perf_counter()
        alignment = align_videos(left, right, stereo, offset)
        _explain(alignment, *durations)
        for sample in track_videos(
            left, right, stereo, alignment=alignment, side=hand, model=model, overlay=drawing
        ):
            track.append(sample)
            if time.perf_counter() - reported > _PROGRESS_S:
                reported = time.perf_counter()
                whole = f" of {durations[0]:.0f}" if durations[0] else ""
                common.say(f"tracked {sample.time:.0f}{whole} s")
        seconds = time.perf_counter() - started
        columns = track.columns()
        errors = columns["reprojection_px"][columns["tracked"]]
        result: dict[str, Any] = {
            "frames": len(columns["time"]),
            "tracked": len(errors),
            "reprojection_px": float(np.median(errors)) if len(errors) else None,
            "pairs_per_s": len(columns["time"]) / seconds,
            "offset_s": alignment.offset,
        }
        track.write(file, output.suffix)
    if not len(errors):
        which = "no hand" if hand == "either" else f"no {hand} hand"
        result["reason"] = f"{which} was seen in one place by both cameras, so all is a gap"
    common.emit(result, result.get("reason") or _summary(result, output), as_json)
    if not len(errors):
        raise Exit(1)


def _explain(alignment: "Alignment", left_s: float | None, right_s: float | None) -> None:
    start = f"the right video starts {alignment.offset:+.3f} s after the left"
    doubt = alignment.doubt
    common.say(f"assuming that {start}, as {doubt}; --offset sets it" if doubt else start)
    for name, turns in zip(("left", "right"), alignment.turns, strict=True):
        if turns:
            common.say(f"turning the {name} video {90 * turns} degrees to match its calibration")
    if left_s and right_s:
        both_s = max(0.0, min(left_s, alignment.offset + right_s) - max(0.0, alignment.offset))
        if left_s - both_s > _UNCOVERED_S:
            common.say(f"{left_s - both_s:.1f} s of the left video have no right view: a gap")


def _summary(result: dict[str, Any], output: Path) -> str:
    return (
        f"{output}: tracked {result['tracked']} of {result['frames']} frames "
        f"({result['tracked'] / result['frames']:.1%}), with a median reprojection error of "
        f"{result['reprojection_px']:.2f} px, at {result['pairs_per_s']:.0f} pairs a second"
    )

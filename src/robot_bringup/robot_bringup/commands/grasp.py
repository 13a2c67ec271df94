"""`pickplay grasp`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from robot_bringup.commands import common
from robot_core.errors import InputError, PickplayError

if TYPE_CHECKING:
    from robot_core.cell import Cell
    from robot_core.frames import Frame


def grasp(
    frames: Annotated[
        list[Path], Argument(help="Folders with depth.png and camera.json, or Kinect .mkv files.")
    ],
    draw: Annotated[Path | None, Option(help="Draw the grasps into this folder.")] = None,
    top: Annotated[int, Option(min=1, help="Report at most so many grasps a frame.")] = 20,
    pixel: Annotated[
        tuple[int, int] | None, Option(help="Grasp only the object at this column and row.")
    ] = None,
    mask: Annotated[Path | None, Option(help="Grasp only where this image is not black.")] = None,
    box: Annotated[
        tuple[int, int, int, int] | None,
        Option(help="Grasp only the object within this left, top, right and bottom."),
    ] = None,
    object_id: Annotated[int | None, Option("--object", help="Grasp only this object.")] = None,
    at: Annotated[float, Option(min=0, help="Seconds into an .mkv file.")] = 0.0,
    segmenter: common.SegmenterName = "depth",
    segmenter_weights: common.SegmenterWeights = None,
    candidates: Annotated[int, Option(help="Samples for each object and round.")] = 100,
    sampler: common.SamplerName = "ddim",
    ranking: common.RankingName = "scorer",
    guidance: common.Guidance = True,
    seed: common.Seed = 0,
    weights: common.WeightsFile = None,
    cell: Annotated[Path | None, Option(help="Keep to this cell file's workspace.")] = None,
    as_json: common.Json = False,
) -> None:
    """Plan ranked grasps for stored depth frames. Exits with 1 if a frame cannot be used."""
    if sum(choice is not None for choice in (pixel, mask, box, object_id)) > 1:
        raise InputError("give only one of --pixel, --mask, --box and --object")

    import numpy as np

    from gdn_grasping.pipeline import plan_on_frame
    from gdn_grasping.planner import GraspPlanner, Settings
    from gdn_grasping.weights import SHIPPED_WEIGHTS, Weights
    from perception.observe import warm_up
    from perception.segmenters import segmenter_named
    from robot_bringup.drawing import draw_grasps
    from robot_core.cell import load_cell
    from robot_core.frames import read_image
    from robot_core.scene import GraspPlan, Target

    settings = Settings.from_plain(
        {"candidates": candidates, "sampler": sampler, "ranking": ranking, "guidance": guidance}
    )
    planner = GraspPlanner(Weights.load(weights or SHIPPED_WEIGHTS), settings)
    workspace = load_cell(cell) if cell else None
    segmenting = segmenter_named(segmenter, segmenter_weights)
    warm_up(segmenting)
    planner.warm_up()
    unusable, names = 0, [folder.resolve().name for folder in frames]
    for number, folder in enumerate(frames):
        frame, started = None, time.perf_counter()
        try:
            frame = _load(folder, at, workspace)
            target = (
                Target(object_id, pixel, box=box) if pixel or box or object_id is not None else None
            )
            if mask:
                target = Target(
                    mask=np.asarray(read_image(mask, frame.camera).convert("RGB")).any(2)
                )
            started = time.perf_counter()
            plan = plan_on_frame(planner, frame, target, workspace, seed, segmenting)
        except PickplayError as error:
            plan, unusable = GraspPlan([], reason=str(error)), unusable + 1
        result: dict[str, Any] = {
            "frame": str(folder),
            "seconds": time.perf_counter() - started,
            "grasps": [
                {"pose": g.pose.tolist(), "width": g.width, "score": g.score, "object": g.object_id}
                for g in plan.grasps[:top]
            ],
            "rejected": dict(+plan.rejected),
            **({"reason": plan.reason} if plan.reason else {}),
        }
        common.emit(result, _summary(result, len(plan.grasps)), as_json)
        if draw and frame:
            suffix = f"-{number}" if names.count(names[number]) > 1 else ""
            draw_grasps(frame, plan.grasps, draw / f"{names[number]}{suffix}.png")
    if unusable:
        raise Exit(1)


def _load(source: Path, at_s: float, cell: "Cell | None") -> "Frame":
    from dataclasses import replace

    from perception.cameras.kinect_recording import load_recorded_frame
    from robot_core.frames import load_frame
    from robot_core.hand_eye import KINECT_FRAME

    if source.suffix.lower() != ".mkv" or source.is_dir():
        return load_frame(source)
    frame = load_recorded_frame(source, at_s)
    if cell is None:
        return frame
    if (calibration := cell.hand_eye).camera_frame != KINECT_FRAME:
        raise InputError(f"the calibration is of {calibration.camera_frame}, not {KINECT_FRAME}")
    return replace(frame, base_from_camera=calibration.base_from_camera)


def _summary(result: dict[str, Any], count: int) -> str:
    if not count:
        return f"{result['frame']}: no grasp: {result['reason']}"
    best = result["grasps"][0]
    place = ", ".join(f"{row[3]:.3f}" for row in best["pose"][:3])
    return (
        f"{result['frame']}: {count} grasps in {1000 * result['seconds']:.0f} ms; the best is on "
        f"object {best['object']} at ({place}) m, with score {best['score']:.2f}"
    )

"""`pickplay replay`."""

import math
import sys
import tempfile
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Exit, Option

from robot_bringup.commands import common
from robot_bringup.commands.common import emit, say
from robot_core.errors import InputError

if TYPE_CHECKING:
    from robot_bringup.replay.results import Job, Result

REGRESSION = 3


class JobName(StrEnum):
    GRASP = "grasp"
    HANDS = "hands"
    POLICY = "policy"


def replay(
    bag: Annotated[Path, Argument(help="A rosbag2 folder, or one .mcap or .db3 file.")],
    job: Annotated[
        list[JobName] | None, Option(help="May be repeated. By default, what the bag allows.")
    ] = None,
    topic: Annotated[
        list[str] | None,
        Option(help="ROLE=NAME, for depth, color, info, joints, left, right or wrist."),
    ] = None,
    prompt: Annotated[
        str | None, Option(help="For the policy: a video, or a shipped task's name.")
    ] = None,
    against: Annotated[
        Path | None,
        Option(help="Compare with these .safetensors weights or this --json report, not the bag."),
    ] = None,
    tolerance: Annotated[float, Option(min=0, help="How far a pose may move, in mm.")] = 20.0,
    allow: Annotated[
        float, Option(min=0, max=1, help="The share of frames that may be worse.")
    ] = 0.02,
    start: Annotated[float, Option(min=0, help="Seconds from the first frame.")] = 0.0,
    end: Annotated[float, Option(min=0, help="Likewise.", show_default=False)] = math.inf,
    segmenter: common.SegmenterName = "depth",
    segmenter_weights: common.SegmenterWeights = None,
    view: common.View = False,
    weights: common.WeightsFile = None,
    cell: common.CellFile = None,
    seed: common.Seed = 0,
    as_json: common.Json = False,
) -> None:
    """Feed a bag through the nodes, with no robot. Exits with 3 if the results are worse."""
    from robot_bringup.ros.replay import run

    if any("=" not in pair for pair in topic or []):
        raise InputError("--topic takes ROLE=NAME, such as depth=/camera/depth/image_raw")
    for path in filter(None, (against, weights)):
        if not path.is_file():
            raise InputError(f"{path} is not a file")
    seeing = {"segmenter": segmenter, "segmenter_weights": str(segmenter_weights or "")}
    options = run.Options(
        jobs=[cast("Job", str(name)) for name in job or []],
        cell=cell,
        topics=dict(pair.split("=", 1) for pair in topic or []),
        prompt=prompt,
        settings={"perception": dict(seeing)},
        weights=weights,
        against=against,
        tolerance_m=tolerance / 1000,
        allowed_share=allow,
        start=start,
        end=end,
        seed=seed,
        view=view,
    )
    with tempfile.NamedTemporaryFile("w", buffering=1) as report:
        if against and against.suffix.lower() == ".safetensors":
            say(f"First with {against}.")
            first = replace(options, weights=against, against=None, view=False)
            list(
                run.replay(bag, first, lambda r: print(r.model_dump_json(), file=report), say, _ask)
            )
            options = replace(options, against=Path(report.name))
        summaries = []
        for summary in run.replay(bag, options, lambda r: _show(r, as_json), say, _ask):
            emit(summary, _verdict(summary), as_json)
            summaries.append(summary)
    if any(summary["regression"] for summary in summaries):
        raise Exit(REGRESSION)
    if broken := [s["summary"] for s in summaries if s["statuses"].keys() <= _FAULTS]:
        raise InputError(f"no frame of {bag} could be used for {' or '.join(broken)}")


_FAULTS = {"BAD_FRAME", "CAMERA_TIMEOUT", "INTERNAL_ERROR", "INVALID_GOAL", "JOINT_STATES_STALE"}


def _ask(role: str, candidates: list[str]) -> str:
    from rich.console import Console
    from rich.prompt import Prompt

    from robot_bringup.replay.topics import refuse_to_guess

    if not sys.stdin.isatty():
        return refuse_to_guess(role, candidates)
    return Prompt.ask(
        f"Which is the {role} topic?", choices=candidates, console=Console(stderr=True)
    )


def _show(result: "Result", as_json: bool) -> None:
    row = result.model_dump(exclude_none=True)
    shown = {
        k: v for k, v in row.items() if k in ("objects", "score", "grip", "progress", "off_mm")
    }
    parts = [f"{result.time:.3f}", result.job, result.status]
    parts += [" ".join(f"{x:+.3f}" for x in result.position)] if result.position else []
    parts += [f"{name} {value}" for name, value in shown.items()]
    parts += filter(None, [result.message, result.worse and f"WORSE: {result.worse}"])
    emit(row, "  ".join(parts), as_json)


def _verdict(summary: dict[str, Any]) -> str:
    counts = ", ".join(f"{count} {status}" for status, count in summary["statuses"].items())
    text = "{summary}: {frames} frames ({counts}), at {times_real_time} times real time. "
    if not summary["compared"]:
        text += "There was nothing to compare with."
    else:
        text += "{worse} of {compared} compared are worse, and the most that a pose moved is "
        text += "{most_off_mm} mm: " + (
            "a regression." if summary["regression"] else "no regression."
        )
    return text.format(**summary, counts=counts)

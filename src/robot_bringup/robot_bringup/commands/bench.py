"""`pickplay bench`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option, Typer

from robot_bringup.commands import common

app = Typer(help="Measure the figures in the docs, in simulation.", no_args_is_help=True)

_TIMES = "{median_ms:>9.1f} ms, p99 {p99_ms:>9.1f} of {of:<4}{peak_mb:>5} MB"


@app.command()
def grasp(
    suite: Annotated[
        Literal["singles", "heaps", "variants"],
        Option(help="Each object in 5 placements; heaps of 5; or the planner's options compared."),
    ] = "singles",
    meshes: common.Meshes = None,
    count: Annotated[
        int | None,
        Option(min=1, help="Shapes of each category (4), heaps (30) or scenes (300), by suite."),
    ] = None,
    miscalibrated: Annotated[
        bool, Option("--miscalibrated", help="Put the camera's pose off by 5 mm and 1 degree.")
    ] = False,
    sampler: common.SamplerName = "ddim",
    ranking: common.RankingName = "scorer",
    guidance: common.Guidance = True,
    workers: common.Workers = None,
    seed: common.Seed = 0,
    weights: common.WeightsFile = None,
    cell: common.CellFile = None,
    as_json: common.Json = False,
) -> None:
    """Grasp success, with 95% intervals and the cause of each failure."""
    from gdn_grasping.planner import Settings
    from gdn_grasping.weights import SHIPPED_WEIGHTS
    from robot_bringup.bench import variants, whole_arm
    from robot_bringup.bench.trials import Setup
    from robot_core.cell import DEFAULT_CELL

    settings = Settings.from_plain({"sampler": sampler, "ranking": ranking, "guidance": guidance})
    shapes = {"singles": count or 4}.get(suite, 100)
    setup = Setup(
        weights or SHIPPED_WEIGHTS,
        cell or DEFAULT_CELL,
        settings,
        seed,
        meshes,
        shapes,
        miscalibrated,
    )
    if suite == "singles":
        rows = [whole_arm.singles(setup, workers)]
    elif suite == "heaps":
        rows = [whole_arm.heaps(setup, count or 30, workers)]
    else:
        rows = variants.compare(setup, count or 300, workers)
    for row in rows:
        _show({"suite": suite, **row}, as_json)


@app.command()
def mimic(
    rollouts: Annotated[int, Option(min=1, help="Of each task.")] = 20,
    tasks: common.Tasks = None,
    prompts: Annotated[
        Path | None, Option(help="A folder from `pickplay data prompts`, if not the shipped.")
    ] = None,
    moved: Annotated[
        bool, Option("--moved", help="Move an object 5 cm as the hand nears.")
    ] = False,
    slipping: Annotated[bool, Option("--slipping", help="Let an object slip out once.")] = False,
    by_clock: common.ByClock = False,
    workers: common.Workers = None,
    seed: common.Seed = 0,
    weights: common.WeightsFile = None,
    cell: common.CellFile = None,
    as_json: common.Json = False,
) -> None:
    """MimicPlay's success on trained and unseen tasks, for each task and subgoal."""
    from mimicplay_control.shipped import SHIPPED_PROMPTS, SHIPPED_WEIGHTS
    from robot_bringup.bench.mimic import Trial, measure
    from robot_core.cell import DESK_CELL
    from robot_sim.desk.tasks import TASKS, checked_tasks

    trial = Trial(weights or SHIPPED_WEIGHTS, cell or DESK_CELL, seed, moved, slipping, by_clock)
    chosen = checked_tasks(tasks or TASKS)
    _show(measure(trial, prompts or SHIPPED_PROMPTS, chosen, rollouts, workers), as_json)


@app.command()
def speed(
    features: Annotated[
        list[str] | None,
        Option(
            "--feature",
            help="Only this, and may be repeated: start-up, grasps, fastsam, planning, pick, "
            "hands, policy, data, training or replay.",
        ),
    ] = None,
    size: Annotated[Literal["usual", "large", "both"], Option(help="Of the inputs.")] = "both",
    repeats: Annotated[int, Option(min=1, max=7, help="Of slow cases; more of quick ones.")] = 3,
    peer: Annotated[
        str | None, Option(help="A command that takes frames, and prints JSON with `seconds`.")
    ] = None,
    segmenter_weights: common.SegmenterWeights = None,
    seed: common.Seed = 0,
    as_json: common.Json = False,
) -> None:
    """Time each feature through Python, the command line and ROS. Run it on an idle machine."""
    from robot_bringup.bench.speed.cases import FEATURES
    from robot_bringup.bench.speed.measuring import headlines, measure
    from robot_bringup.bench.speed.timing import LARGE, Job

    job, rows = Job(Path(), 1, seed, repeats, segmenter_weights, peer), []
    scales = {"usual": [1], "large": [LARGE], "both": [1, LARGE]}[size]
    for row in measure(features or FEATURES, scales, job, common.say):
        rows.append(row)
        text = "{feature:<9}{interface:<8}{timed:<26}{input:<22}" + _TIMES
        beside = "\n" + ("{name:>63}  " + _TIMES).format(**row["peer"]) if "peer" in row else ""
        common.emit(row, text.format(**row) + beside, as_json)
    _show(headlines(rows), as_json)


def _show(row: dict[str, Any], as_json: bool) -> None:
    text = "\n".join(f"{name:<26}{json.dumps(value)}" for name, value in row.items())
    common.emit(row, text + "\n", as_json)

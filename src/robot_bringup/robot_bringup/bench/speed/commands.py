"""The cases that run a whole command."""

import json
import shlex
import time

from mimicplay_control.shipped import DEFAULT_TASK, shipped_prompt
from robot_bringup.bench.speed.timing import (
    Job,
    await_line,
    intervals,
    output_of,
    pickplay,
    python,
    running,
    timed,
)
from robot_core.cell import DESK_CELL

TRAINING_STEPS = 30
_FIRST_PLAN = """
import pathlib, sys
from gdn_grasping import pipeline, planner, weights
from robot_core.frames import load_frame
frame = load_frame(pathlib.Path(sys.argv[1]))
pipeline.plan_on_frame(planner.GraspPlanner(weights.Weights.load()), frame)
"""


def show_help(job: Job) -> list[float]:
    return [timed(pickplay, "--help") for _ in job.many]


def first_plan(job: Job) -> list[float]:
    return [timed(python, "-c", _FIRST_PLAN, job.frames()[n]) for n in job.few]


def start_grasp_demo(job: Job) -> list[float]:
    options = "--objects", 5 if job.scale == 1 else 12
    return [_time_to("reaching", "demo", "--seed", job.seed + n, *options) for n in job.few]


def start_mimic_demo(job: Job) -> list[float]:
    prompt = shipped_prompt(DEFAULT_TASK) if job.scale == 1 else job.folder / "prompt" / "long.mp4"
    return [_time_to("of the prompt", "demo", "mimic", "--prompt", prompt) for _ in job.few]


def grasp(job: Job, *options: object) -> list[float]:
    return [timed(pickplay, "grasp", job.frames()[n], *options) for n in job.few]


def grasp_by_fastsam(job: Job) -> list[float]:
    return grasp(job, "--segmenter", "fastsam", "--segmenter-weights", job.segmenter_weights)


def grasp_peer(job: Job) -> list[float]:
    lines = output_of([*shlex.split(job.peer or ""), *job.frames()]).splitlines()
    return [json.loads(line)["seconds"] for line in lines]


def demo(job: Job) -> list[float]:
    return [timed(pickplay, "demo", "--headless", "--objects", job.scale, "--seed", job.seed)]


def hands(job: Job) -> list[float]:
    videos = [job.folder / "videos" / name for name in ("left.mp4", "right.mp4")]
    files = "--calibration", DESK_CELL.with_name("desk_stereo.json"), "-o", job.folder / "path.csv"
    return [timed(pickplay, "hands", *videos, *files) for _ in job.few]


def grasp_data(job: Job) -> list[float]:
    options = "--scenes", 20 * job.scale, "--seed", job.seed
    return [timed(pickplay, "data", "grasps", job.folder / "grasp_data", *options)]


def demonstrations(job: Job) -> list[float]:
    options = "--task", "stow", "--count", job.scale, "--seed", job.seed
    return [timed(pickplay, "data", "demos", job.folder / "demonstrations", *options)]


def train_gdn(job: Job) -> list[float]:
    return _train(job, "gdn", job.folder / "grasp_data", "--scorer-steps", 0)


def train_policy(job: Job) -> list[float]:
    return _train(job, "policy", job.folder / "demonstrations", "--planner", "shipped")


def replay(job: Job) -> list[float]:
    with running("replay", job.folder / "bag", "--json") as lines:
        return intervals(line for line in lines if line.startswith('{"format_version"'))


def _train(job: Job, part: str, *options: object) -> list[float]:
    options += "--steps", TRAINING_STEPS, "-o", job.folder / f"{part}_by_command"
    return [timed(pickplay, "train", part, *options)]


def _time_to(text: str, *arguments: object) -> float:
    started = time.perf_counter()
    with running(*arguments, "--headless") as lines:
        await_line(lines, text)
        return time.perf_counter() - started

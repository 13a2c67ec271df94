"""`pickplay demo`."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option

from robot_bringup import graph
from robot_bringup.commands import common
from robot_bringup.commands.common import emit, say
from robot_core.errors import Code, InputError


def demo(
    job: Annotated[Literal["grasp", "mimic"], Argument(help="What to show.")] = "grasp",
    seed: common.Seed = 0,
    objects: Annotated[int, Option(min=1, max=12, help="grasp: how many objects.")] = 5,
    layout: Annotated[Literal["heap", "apart"], Option(help="grasp: how they lie.")] = "heap",
    meshes: common.Meshes = None,
    task: Annotated[
        str | None, Option(help="mimic: the task to judge by, and whose shipped prompt to use.")
    ] = None,
    prompt: Annotated[Path | None, Option(help="mimic: another video or recording.")] = None,
    by_clock: common.ByClock = False,
    video: Annotated[Path | None, Option(help="Write the run to this MP4 file.")] = None,
    record: Annotated[Path | None, Option(help="Write the run to this new bag.")] = None,
    view: common.View = False,
    headless: common.Headless = False,
    speed: Annotated[float, Option(min=0.05, max=3, help="At most this times real time.")] = 1.0,
    weights: common.WeightsFile = None,
    cell: common.CellFile = None,
    as_json: common.Json = False,
) -> None:
    """Watch a simulated Franka clear its table, or copy a video, through the whole ROS graph."""
    from robot_bringup.bags.writer import check_unused
    from robot_core.cell import DEFAULT_CELL, DESK_CELL, load_cell

    if job == "grasp" and (task or prompt or by_clock):
        raise InputError("--task, --prompt and --by-clock are for `pickplay demo mimic`")
    cell = cell or (DEFAULT_CELL if job == "grasp" else DESK_CELL)
    loaded = load_cell(cell)  # One clear error here, and not one from each node.
    _ = (loaded.box, loaded.cameras.depth) if job == "grasp" else loaded.stereo
    window = common.has_window(headless)
    if not (window or headless or video or view):
        say("There is no display to open a window on; try --view, or --video FILE.")
    scene: dict[str, Any] = {"seed": seed, "window": window, "real_time_factor": speed}
    scene["video"] = str(video or "")
    chosen = {"weights": os.fspath(weights)} if weights else {}
    extras = [graph.recorder(cell, True, check_unused(record))] if record else []
    extras += [graph.view(cell)] * view
    if job == "grasp":
        scene |= {"objects": objects, "layout": layout, "meshes": str(meshes or "")}
        nodes = [*graph.grasp_and_drop(cell, True, **chosen), graph.simulator(cell, **scene)]
        _grasp([*extras, *nodes], as_json)
    else:
        task, prompt = _task_and_prompt(task, prompt)
        chosen["prompt"] = str(prompt.absolute())  # The node reads it while the rest start.
        nodes = [*graph.mimicplay(cell, True, **chosen), graph.desk_simulator(cell, **scene)]
        _mimic([*extras, *nodes], task, prompt, by_clock, as_json)


def _grasp(nodes: list[graph.NodeSpec], as_json: bool) -> None:
    from robot_bringup.ros.operator import Operator
    from robot_bringup.ros.sessions import simulation

    def narrate(feedback: Any) -> None:
        say(f"  {feedback.phase:<9}  ({feedback.dropped} dropped, {feedback.attempts} attempts)")

    with simulation(nodes, say) as session:
        operator = Operator(session.node)
        operator.await_graph(session.check)
        result = operator.clear_table(session.check, narrate)
        session.processes.raise_if_ended()
        truth = operator.truth()

    objects = len(truth["objects"])
    left = [name for name, inside in zip(*truth.values(), strict=True) if not inside]
    report = {"objects": objects, "in_box": objects - len(left), "attempts": result.attempts}
    text = "{in_box} of {objects} objects are in the box, after {attempts} attempts.".format(
        **report
    )
    details = {
        "status": Code(result.status.code).name,
        "failures": list(result.failures),
        "left": left,
    }
    emit(report | details, text, as_json)
    # An object that resists every try is a result; anything else is a fault.
    results = Code.NO_GRASP, Code.UNREACHABLE, Code.EMPTY_HAND, Code.DROPPED
    _end(result.status, session.interrupted.is_set(), results)


def _task_and_prompt(task: str | None, prompt: Path | None) -> tuple[str | None, Path]:
    from mimicplay_control.shipped import DEFAULT_TASK, shipped_prompt
    from robot_sim.desk.tasks import subgoals_of, task_named_in

    task = task or (task_named_in(prompt) if prompt else DEFAULT_TASK)
    if task:
        say(f"The task is {task}: {', '.join(subgoals_of(task))}.")
    if not (prompt or shipped_prompt(str(task)).exists()):
        raise InputError(f"no prompt is shipped for {task}; film one with `pickplay data prompts`")
    if not (prompt := prompt or shipped_prompt(str(task))).exists():
        raise InputError(f"{prompt} does not exist")
    return task, prompt


def _mimic(
    nodes: list[graph.NodeSpec],
    task: str | None,
    prompt: Path,
    by_clock: bool,
    as_json: bool,
) -> None:
    from robot_bringup.ros.operator import PromptOperator
    from robot_bringup.ros.sessions import simulation
    from robot_sim.desk.tasks import Judge, subgoals_of

    told = -1

    def narrate(feedback: Any) -> None:
        nonlocal told
        if (tenths := int(10 * feedback.progress)) != told:
            say(f"  {(told := tenths) * 10:3d}% of the prompt")

    with simulation(nodes, say) as session:
        operator = PromptOperator(session.node)
        operator.await_graph(session.check)
        result = operator.follow(prompt, by_clock, session.check, narrate)
        session.processes.raise_if_ended()
        truth = operator.truth()

    judge = Judge.from_report(truth)
    report = {
        "subgoals": len(subgoals_of(task)) if task else None,
        "done": judge.count_done(subgoals_of(task)) if task else len(judge.reached),
        "rate_hz": round(result.rate_hz, 2),
        "success": judge.passes(subgoals_of(task)) if task else None,
        "task": task,
        "reached": judge.reached,
        "status": Code(result.status.code).name,
        "steps": result.steps,
        "on_time": round(result.on_time, 4),
        "image_age_s": {"median": result.image_age_median, "most": result.image_age_max},
    }
    score = f"{report['done']} of {report['subgoals']} subgoals" if task else "The prompt ran"
    emit(
        report,
        f"{score}, at {result.rate_hz:.1f} Hz: {', '.join(judge.reached) or 'none'}.",
        as_json,
    )
    _end(result.status, session.interrupted.is_set(), (Code.NO_PROGRESS,))


def _end(status: Any, interrupted: bool, results: tuple[Code, ...]) -> None:
    if status.code != Code.OK:
        say(f"The goal ended with {Code(status.code).name}: {status.message}")
    if interrupted:
        raise Exit(130)
    if status.code not in (Code.OK, *results):
        raise Exit(1)

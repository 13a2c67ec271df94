"""`pickplay demo`."""

import os
import signal
import threading
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option

from robot_bringup import graph
from robot_bringup.commands.common import CellFile, Json, Meshes, Seed, WeightsFile, emit, say
from robot_core.errors import Code, RobotError


class Job(StrEnum):
    GRASP = "grasp"


def demo(
    job: Annotated[Job, Argument(help="What to show.")] = Job.GRASP,
    seed: Seed = 0,
    objects: Annotated[int, Option(min=1, max=12, help="How many objects.")] = 5,
    layout: Annotated[Literal["heap", "apart"], Option(help="How the objects lie.")] = "heap",
    meshes: Meshes = None,
    video: Annotated[Path | None, Option(help="Write the run to this MP4 file.")] = None,
    headless: Annotated[bool, Option("--headless", help="Open no window.")] = False,
    speed: Annotated[float, Option(min=0.05, max=3, help="At most this times real time.")] = 1.0,
    weights: WeightsFile = None,
    cell: CellFile = None,
    as_json: Json = False,
) -> None:
    """Watch a simulated Franka clear its table into a box, through the whole ROS graph."""
    from robot_bringup.processes import NodeProcesses, private_domain
    from robot_bringup.ros.operator import Operator, client_node
    from robot_core.cell import DEFAULT_CELL, load_cell

    cell = cell or DEFAULT_CELL
    load_cell(cell)  # One clear error here, and not one from each node.
    window = not headless and bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    simulator = graph.simulator(
        cell,
        seed=seed,
        objects=objects,
        layout=layout,
        meshes=str(meshes or ""),
        video=str(video or ""),
        window=window,
        real_time_factor=speed,
    )
    nodes = graph.grasp_and_drop(cell, True, **({"weights": str(weights)} if weights else {}))
    if not (window or headless or video):
        say("There is no display to open a window on; --video FILE records the run.")

    interrupted = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: interrupted.set())

    def interrupt() -> None:
        if interrupted.is_set():
            raise RobotError(Code.CANCELLED, "interrupted")
        processes.raise_if_ended()

    def narrate(feedback: Any) -> None:
        say(f"  {feedback.phase:<9}  ({feedback.dropped} dropped, {feedback.attempts} attempts)")

    with private_domain() as domain, NodeProcesses([*nodes, simulator]) as processes:
        say(f"Starting {len(nodes) + 1} nodes in ROS domain {domain}, on this machine only.")
        with client_node() as node:
            operator = Operator(node)
            operator.await_graph(interrupt)
            result = operator.clear_table(interrupt, narrate)
            processes.raise_if_ended()
            truth = operator.truth()

    left = [name for name, inside in zip(*truth.values(), strict=True) if not inside]
    status = Code(result.status.code)
    report = {
        "objects": objects,
        "in_box": objects - len(left),
        "attempts": result.attempts,
        "status": status.name,
        "failures": list(result.failures),
        "left": left,
    }
    text = (
        f"{report['in_box']} of {objects} objects are in the box, after {result.attempts} attempts."
    )
    if status != Code.OK:
        say(f"The goal ended with {status.name}: {result.status.message}")
    emit(report, text, as_json)
    if interrupted.is_set():
        raise Exit(130)
    # An object that resists every try is a result; anything else is a fault.
    if status not in (Code.OK, Code.NO_GRASP, Code.UNREACHABLE, Code.EMPTY_HAND, Code.DROPPED):
        raise Exit(1)

"""Time grasp planning through Python, the command line and ROS, and beside a peer.

    python benchmarks/grasp_speed.py [--peer COMMAND] [FRAME...]

The peer is any command that takes frame folders and prints a JSON line with `seconds` for each.
Everything runs on one thread. Run it on an idle machine.
"""

# ruff: noqa: E402 (the process is tuned before numpy loads)
from robot_core.process import tune_process

tune_process()

import argparse
import json
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from gdn_grasping.pipeline import plan_on_frame, warm_up
from gdn_grasping.planner import GraspPlanner
from gdn_grasping.ros.graph_services import GraphServices
from gdn_grasping.weights import Weights
from perception.cell_observer import CellObserver
from robot_bringup import graph
from robot_bringup.processes import NodeProcesses, private_domain
from robot_bringup.ros.operator import client_node
from robot_core.cell import DEFAULT_CELL, load_cell
from robot_core.frames import Frame
from robot_core.scene import TableScene
from robot_sim import layouts
from robot_sim.simulated_cell import SimulatedCell

SCENES, REPEATS = 12, 3


def median_ms(jobs: list[Callable[[], object]]) -> float:
    seconds = []
    for job in jobs * REPEATS:
        started = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - started)
    return round(1000 * float(np.median(seconds)), 1)


def beside_peer(peer: str, frames: list[str]) -> dict[str, float]:
    """The two commands take turns, so that a change in the machine's load hits both."""
    commands = {"ours": [sys.executable, "-m", "robot_bringup", "grasp", "--json"]}
    commands["peer"] = shlex.split(peer)
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for name in [*commands] * REPEATS:
        output = subprocess.run(
            [*commands[name], *frames], stdout=subprocess.PIPE, text=True
        ).stdout
        seconds[name] += [json.loads(line)["seconds"] for line in output.splitlines()]
    ours, theirs = (1000 * float(np.median(values)) for values in seconds.values())
    return {
        "ours_ms": round(ours, 1),
        "peer_ms": round(theirs, 1),
        "ratio": round(ours / theirs, 2),
    }


def rendered(objects: int, seed: int) -> tuple[Frame, TableScene]:
    """A 1280x720 frame of the default cell, with the arm and the box in view."""
    cell, rng, layout = load_cell(), layouts.run_rng(seed), layouts.Layout.APART
    items = layouts.choose_items(objects, None, layout, rng)
    with closing(SimulatedCell(cell, items, layout, rng)) as sim:
        frame = sim.photograph(with_color=False)
        return frame, CellObserver(cell).observe(frame, sim.positions, sim.opening).scene


def by_size() -> dict[str, float]:
    cell, planner = load_cell(), GraspPlanner(Weights.load())
    warm_up(planner)
    views = {count: [rendered(count, 500 + seed) for seed in range(SCENES)] for count in (1, 12)}
    report = {}
    for count, seen in views.items():
        jobs = [partial(plan_on_frame, planner, frame, cell=cell) for frame, _ in seen]
        report[f"python_{count}_objects_ms"] = median_ms(jobs)
    nodes = [n for n in graph.grasp_and_drop(DEFAULT_CELL, False) if n.name == "grasp_planner"]
    with private_domain(), NodeProcesses(nodes) as processes, client_node() as node:
        services = GraphServices(node, cell.arm.joints)
        for count, seen in views.items():
            jobs = [partial(services.plan_grasps, scene, [], 0) for _, scene in seen]
            report[f"ros_service_{count}_objects_ms"] = median_ms(jobs)
        status = Path(f"/proc/{processes.children['grasp_planner'].pid}/status").read_text()
    return report | {"grasp_node_peak_mb": int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) // 1024}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer")
    parser.add_argument("frames", nargs="*")
    arguments = parser.parse_args()
    if arguments.peer:
        print(json.dumps(beside_peer(arguments.peer, arguments.frames)))
    print(json.dumps(by_size()))

"""Prepare what the first run would otherwise wait for: bytecode, kernels and the networks."""

import importlib
from concurrent.futures import ThreadPoolExecutor

from gdn_grasping.planner import GraspPlanner
from gdn_grasping.weights import Weights
from mimicplay_control.checkpoint import Checkpoint
from mimicplay_control.model import Model
from perception.observe import warm_up
from robot_bringup import graph
from robot_core.cell import DEFAULT_CELL, DESK_CELL

if __name__ == "__main__":
    grasping = *graph.grasp_and_drop(DEFAULT_CELL, True), graph.simulator(DEFAULT_CELL)
    for node in (*grasping, *graph.mimicplay(DESK_CELL, True), graph.desk_simulator(DESK_CELL)):
        importlib.import_module(node.module)
    for module in ("cli", "ros.sessions", "bags.writer"):
        importlib.import_module(f"robot_bringup.{module}")
    with ThreadPoolExecutor(1) as second_core:
        exporting = second_core.submit(Model, Checkpoint.load())
        GraspPlanner(Weights.load()).warm_up()
        warm_up()
        exporting.result()

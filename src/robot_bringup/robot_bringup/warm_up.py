"""Compile ahead what the first run would otherwise wait for: bytecode and numerical kernels."""

import importlib

from gdn_grasping.pipeline import warm_up
from gdn_grasping.planner import GraspPlanner
from gdn_grasping.weights import Weights
from robot_bringup import graph
from robot_core.cell import DEFAULT_CELL, DESK_CELL

if __name__ == "__main__":
    grasping = *graph.grasp_and_drop(DEFAULT_CELL, True), graph.simulator(DEFAULT_CELL)
    for node in (*grasping, *graph.mimicplay(DESK_CELL, True), graph.desk_simulator(DESK_CELL)):
        importlib.import_module(node.module)
    importlib.import_module("robot_bringup.cli")
    warm_up(GraspPlanner(Weights.load()))

"""The paper's protocol, and heaps, with the whole arm. Success means in the box."""

import itertools
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from gdn_grasping.task import Goal, GraspAndDrop, Progress
from robot_bringup.bench.direct_cell import DirectServices
from robot_bringup.bench.rates import rate
from robot_bringup.bench.trials import Setup, planner_for
from robot_bringup.workers import run_all
from robot_core.cell import load_cell
from robot_core.errors import RobotError
from robot_core.poses import Array, make_pose, unit
from robot_motion.pick_planner import PickPlanner
from robot_motion.roboplan_planner import RoboplanPlanner
from robot_sim import layouts, truth
from robot_sim.graspable import is_graspable
from robot_sim.layouts import Layout
from robot_sim.simulated_cell import SimulatedCell

PLACEMENTS, HEAP_SIZE = 5, 5
CALIBRATION_ERROR_M, CALIBRATION_ERROR_RAD = 0.005, np.radians(1)


@dataclass(frozen=True)
class Run:
    in_box: int
    left: list[str]
    progress: Progress
    error: str  # The code that ended the goal, if one did.

    @property
    def causes(self) -> list[str]:
        """Why each attempt failed, and why the goal ended if that was something else."""
        missed = ["MISSED_BOX"] * max(self.progress.dropped - self.in_box, 0)
        final = [self.error] if self.error and self.error not in self.progress.failures else []
        return self.progress.failures + missed + final


def singles(setup: Setup, workers: int | None) -> dict[str, Any]:
    cases = list(itertools.product(range(setup.object_count), range(PLACEMENTS)))
    runs = [
        run
        for run in run_all(_single, [(setup, case) for case in cases], workers, "Trials")
        if run is not None
    ]
    first = sum(run.in_box and run.progress.attempts == 1 for run in runs)
    return {
        "placements": len(cases),
        "graspable": len(runs),
        "first_try": rate(first, len(runs)),
        "within_three_tries": rate(sum(run.in_box for run in runs), len(runs)),
        **_failures(runs),
    }


def heaps(setup: Setup, count: int, workers: int | None) -> dict[str, Any]:
    runs = run_all(_heap, [(setup, case) for case in range(count)], workers, "Trials")
    attempts = sum(run.progress.attempts for run in runs)
    delivered = sum(min(run.in_box, run.progress.dropped) for run in runs)
    return {
        "heaps": count,
        "success": rate(delivered, attempts),
        "cleared": rate(sum(run.in_box for run in runs), HEAP_SIZE * count),
        **_failures(runs),
    }


def _failures(runs: list[Run]) -> dict[str, Any]:
    return {
        "causes": Counter(cause for run in runs for cause in run.causes),
        "left": Counter(name for run in runs for name in run.left),
    }


def _single(setup: Setup, case: tuple[int, int]) -> Run | None:
    """None for a placement that no grasp found on the true shape can hold."""
    rng, cell = setup.rng(1, *case), load_cell(setup.cell)
    sim = SimulatedCell(cell, [setup.item(case[0])], Layout.TUMBLED, rng)
    return _clear(setup, sim, Goal(max_objects=1), rng) if is_graspable(sim, rng) else None


def _heap(setup: Setup, number: int) -> Run:
    rng = setup.rng(2, number)
    items = layouts.choose_items(HEAP_SIZE, setup.meshes, Layout.HEAP, rng)
    return _clear(setup, SimulatedCell(load_cell(setup.cell), items, Layout.HEAP, rng), Goal(), rng)


def _clear(setup: Setup, sim: SimulatedCell, goal: Goal, rng: np.random.Generator) -> Run:
    believed = sim.base_from_camera @ (
        _calibration_error(rng) if setup.miscalibrated else np.eye(4)
    )
    services = DirectServices(
        sim,
        planner_for(setup.weights, setup.settings),
        _motion_planner(setup.cell),
        lambda frame: replace(frame, base_from_camera=believed),
    )
    progress, error = Progress(), ""
    with closing(sim):
        try:
            GraspAndDrop(services, np.array(sim.cell.arm.home)).run(goal, progress, lambda _: None)
        except RobotError as fault:
            error = fault.code.name
    inside = truth.in_box(sim)
    left = [item.shape.name for item, done in zip(sim.items, inside, strict=True) if not done]
    return Run(sum(inside), left, progress, error)


def _calibration_error(rng: np.random.Generator) -> Array:
    """Turns about the camera itself, where an angle does the most harm."""
    axis, direction = unit(rng.normal(size=(2, 3)))
    turn = Rotation.from_rotvec(CALIBRATION_ERROR_RAD * axis).as_matrix()
    return make_pose(turn, CALIBRATION_ERROR_M * direction)


@cache
def _motion_planner(cell_file: Path) -> PickPlanner:
    cell = load_cell(cell_file)
    return PickPlanner(cell, RoboplanPlanner(cell))

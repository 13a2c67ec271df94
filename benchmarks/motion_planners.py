"""Both motion planners, in turn, on the same pick scenes. It needs MoveIt.

python benchmarks/motion_planners.py [--scenes 100] [--seed 0]
"""

import argparse
import json
import time
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from robot_core.process import tune_process

tune_process()

from gdn_grasping.planner import GraspPlanner  # noqa: E402
from gdn_grasping.weights import Weights  # noqa: E402
from perception.cell_observer import CellObserver  # noqa: E402
from robot_bringup.bench.rates import rate  # noqa: E402
from robot_core.cell import load_cell  # noqa: E402
from robot_core.errors import RobotError  # noqa: E402
from robot_core.motion import Motion, Observation  # noqa: E402
from robot_core.robot_model import RobotModel  # noqa: E402
from robot_core.scene import Grasp  # noqa: E402
from robot_motion import collision_world  # noqa: E402
from robot_motion.checks import CHECK_STEP_RAD, MotionChecker  # noqa: E402
from robot_motion.pick_planner import PickPlanner  # noqa: E402
from robot_motion.ros.planners import make_planner  # noqa: E402
from robot_sim.layouts import Layout, choose_items  # noqa: E402
from robot_sim.simulated_cell import SimulatedCell  # noqa: E402

CELL = load_cell()
ROBOT, HOME = RobotModel(CELL), np.array(CELL.arm.home)


class TimedChecker(MotionChecker):
    seconds, refusals = 0.0, 0

    def check(self, motion: Motion) -> None:
        started = time.perf_counter()
        try:
            super().check(motion)
        except RobotError:
            self.refusals += 1
            raise
        finally:
            self.seconds += time.perf_counter() - started


def collides_somewhere(motion: Motion) -> bool:
    """At four times the density of the commander's check."""
    positions = motion.trajectory.at(np.arange(0, motion.trajectory.duration, 1e-4))
    travelled = abs(np.diff(positions, axis=0)).sum(axis=1).cumsum()
    samples = np.unique(travelled // (CHECK_STEP_RAD / 4), return_index=True)[1]
    world = collision_world.CollisionWorld(ROBOT, motion.surroundings)
    return any(map(world.collides, positions[samples]))


def attempt(planner: Any, seen: Observation, grasps: list[Grasp]) -> dict[str, Any]:
    checker = TimedChecker(CELL)
    collision_world.collision_world.cache_clear()
    collision_world._octree.cache_clear()  # Neither may gain from the other's work.
    picker, started = PickPlanner(CELL, planner, checker), time.perf_counter()
    try:
        plan = picker.pick(HOME, replace(seen.surroundings), seen.scene, grasps)
        motions = [plan.reach, plan.approach, plan.lift, plan.transfer]
    except RobotError:
        motions = []
    seconds = time.perf_counter() - started
    return {
        "planned": bool(motions),
        "whole_ms": 1000 * seconds,
        "planner_ms": 1000 * (seconds - checker.seconds),
        "motion_s": sum(motion.trajectory.duration for motion in motions),
        "refused": checker.refusals,
        "collides": any(map(collides_somewhere, motions)),
    }


def summary(rows: list[dict[str, Any]]) -> dict[str, Any]:
    def spread(key: str) -> list[float]:
        return np.percentile([row[key] for row in rows], [50, 95]).round(1).tolist()

    return {
        "planned": rate(sum(row["planned"] for row in rows), len(rows)),
        **{key: sum(row[key] for row in rows) for key in ("refused", "collides")},
        **{f"{key}_median_p95": spread(key) for key in ("planner_ms", "whole_ms", "motion_s")},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    planners = {name: make_planner(name, CELL) for name in ("embedded", "moveit")}
    observer, grasper = CellObserver(CELL), GraspPlanner(Weights.load())
    results: dict[str, list[dict[str, Any]]] = {name: [] for name in planners}
    for number in range(arguments.scenes):
        rng = np.random.default_rng([0x9107, arguments.seed, number])
        items = choose_items(1 + number % 5, None, Layout.HEAP, rng)
        with closing(SimulatedCell(CELL, items, Layout.HEAP, rng)) as sim:
            seen = observer.observe(sim.photograph(False), sim.positions, sim.opening)
        grasps = grasper.plan(seen.scene).grasps[:40]
        for name in sorted(planners, reverse=bool(number % 2)):
            results[name].append(attempt(planners[name], seen, grasps))
    print(json.dumps({name: summary(rows) for name, rows in results.items()}))

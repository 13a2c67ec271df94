"""Planning a pick's motions, and a whole pick, in Python."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

import numpy as np

from gdn_grasping.planner import GraspPlanner
from gdn_grasping.task import Goal, GraspAndDrop, Progress, varied
from gdn_grasping.weights import Weights
from perception.cell_observer import CellObserver
from robot_bringup.bench.direct_cell import DirectServices
from robot_bringup.bench.speed.inputs import heap
from robot_bringup.bench.speed.timing import Job, timed
from robot_core.cell import load_cell
from robot_core.errors import Code, suppress_code
from robot_core.frames import load_frame
from robot_core.hand import MAX_OPENING_M
from robot_core.motion import Observation
from robot_core.poses import Array
from robot_core.scene import Grasp
from robot_motion.pick_planner import PickPlanner
from robot_motion.planner import MotionPlanner
from robot_motion.roboplan_planner import RoboplanPlanner

CELL = load_cell()
HOME = np.array(CELL.arm.home)


def embedded(job: Job) -> list[float]:
    return with_planner(job, RoboplanPlanner(CELL))


def with_planner(job: Job, planner: MotionPlanner) -> list[float]:
    pick = PickPlanner(CELL, planner).pick
    return planning(
        job, lambda start, seen, grasps: pick(start, seen.surroundings, seen.scene, grasps)
    )


def planning(job: Job, plan: Callable[[Array, Observation, list[Grasp]], object]) -> list[float]:
    plan = suppress_code(Code.UNREACHABLE)(plan)
    return [timed(plan, HOME, seen, grasps) for seen, grasps in list(_scenes(job))]


def whole(job: Job) -> list[float]:
    """It includes the simulator's own work."""
    grasps, motions = GraspPlanner(Weights.load()), PickPlanner(CELL, RoboplanPlanner(CELL))
    seconds = []
    for number in range(job.repeats + 1):
        with closing(heap(job, number)) as sim:
            run = partial(
                GraspAndDrop(DirectServices(sim, grasps, motions), HOME).run, Goal(max_objects=1)
            )
            seconds.append(timed(run, Progress(), lambda _: None))
    return seconds[1:]  # The first loads the kernels.


def _scenes(job: Job) -> Iterator[tuple[Observation, list[Grasp]]]:
    observer, planner = CellObserver(CELL), GraspPlanner(Weights.load())
    for frame in map(load_frame, job.frames("cell_frames")):
        seen = observer.observe(frame, HOME, MAX_OPENING_M)
        yield seen, varied(planner.plan(seen.scene).grasps)

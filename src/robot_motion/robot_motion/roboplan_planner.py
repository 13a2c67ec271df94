"""The embedded motion planner."""

import itertools
from functools import partial, reduce

import numpy as np
from roboplan import core, rrt, simple_ik

from robot_core.cell import Cell
from robot_core.motion import Surroundings, Trajectory
from robot_core.poses import Array
from robot_core.robot_model import RobotModel
from robot_motion.collision_world import collision_world
from robot_motion.limits import time_path
from robot_motion.planner import MARGIN_M, PATH_STEP_RAD, PLANNING_TIME_S, MotionPlanner


class RoboplanPlanner(MotionPlanner):
    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        self._world = partial(collision_world, RobotModel(cell))
        options = simple_ik.SimpleIkOptions(
            group_name=self._arm.group,
            max_iters=60,
            max_time=1.0,  # Iterations bound it, so that load does not change the answer.
            max_restarts=0,
            step_size=0.6,
            max_linear_error_norm=1e-5,
            max_angular_error_norm=1e-4,
            check_collisions=False,
        )
        self._ik = simple_ik.SimpleIk(self._kinematics.scene, options)

    def timed_path(self, corners: Array) -> Trajectory:
        legs = (time_path(np.array(leg), self._limits) for leg in itertools.pairwise(corners))
        return reduce(Trajectory.then, legs)

    def timed_line(self, line: Array, min_duration_s: float) -> Trajectory:
        return time_path(line, self._limits, min_duration_s)

    def _collides(self, positions: Array, around: Surroundings, margin_m: float) -> bool:
        return self._world(around, margin_m).collides(positions)

    def _search(self, start: Array, goal: Array, around: Surroundings) -> Array | None:
        world, group = self._world(around, MARGIN_M), self._arm.group
        ends = world.full(start), world.full(goal)
        if not core.hasCollisionsAlongPath(world.scene, *ends, PATH_STEP_RAD, bisection=True):
            return np.array([start, goal])
        options = rrt.RRTOptions(
            group_name=group,
            max_nodes=2000,
            max_connection_distance=0.8,
            collision_check_step_size=PATH_STEP_RAD,
            max_planning_time=PLANNING_TIME_S,
            rrt_connect=True,
        )
        search = rrt.RRT(world.scene, options)
        search.setRngSeed(0)
        try:
            found = search.plan(self._joints(start), self._joints(goal))
        except RuntimeError:  # How roboplan reports that it found no path.
            return None
        shortening = core.PathShortcuttingOptions(group, PATH_STEP_RAD, max_iters=60)
        return np.array(core.PathShortcutter(world.scene, shortening).shortcut(found).positions)

    def _solve(self, pose: Array, seed: Array) -> Array | None:
        arm, solution = self._arm, core.JointConfiguration()
        goal = core.CartesianConfiguration(arm.base_frame, arm.tcp_frame, np.asfortranarray(pose))
        is_solved = self._ik.solveIk(goal, self._joints(seed), solution)
        return np.array(solution.positions) if is_solved else None

    def _joints(self, positions: Array) -> core.JointConfiguration:
        return core.JointConfiguration(self._arm.joints, np.array(positions, dtype=float))

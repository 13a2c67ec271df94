"""The embedded motion planner."""

from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np
from roboplan import core, rrt, simple_ik

from robot_core.cell import Cell
from robot_core.motion import Surroundings
from robot_core.poses import Array, make_pose
from robot_core.robot_model import Kinematics, RobotModel
from robot_motion.collision_world import CollisionWorld
from robot_motion.limits import Limits

# Covers the controller's lag in a fast move, calibration error, and the gaps between checks.
MARGIN_M = 0.015
# The FR3 allows less and less speed as a joint nears its limit.
JOINT_MARGIN_RAD = 0.08
LINE_STEP_M = 0.01
_MAX_LINE_STEP_RAD = 0.09  # More for one step means a singularity.
_PATH_STEP_RAD, _PLANNING_TIME_S = 0.02, 3.0
_IK_SEEDS = 6


class RoboplanPlanner:
    def __init__(self, cell: Cell) -> None:
        self._arm = cell.arm
        robot = RobotModel(cell)
        self._world = lru_cache(maxsize=8)(partial(CollisionWorld, robot))
        self._kinematics = Kinematics(cell)
        self._limits = Limits.of(cell, self._kinematics.scene)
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

    def tcp_pose(self, positions: Array) -> Array:
        return self._kinematics.tcp_pose(positions)

    def solutions(self, pose: Array, near: Array, around: Surroundings) -> Iterator[Array]:
        facing = near.copy()
        facing[0] = np.arctan2(pose[1, 3], pose[0, 3])
        spread = np.random.default_rng(0).normal(0, 0.6, (_IK_SEEDS, len(near)))
        spread[0] = 0
        seeds = np.clip(facing + spread, self._limits.lower + 0.3, self._limits.upper - 0.3)
        for seed in seeds:
            found = self._solve(pose, seed)
            if found is not None and not self._world(around, 0.0).collides(found):
                yield found

    def has_margin(self, positions: Array, around: Surroundings) -> bool:
        return not self._world(around, MARGIN_M).collides(positions)

    def line(self, start: Array, offset: Array, around: Surroundings) -> Array:
        origin, waypoints = self.tcp_pose(start), [start]
        steps = max(1, round(float(np.linalg.norm(offset)) / LINE_STEP_M))
        for share in np.arange(1, steps + 1) / steps:
            found = self._solve(make_pose(position=share * offset) @ origin, waypoints[-1])
            if (
                found is None
                or abs(found - waypoints[-1]).max() > _MAX_LINE_STEP_RAD
                or self._world(around, 0.0).collides(found)
            ):
                break
            waypoints.append(found)
        return np.array(waypoints)

    def path(self, start: Array, goal: Array, around: Surroundings) -> Array | None:
        world, group = self._world(around, MARGIN_M), self._arm.group
        if not (self.has_margin(start, around) and self.has_margin(goal, around)):
            return None
        ends = world.full(start), world.full(goal)
        if not core.hasCollisionsAlongPath(world.scene, *ends, _PATH_STEP_RAD, bisection=True):
            return np.array([start, goal])
        options = rrt.RRTOptions(
            group_name=group,
            max_nodes=2000,
            max_connection_distance=0.8,
            collision_check_step_size=_PATH_STEP_RAD,
            max_planning_time=_PLANNING_TIME_S,
            rrt_connect=True,
        )
        search = rrt.RRT(world.scene, options)
        search.setRngSeed(0)
        try:
            found = search.plan(self._joints(start), self._joints(goal))
        except RuntimeError:  # How roboplan reports that it found no path.
            return None
        shortening = core.PathShortcuttingOptions(group, _PATH_STEP_RAD, max_iters=60)
        return np.array(core.PathShortcutter(world.scene, shortening).shortcut(found).positions)

    def _joints(self, positions: Array) -> core.JointConfiguration:
        return core.JointConfiguration(self._arm.joints, np.array(positions, dtype=float))

    def _solve(self, pose: Array, seed: Array) -> Array | None:
        arm, solution = self._arm, core.JointConfiguration()
        goal = core.CartesianConfiguration(arm.base_frame, arm.tcp_frame, np.asfortranarray(pose))
        if not self._ik.solveIk(goal, self._joints(seed), solution):
            return None
        positions = np.array(solution.positions)
        return positions if self._limits.room(positions) > JOINT_MARGIN_RAD else None

"""What every motion planner does, and the few steps that it leaves to its library."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np

from robot_core.cell import Cell
from robot_core.errors import InputError
from robot_core.motion import Surroundings, Trajectory
from robot_core.poses import Array, make_pose
from robot_core.robot_model import Kinematics
from robot_motion.limits import JOINT_MARGIN_RAD, Limits

# Covers the controller's lag in a fast move, calibration error, and the gaps between checks.
MARGIN_M = 0.015
LINE_STEP_M = 0.01
PATH_STEP_RAD, PLANNING_TIME_S = 0.02, 3.0
_MAX_LINE_STEP_RAD = 0.09  # More for one step means a singularity.
_IK_SEEDS = 6


class MotionPlanner(ABC):
    """Poses are the tool centre point's, in the base frame. Paths are (waypoints, joints)."""

    def __init__(self, cell: Cell) -> None:
        self._arm, self._kinematics = cell.arm, Kinematics(cell)
        self._limits = Limits.of(cell, self._kinematics.scene)

    def tcp_pose(self, positions: Array) -> Array:
        return self._kinematics.tcp_pose(positions)

    def solutions(self, pose: Array, near: Array, around: Surroundings) -> Iterator[Array]:
        """Collision-free joint positions that reach a pose, those like `near` first."""
        facing = near.copy()
        facing[0] = np.arctan2(pose[1, 3], pose[0, 3])
        spread = np.random.default_rng(0).normal(0, 0.6, (_IK_SEEDS, len(near)))
        spread[0] = 0
        seeds = np.clip(facing + spread, self._limits.lower + 0.3, self._limits.upper - 0.3)
        for seed in seeds:
            found = self._solve_within_limits(pose, seed)
            if found is not None and not self._collides(found, around, 0.0):
                yield found

    def has_margin(self, positions: Array, around: Surroundings) -> bool:
        """Whether the arm is far enough from everything for a fast move to start or end."""
        return not self._collides(positions, around, MARGIN_M)

    def line(self, start: Array, offset: Array, around: Surroundings) -> Array:
        """Move the hand straight without turning it, for as much of `offset` as is possible."""
        origin, waypoints = self.tcp_pose(start), [start]
        steps = max(1, round(float(np.linalg.norm(offset)) / LINE_STEP_M))
        for share in np.arange(1, steps + 1) / steps:
            pose = make_pose(position=share * offset) @ origin
            found = self._solve_within_limits(pose, waypoints[-1])
            if (
                found is None
                or abs(found - waypoints[-1]).max() > _MAX_LINE_STEP_RAD
                or self._collides(found, around, 0.0)
            ):
                break
            waypoints.append(found)
        return np.array(waypoints)

    def path(self, start: Array, goal: Array, around: Surroundings) -> Array | None:
        """Corners of a path in joint space that keeps the margin."""
        is_possible = self.has_margin(start, around) and self.has_margin(goal, around)
        return self._search(start, goal, around) if is_possible else None

    @abstractmethod
    def timed_path(self, corners: Array) -> Trajectory:
        """From rest to rest, within the limits."""

    @abstractmethod
    def timed_line(self, line: Array, min_duration_s: float) -> Trajectory:
        """From rest to rest, within the limits, without stopping on the way."""

    @abstractmethod
    def _collides(self, positions: Array, around: Surroundings, margin_m: float) -> bool: ...

    @abstractmethod
    def _solve(self, pose: Array, seed: Array) -> Array | None:
        """Inverse kinematics from this seed alone."""

    @abstractmethod
    def _search(self, start: Array, goal: Array, around: Surroundings) -> Array | None:
        """Both ends have the margin."""

    def _solve_within_limits(self, pose: Array, seed: Array) -> Array | None:
        found = self._solve(pose, seed)
        return found if found is not None and self._limits.room(found) > JOINT_MARGIN_RAD else None


def require_moveit() -> None:
    if not find_spec("moveit"):
        packages = "ros-jazzy-moveit-py, -moveit-kinematics and -moveit-planners-ompl"
        raise InputError(f"MoveIt is not installed; install {packages}, or give planner:=embedded")

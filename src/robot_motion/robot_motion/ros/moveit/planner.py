"""Plans with MoveIt: KDL's inverse kinematics, OMPL's RRT-Connect and time-optimal timing."""

from copy import copy
from functools import lru_cache, partial

import numpy as np
from moveit.core.planning_scene import PlanningScene
from moveit.core.robot_state import RobotState
from moveit.core.robot_trajectory import RobotTrajectory
from moveit.planning import PlanRequestParameters
from moveit_msgs.msg import RobotTrajectory as TrajectoryMessage

from robot_core.cell import Cell
from robot_core.errors import Code, RobotError
from robot_core.motion import Surroundings, Trajectory
from robot_core.poses import Array
from robot_core.ros import geometry, messages
from robot_motion.limits import SAMPLE_PERIOD_S, slowed_to_fit, time_path
from robot_motion.planner import MARGIN_M, MotionPlanner
from robot_motion.ros.moveit.start import start_moveit
from robot_motion.ros.moveit.world import MoveItWorld

_ONE_ATTEMPT_S = 1e-9  # Given longer, KDL starts again from random postures.
_CORNER_RAD = 0.005  # How far timing may round a corner, well inside the margin.
_ACCELERATION_SHARE = 0.5  # Time-optimal acceleration comes in steps, which make the arm ring.


class MoveItPlanner(MotionPlanner):
    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        moveit = start_moveit(cell, self._limits)
        self._model = moveit.get_robot_model()
        self._component = moveit.get_planning_component(self._arm.group)
        self._request = PlanRequestParameters(moveit, "free_space")
        self._world = lru_cache(maxsize=8)(partial(MoveItWorld, PlanningScene(self._model), cell))
        self._state = RobotState(self._model)
        self._state.set_to_default_values()

    def timed_path(self, corners: Array) -> Trajectory:
        return self.timed_line(corners, 0.0)

    def timed_line(self, line: Array, min_duration_s: float) -> Trajectory:
        if np.ptp(line, axis=0).max() < _CORNER_RAD:  # MoveIt would give one point.
            return time_path(line[[0, -1]], self._limits, min_duration_s)
        untimed = Trajectory(np.arange(len(line), dtype=float), line, np.zeros_like(line))
        message = TrajectoryMessage(
            joint_trajectory=messages.to_trajectory(untimed, self._arm.joints)
        )
        timing = RobotTrajectory(self._model)
        timing.joint_model_group_name = self._arm.group
        timing.set_robot_trajectory_msg(self._state, message)
        if not timing.apply_totg_time_parameterization(
            1.0, _ACCELERATION_SHARE, path_tolerance=_CORNER_RAD, resample_dt=SAMPLE_PERIOD_S
        ):
            raise RobotError(Code.UNREACHABLE, "MoveIt could not time the path")
        timed = messages.from_trajectory(
            timing.get_robot_trajectory_msg().joint_trajectory, self._arm.joints
        )
        return slowed_to_fit(_exactly_at_rest(timed, line[-1]), self._limits, min_duration_s)

    def _collides(self, positions: Array, around: Surroundings, margin_m: float) -> bool:
        return self._world(around, margin_m).collides(positions)

    def _search(self, start: Array, goal: Array, around: Surroundings) -> Array | None:
        world = self._world(around, MARGIN_M)
        self._component.set_start_state(robot_state=copy(world.state(start)))
        self._component.set_goal_state(robot_state=world.state(goal))
        [scene] = world.scenes
        found = self._component.plan(single_plan_parameters=self._request, planning_scene=scene)
        if not found:
            return None
        points = found.trajectory.get_robot_trajectory_msg().joint_trajectory.points
        # OMPL ends anywhere within the goal's tolerance.
        return np.array([start, *(point.positions for point in points[1:-1]), goal])

    def _solve(self, pose: Array, seed: Array) -> Array | None:
        arm, state = self._arm, self._state
        state.set_joint_group_positions(arm.group, seed)
        state.update()
        if not state.set_from_ik(arm.group, geometry.to_pose(pose), arm.tcp_frame, _ONE_ATTEMPT_S):
            return None
        return np.array(state.get_joint_group_positions(arm.group))


def _exactly_at_rest(timed: Trajectory, goal: Array) -> Trajectory:
    """MoveIt's last sample can follow the one before too closely, and still has some speed."""
    keep = np.arange(len(timed.times)) != len(timed.times) - 2
    keep[0] = True
    positions, velocities = timed.positions[keep], timed.velocities[keep]
    positions[-1], velocities[[0, -1]] = goal, 0
    return Trajectory(timed.times[keep], positions, velocities)

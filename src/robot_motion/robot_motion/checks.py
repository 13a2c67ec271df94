"""The last word on whether a motion is safe, whoever planned it."""

import numpy as np

from robot_core.cell import Cell
from robot_core.errors import Code, RobotError
from robot_core.hand import MAX_OPENING_M
from robot_core.motion import Motion, Surroundings, Trajectory
from robot_core.poses import Array
from robot_core.robot_model import RobotModel
from robot_motion.collision_world import collision_world
from robot_motion.limits import Limits

MAX_DURATION_S, MAX_POINTS = 120.0, 500_000
# Summed over the joints, so no part of the arm moves more than about 4 mm between checks.
CHECK_STEP_RAD = 0.005
_TIME_STEP_S = 0.002
_ACCELERATION_SLACK = 1.25  # Interpolation ripples; the rest of the arm's limit is for braking.


class MotionChecker:
    def __init__(self, cell: Cell) -> None:
        self._robot = RobotModel(cell)
        self.limits = Limits.of(cell, self._robot.new_scene())
        self._joints = cell.arm.joints

    def check(self, motion: Motion) -> None:
        """Raise UNSAFE_TRAJECTORY with the first fault."""
        trajectory, limits = motion.trajectory, self.limits
        self._check_form(trajectory, motion.surroundings)
        times = np.union1d(np.arange(0, trajectory.duration, _TIME_STEP_S), trajectory.times)
        positions = trajectory.at(times)
        most = limits.acceleration * _ACCELERATION_SLACK
        for name, beyond in (
            ("position", (positions < limits.lower) | (positions > limits.upper)),
            ("speed", abs(trajectory.at(times, 1)) > limits.velocity),
            ("acceleration", abs(trajectory.at(times, 2)) > most),
        ):
            if beyond.any():
                sample, joint = np.argwhere(beyond)[0]
                _refuse(f"{self._joints[joint]} passes its {name} limit at {times[sample]:.2f} s")
        world = collision_world(self._robot, motion.surroundings, 0.0)
        for sample in _spaced(positions):
            if world.collides(positions[sample]):
                _refuse(f"the arm would collide at {times[sample]:.2f} s")

    def _check_form(self, trajectory: Trajectory, around: Surroundings) -> None:
        times, shape = trajectory.times, (len(trajectory.times), len(self._joints))
        if len(times) < 2 or not trajectory.positions.shape == trajectory.velocities.shape == shape:
            _refuse("it needs two or more points, each with every joint's position and velocity")
        held = [] if around.held is None else [around.held.tcp_from_box, around.held.size]
        numbers = [
            times,
            trajectory.positions,
            trajectory.velocities,
            around.base_from_table,
            *held,
        ]
        if not all(np.isfinite(n).all() for n in [*numbers, around.obstacles, around.touchable]):
            _refuse("it holds numbers that are not finite")
        if times[0] != 0 or (np.diff(times) <= 0).any() or times[-1] > MAX_DURATION_S:
            _refuse(f"its times must rise from 0 to at most {MAX_DURATION_S:g} s")
        if len(around.obstacles) + len(around.touchable) > MAX_POINTS:
            _refuse(f"its scene has more than {MAX_POINTS:,} points")
        if not 0 <= around.opening <= MAX_OPENING_M or (around.held and min(around.held.size) <= 0):
            _refuse("its opening, or the size of its held object, is out of range")
        if abs(trajectory.velocities[[0, -1]]).max() > 1e-6:
            _refuse("it must start and end at rest")


def _spaced(positions: Array) -> Array:
    """Indices of samples about CHECK_STEP_RAD apart, with both ends."""
    travelled = np.concatenate([[0], np.cumsum(abs(np.diff(positions, axis=0)).sum(axis=1))])
    firsts = np.unique(travelled // CHECK_STEP_RAD, return_index=True)[1]
    return np.append(firsts, len(positions) - 1)


def _refuse(why: str) -> None:
    raise RobotError(Code.UNSAFE_TRAJECTORY, f"trajectory refused: {why}")

"""The arm's limits, and timing for paths that keeps within them."""

from dataclasses import dataclass

import numpy as np
from roboplan import core
from scipy.interpolate import CubicSpline

from robot_core.cell import Cell
from robot_core.motion import Trajectory
from robot_core.poses import Array

SAMPLE_PERIOD_S = 0.02
# The FR3 allows less and less speed as a joint nears its limit.
JOINT_MARGIN_RAD = 0.08
_MIN_DURATION_S = 0.2
_SAFETY = 1.03  # For peaks between the samples.


@dataclass(frozen=True)
class Limits:
    lower: Array
    upper: Array
    velocity: Array  # Already scaled by the cell's speed.
    acceleration: Array  # For planned motions.
    braking: Array  # The acceleration that the arm itself accepts.

    @classmethod
    def of(cls, cell: Cell, scene: core.Scene) -> "Limits":
        arm = cell.arm
        lower, upper = scene.getPositionLimitVectors(arm.group)
        velocity = cell.speed * scene.getVelocityLimitVectors(arm.group)[1]
        planning, braking = np.array(arm.planning_acceleration), np.array(arm.max_acceleration)
        return cls(lower, upper, velocity, planning, braking)

    def room(self, positions: Array) -> float:
        """The least distance to a position limit, in radians."""
        return float(np.minimum(positions - self.lower, self.upper - positions).min())


def time_path(waypoints: Array, limits: Limits, min_duration_s: float = 0.0) -> Trajectory:
    """From rest to rest along a smooth curve through evenly spaced waypoints.

    Minimum-jerk timing is a little slower than the fastest, but does not make the arm ring.
    """
    waypoints = waypoints if len(waypoints) > 1 else np.repeat(waypoints, 2, axis=0)
    curve = CubicSpline(np.linspace(0, 1, len(waypoints)), waypoints)

    def sample(count: int) -> tuple[Array, Array, Array]:
        t = np.linspace(0, 1, count)[:, None]
        along = t[:, 0] ** 3 * (10 - 15 * t[:, 0] + 6 * t[:, 0] ** 2)
        rate, change = 30 * (t * (1 - t)) ** 2, 60 * t * (1 - t) * (1 - 2 * t)
        slope = curve(along, 1)
        return curve(along), slope * rate, curve(along, 2) * rate**2 + slope * change

    _, velocity, acceleration = sample(400)
    needed = _stretch(velocity, acceleration, limits)
    duration = _SAFETY * max(needed, min_duration_s, _MIN_DURATION_S)
    count = int(np.ceil(duration / SAMPLE_PERIOD_S)) + 1
    positions, velocity, _ = sample(count)
    return Trajectory(np.linspace(0, duration, count), positions, velocity / duration)


def slowed_to_fit(trajectory: Trajectory, limits: Limits, min_duration_s: float) -> Trajectory:
    """The same path, stretched in time as little as the limits allow."""
    times = np.linspace(0, trajectory.duration, 10 * len(trajectory.times))
    needed = _stretch(trajectory.at(times, 1), trajectory.at(times, 2), limits)
    factor = max(_SAFETY * needed, min_duration_s / trajectory.duration, 1.0)
    return Trajectory(
        trajectory.times * factor, trajectory.positions, trajectory.velocities / factor
    )


def _stretch(velocity: Array, acceleration: Array, limits: Limits) -> float:
    """How many times longer a motion must take to just keep within the limits."""
    by_acceleration = np.sqrt((abs(acceleration) / limits.acceleration).max())
    return float(max((abs(velocity) / limits.velocity).max(), by_acceleration))

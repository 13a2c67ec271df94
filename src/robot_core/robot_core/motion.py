"""Arm motions, and what they must not touch."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from robot_core.hand import MAX_OPENING_M
from robot_core.poses import Array
from robot_core.scene import TableScene


@dataclass(frozen=True)
class Trajectory:
    times: Array  # (N,) seconds from the start
    positions: Array  # (N, joints)
    velocities: Array

    @property
    def duration(self) -> float:
        return float(self.times[-1])

    @cached_property
    def _spline(self) -> CubicHermiteSpline:
        return CubicHermiteSpline(self.times, self.positions, self.velocities)

    def at(self, times: Array | float, derivative: int = 0) -> Array:
        """Interpolated by cubics, as the trajectory controller does."""
        return np.asarray(self._spline(np.clip(times, 0, self.duration), derivative))

    def then(self, following: "Trajectory") -> "Trajectory":
        return Trajectory(
            np.concatenate([self.times, self.duration + following.times[1:]]),
            np.vstack([self.positions, following.positions[1:]]),
            np.vstack([self.velocities, following.velocities[1:]]),
        )


@dataclass(frozen=True)
class Held:
    """A box around the object in the hand."""

    tcp_from_box: Array
    size: Array


def _no_points() -> Array:
    return np.empty((0, 3), np.float32)


@dataclass(frozen=True, eq=False)
class Surroundings:
    """What a motion must respect besides the fixed cell. Points are in the base frame."""

    base_from_table: Array
    obstacles: Array = field(default_factory=_no_points)
    touchable: Array = field(default_factory=_no_points)  # By the hand and what it holds.
    opening: float = MAX_OPENING_M
    held: Held | None = None


@dataclass(frozen=True)
class Motion:
    trajectory: Trajectory
    surroundings: Surroundings


@dataclass(frozen=True)
class PickPlan:
    chosen: int  # Index of the grasp.
    reach: Motion
    approach: Motion
    lift: Motion
    transfer: Motion


@dataclass(frozen=True)
class Observation:
    scene: TableScene
    obstacles: Array  # All but the table and the robot, throughout the arm's reach.

    @property
    def surroundings(self) -> Surroundings:
        return Surroundings(self.scene.base_from_table, self.obstacles)


@dataclass(frozen=True)
class JointSample:
    time: float
    positions: Array
    velocities: Array
    opening: float


@dataclass(frozen=True)
class ServoTarget:
    time: float
    base_from_tcp: Array
    grip: bool


@dataclass(frozen=True)
class ArmState:
    positions: Array
    opening: float
    holding: bool

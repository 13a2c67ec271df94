"""What a motion planner must offer."""

from collections.abc import Iterator
from typing import Protocol

from robot_core.motion import Surroundings
from robot_core.poses import Array


class MotionPlanner(Protocol):
    """Poses are the tool centre point's, in the base frame. Paths are (waypoints, joints)."""

    def tcp_pose(self, positions: Array) -> Array: ...

    def solutions(self, pose: Array, near: Array, around: Surroundings) -> Iterator[Array]:
        """Collision-free joint positions that reach a pose, those like `near` first."""
        ...

    def has_margin(self, positions: Array, around: Surroundings) -> bool:
        """Whether the arm is far enough from everything for a fast move to start or end."""
        ...

    def line(self, start: Array, offset: Array, around: Surroundings) -> Array:
        """Move the hand straight without turning it, for as much of `offset` as is possible."""
        ...

    def path(self, start: Array, goal: Array, around: Surroundings) -> Array | None:
        """Corners of a path in joint space that keeps the margin."""
        ...

"""What the commander needs of an arm and of a hand."""

from typing import Protocol

from robot_core.motion import JointSample, Trajectory
from robot_core.poses import Array

# Outside its tolerance the Franka driver aborts a grasp and lets go, so any final width is allowed.
ANY_WIDTH_M = 0.16


class ArmDriver(Protocol):
    def now(self) -> float:
        """Never goes back. Every other time here is by this clock."""
        ...

    def clock_jumps(self) -> int:
        """How often the robot's own clock has been set back."""
        ...

    def sleep(self, seconds: float) -> None: ...

    def latest(self) -> JointSample | None: ...

    def external_force(self) -> tuple[float, Array] | None:
        """The newest estimate and its time: newtons at the hand, in the base frame."""
        ...

    def follow(self, start_time: float, segment: Trajectory) -> None:
        """Replace whatever the controller is following."""
        ...

    def is_active(self) -> bool:
        """Whether the controller is running. A reflex switches it off. This may take a while."""
        ...


class Pending(Protocol):
    def done(self) -> bool: ...

    def result(self) -> None:
        """Raise if the command failed."""
        ...


class Gripper(Protocol):
    def move(self, opening_m: float, speed_m_s: float) -> Pending: ...

    def grip(self, force_n: float, speed_m_s: float) -> Pending:
        """Close until something stops the fingers, however wide it is, and keep squeezing."""
        ...

"""What ros2_control's joint trajectory controller does with a trajectory, refusals included."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from robot_core.errors import InputError
from robot_core.poses import Array

MAX_END_VELOCITY = 1.2e-7
STOPPED_VELOCITY = 0.01


class Result(IntEnum):
    SUCCESSFUL = 0
    INVALID_GOAL = -1  # Also for a goal that a newer one replaced.
    PATH_TOLERANCE_VIOLATED = -4
    GOAL_TOLERANCE_VIOLATED = -5


@dataclass(frozen=True)
class Waypoint:
    time: float
    positions: list[float]
    velocities: list[float] = field(default_factory=list)
    accelerations: list[float] = field(default_factory=list)


@dataclass
class Command:
    """A trajectory as it was sent. Tolerances are (position, velocity) by joint; 0 is unchecked."""

    joints: list[str]
    points: list[Waypoint]
    stamp: float = 0.0  # 0 starts it at once.
    path_tolerance: dict[str, tuple[float, float]] = field(default_factory=dict)
    goal_tolerance: dict[str, tuple[float, float]] = field(default_factory=dict)
    goal_time: float = 0.0  # 0 waits for ever.
    result: Result | None = None


class TrajectoryController:
    def __init__(self, joints: list[str], positions: Array) -> None:
        self._joints = joints
        self.desired = np.array([positions, np.zeros(len(joints))])  # Positions, velocities.
        self._command: Command | None = None
        self.active, self._updated_at = True, 0.0

    def deactivate(self, positions: Array) -> None:
        """The arm's own control then holds it where it is."""
        if self._command is not None:
            self._command.result = Result.INVALID_GOAL
        self.active = False
        self._hold(positions)

    def validate(self, command: Command, now: float) -> None:
        """Joint limits are not checked, as the real controller does not check them."""
        points, count = command.points, len(self._joints)
        if not self.active:
            raise InputError("the controller is not active")
        if sorted(command.joints) != sorted(self._joints):
            raise InputError("the joints are not exactly the controller's")
        if not points:
            raise InputError("the trajectory is empty")
        if any(
            len(p.positions) != count or {len(p.velocities), len(p.accelerations)} - {0, count}
            for p in points
        ):
            raise InputError("a point's arrays do not match the joints")
        if (np.diff([point.time for point in points]) <= 0).any():
            raise InputError("the times do not strictly increase")
        if any(abs(velocity) > MAX_END_VELOCITY for velocity in points[-1].velocities):
            raise InputError("the last velocity is not zero")
        if command.stamp and command.stamp + points[-1].time < now:
            raise InputError("the trajectory ends in the past")

    def start(self, command: Command, now: float, positions: Array, velocities: Array) -> None:
        self.validate(command, now)
        if self._command is not None:
            self._command.result = Result.INVALID_GOAL
        self._command = command
        order = [command.joints.index(joint) for joint in self._joints]
        self._times = [(command.stamp or now) + point.time for point in command.points]
        self._knots = [_known_derivatives(point)[:, order] for point in command.points]
        if self._times[0] > now:  # Until the first point, it sets out from the measured state.
            self._times.insert(0, now)
            self._knots.insert(0, np.array([positions, velocities, 0 * positions]))
        self._path_limits = self._limits(command.path_tolerance, 0.0)
        self._goal_limits = self._limits(command.goal_tolerance, STOPPED_VELOCITY)

    def cancel(self, command: Command, positions: Array) -> None:
        if command is self._command:
            self._hold(positions)

    def update(self, now: float, positions: Array, velocities: Array) -> None:
        command, back_s, self._updated_at = self._command, self._updated_at - now, now
        if command is None:
            return
        if back_s > 0:  # The real one counts its own cycles, so it carries on.
            self._times = [time - back_s for time in self._times]
        overtime = now - self._times[-1]
        self.desired = self._sample(now)
        errors = abs(self.desired - [positions, velocities])
        if overtime < 0:
            if (errors > self._path_limits).any():
                command.result = Result.PATH_TOLERANCE_VIOLATED
                self._hold(positions)
        elif (errors <= self._goal_limits).all():
            command.result = Result.SUCCESSFUL
            self._hold(self.desired[0])
        elif 0 < command.goal_time < overtime:
            command.result = Result.GOAL_TOLERANCE_VIOLATED
            self._hold(positions)

    def _hold(self, positions: Array) -> None:
        self._command, self.desired = None, np.array([positions, 0 * positions])

    def _limits(self, given: dict[str, tuple[float, float]], default_velocity: float) -> Array:
        limits = np.array([given.get(joint, (0.0, 0.0)) for joint in self._joints]).T
        limits[1, limits[1] == 0] = default_velocity
        return np.where(limits > 0, limits, np.inf)

    def _sample(self, now: float) -> Array:
        """Linear between positions, cubic with velocities, quintic with accelerations."""
        after = int(np.searchsorted(self._times, now, side="right"))
        if after == len(self._times):
            return np.array([self._knots[-1][0], 0 * self._knots[-1][0]])
        start, end = self._knots[after - 1], self._knots[after]
        order, span = min(len(start), len(end)), self._times[after] - self._times[after - 1]
        scales = span ** np.arange(order)[:, None]
        terms = _HERMITE[order] @ np.vstack([start[:order] * scales, end[:order] * scales])
        share, powers = (now - self._times[after - 1]) / span, np.arange(2 * order)
        slopes = powers * share ** np.maximum(powers - 1, 0) / span
        return np.asarray(np.array([share**powers, slopes]) @ terms)


def _known_derivatives(point: Waypoint) -> Array:
    rows = [point.positions, point.velocities, point.accelerations if point.velocities else []]
    return np.array([row for row in rows if row])


def _hermite_matrix(order: int) -> Array:
    """From the derivatives at 0 and at 1 to a polynomial's coefficients."""
    basis = [np.polynomial.Polynomial.basis(power) for power in range(2 * order)]
    values = [[p.deriv(d)(end) for p in basis] for end in (0, 1) for d in range(order)]
    return np.linalg.inv(values)


_HERMITE = {order: _hermite_matrix(order) for order in (1, 2, 3)}

"""What the Franka Hand does with a command."""

from dataclasses import dataclass

import numpy as np

from robot_core.hand import MAX_OPENING_M

MAX_SPEED_M_S, MAX_FORCE_N = 0.2, 140.0
MIN_FORCE_N, MOVE_FORCE_N = 20.0, 40.0
_ARRIVED_M, _STALL_M, _STALL_S = 0.0005, 0.0002, 0.1


@dataclass
class HandCommand:
    """A move; or with a force, a grasp, which must stop within the tolerances of its width."""

    width: float
    speed: float
    force: float | None = None
    inner: float = 0.005
    outer: float = 0.005
    success: bool | None = None
    error: str = ""


class FrankaHand:
    def __init__(self) -> None:
        self.target, self.force = MAX_OPENING_M, MOVE_FORCE_N  # For the motor.
        self._command: HandCommand | None = None
        self._width = self._mark_width = MAX_OPENING_M
        self._still_s = 0.0

    def start(self, command: HandCommand) -> None:
        """Every command is accepted, and ends the one before it."""
        if not (0 <= command.width <= MAX_OPENING_M and command.speed > 0):
            command.success, command.error = False, "the width or the speed is out of range"
            return
        self.stop()
        self._command, self._mark_width, self._still_s = command, self._width, 0.0
        if command.force is not None:
            self.force = float(np.clip(command.force, MIN_FORCE_N, MAX_FORCE_N))

    def stop(self, only: HandCommand | None = None) -> None:
        """Hold the fingers where they are, without squeezing."""
        if only is None or only is self._command:
            self.target, self.force = self._width, MOVE_FORCE_N
            self._finish(False, "the command was aborted")

    def update(self, elapsed: float, width: float) -> None:
        self._width = width
        command = self._command
        if command is None:
            return
        # A grasp closes until it meets something; its width only judges the outcome.
        goal = command.width if command.force is None else -0.02
        step = min(command.speed, MAX_SPEED_M_S) * elapsed
        self.target += float(np.clip(goal - self.target, -step, step))
        self._still_s += elapsed
        if abs(width - self._mark_width) > _STALL_M:
            self._mark_width, self._still_s = width, 0.0
        stalled = self._still_s > max(_STALL_S, 3 * _STALL_M / command.speed)
        if command.force is None and abs(width - goal) < _ARRIVED_M:
            self._finish(True)
        elif stalled and command.force is None:
            self._finish(False, "the fingers are blocked")
            self.stop()
        elif stalled and command.width - command.inner < width < command.width + command.outer:
            self.target = goal
            self._finish(True)
        elif stalled:
            self._finish(False, "the fingers stopped outside the tolerance")
            self.stop()

    def _finish(self, success: bool, error: str = "") -> None:
        if self._command is not None:
            self._command.success, self._command.error = success, error
        self._command = None

"""How far through a prompt the arm is, and so which of its frames is the goal."""

import numpy as np

from mimicplay_control.hand_path import ROBOT_CLOSED_M, HandPath, ahead
from robot_core.episodes import RATE_HZ
from robot_core.errors import Code, RobotError
from robot_core.poses import Array

LOOK_AHEAD_M = 1.2
STALLED_S = 25.0
_WINDOW_M = 0.25
_RELEASE_M = 0.14  # Two layouts put the same container up to this far apart.
_CARRIED_M = 0.07
_END_M, _END_PATIENCE_S = 0.05, 1.0
_CLOCK_LEAD_S = 1.5


class ProgressByPath:
    """The arm moves along the prompt's path, and passes a change of grip only by making it.

    A hold that ends before it has got where the prompt's did was a slip, and is tried again.
    """

    def __init__(self, path: HandPath) -> None:
        self._path, self._step, self._best = path, 0, 0
        self._idle_steps = 0
        self._closed_at: list[Array] = []  # In each try at the hold under way.
        self.finished = False

    @property
    def share(self) -> float:
        return 1.0 if self.finished else float(self._path.along[self._step] / self._path.along[-1])

    def goal(self, position: Array, opening_m: float) -> int:
        path, closed = self._path, opening_m < ROBOT_CLOSED_M
        if closed != path.closed[self._step]:
            self._change_stage(position, closed)
        end = path.stage_end[self._step]
        is_last = end == len(path) - 1 and path.closed[end] == path.closed[self._step]
        reach = min(self._ahead(_WINDOW_M) + 1, end + is_last)
        self._step += int(
            np.linalg.norm(path.positions[self._step : reach] - position, axis=1).argmin()
        )
        self._idle_steps = 0 if self._step > self._best else self._idle_steps + 1
        self._best = max(self._best, self._step)
        if is_last:
            left_m = path.along[-1] - path.along[self._step]
            lingering = left_m < _WINDOW_M and self._idle_steps > _END_PATIENCE_S * RATE_HZ
            self.finished = bool(left_m < _END_M or lingering)
        if self._idle_steps > STALLED_S * RATE_HZ:
            where = f"{self._step / RATE_HZ:.1f} s into the prompt"
            raise RobotError(
                Code.NO_PROGRESS, f"the arm has been stuck for {STALLED_S:g} s, {where}"
            )
        return self._ahead(LOOK_AHEAD_M)

    def _ahead(self, distance_m: float) -> int:
        return int(ahead(self._path.along, self._path.stage_end, np.array(self._step), distance_m))

    def _change_stage(self, position: Array, closed: bool) -> None:
        path = self._path
        start, end = int(path.stage_start[self._step]), int(path.stage_end[self._step])
        if closed or not start or self._has_delivered(position, *path.positions[[start, end]]):
            if path.closed[end] == closed:
                self._step, self._closed_at = end, [*self._closed_at, position] if closed else []
        else:
            self._step = start - 1

    def _has_delivered(self, position: Array, taken_at: Array, left_at: Array) -> bool:
        carry = (left_at - taken_at)[:2]
        length = float(np.linalg.norm(carry))
        needed = length * min(_CARRIED_M, 0.55 * length)
        carried = length < _CARRIED_M or any(
            (position - origin)[:2] @ carry >= needed for origin in self._closed_at
        )
        return bool(carried and np.linalg.norm(position - left_at) < _RELEASE_M)


class ProgressByClock:
    """One frame further each step, as the method was published."""

    def __init__(self, path: HandPath) -> None:
        self._last, self._step = len(path) - 1, 0
        self.finished = False

    @property
    def share(self) -> float:
        return self._step / self._last

    def goal(self, position: Array, opening_m: float) -> int:
        self._step += 1
        self.finished = self._step >= self._last
        return min(self._step + round(_CLOCK_LEAD_S * RATE_HZ), self._last)

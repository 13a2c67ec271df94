"""Trouble added to an operator's commands, so that demonstrations show how to recover.

What is recorded is the operator's own action. Each kind of trouble shows the policy states that a
clean demonstration passes in an instant, or never reaches.
"""

import numpy as np

from mimicplay_control import actions
from robot_core.cell import Box
from robot_core.episodes import RATE_HZ
from robot_core.poses import Array, capped, transform

_PUSHES_PER_S = 0.9
_DETOURS_PER_S = {False: 0.9, True: 0.15}  # In transit, by whether the hand is closed.
_TRANSIT = 0.7  # The operator moves across at this share of full speed, or more.
_DETOUR_REACH, _DETOUR_S = 0.85, 3.0
_GRIP_DELAY_S = 0.6
_SNATCHES_PER_S, _SNATCH_S = 0.22, (0.4, 1.0)  # While the open hand is coming down.
_COMING_DOWN = 0.2


class Perturbation:
    """Short pushes that never point down, detours across the workspace, and an ill-timed grip."""

    def __init__(self, workspace: Box, rng: np.random.Generator) -> None:
        self._workspace, self._rng = workspace, rng
        self._push, self._push_steps = np.zeros(actions.GRIP), 0
        self._detour, self._detour_steps, self._may_detour = np.zeros(2), 0, True
        self._grip: float | None = None
        self._delay_steps, self._snatch_steps = self._any_delay(), 0

    def __call__(self, action: Array, position: Array) -> Array:
        sent, across = action.copy(), float(np.linalg.norm(action[:2]))
        sent[actions.GRIP] = self._late_grip(action[actions.GRIP])
        rate = _DETOURS_PER_S[bool(action[actions.GRIP] > 0)]
        if self._may_detour and across > _TRANSIT and self._happens(rate):
            self._start_detour()
        if not self._push_steps and self._happens(_PUSHES_PER_S):
            self._start_push(across)
        reaching = sent[actions.GRIP] < 0 and action[2] < -_COMING_DOWN and across < _COMING_DOWN
        if reaching and not self._snatch_steps and self._happens(_SNATCHES_PER_S):
            self._snatch_steps = round(self._rng.uniform(*_SNATCH_S) * RATE_HZ)
        if self._snatch_steps:
            sent[actions.GRIP], self._snatch_steps = 1.0, self._snatch_steps - 1
        if self._detour_steps:
            way = (self._detour - position[:2]) / actions.SCALES[:2]
            sent[:2] = capped(way, 1.0)
            self._detour_steps = self._detour_steps - 1 if np.linalg.norm(way) > 1 else 0
            sent[2] = max(sent[2], 0)
        if self._push_steps:
            sent[: actions.GRIP] += self._push
            self._push_steps -= 1
        return sent

    def _happens(self, per_second: float) -> bool:
        return bool(self._rng.random() < per_second / RATE_HZ)

    def _any_delay(self) -> int:
        return round(self._rng.uniform(0, _GRIP_DELAY_S) * RATE_HZ)

    def _late_grip(self, wanted: float) -> float:
        if self._grip is None:
            self._grip = wanted
        if wanted != self._grip:
            self._delay_steps -= 1
            if self._delay_steps < 0:
                self._grip, self._delay_steps, self._may_detour = wanted, self._any_delay(), True
        return self._grip

    def _start_detour(self) -> None:
        """At most one from each change of grip to the next."""
        spot = _DETOUR_REACH * self._rng.uniform(-0.5, 0.5, 3) * self._workspace.size
        self._detour = transform(self._workspace.pose, spot)[:2]
        self._detour_steps, self._may_detour = round(_DETOUR_S * RATE_HZ), False

    def _start_push(self, across: float) -> None:
        """Gentle in fine work, and strong in transit."""
        rng, heading = self._rng, self._rng.uniform(0, 2 * np.pi)
        direction = np.array([np.cos(heading), np.sin(heading), rng.uniform(0, 0.7)])
        strength = rng.uniform(0.2, 0.5) + 0.5 * across
        self._push = np.append(strength * direction, rng.normal(0, [0.04, 0.04, 0.4]))
        self._push_steps = round(rng.uniform(0.15, 0.35) * RATE_HZ)

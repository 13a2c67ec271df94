"""Pushes added to an operator's commands, so that demonstrations show how to recover."""

import numpy as np

from mimicplay_control import actions
from robot_core.episodes import RATE_HZ
from robot_core.poses import Array

_PUSHES_PER_S = 0.9
_DETOUR_SHARE = 0.2


class Perturbation:
    """Pushes are gentle in fine work and strong in transit. They never point down."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._push, self._steps_left = rng, np.zeros(actions.SIZE), 0
        self._kept = np.ones(actions.SIZE)

    def __call__(self, action: Array) -> Array:
        self._steps_left -= 1
        if self._steps_left < 0 and self._rng.random() < _PUSHES_PER_S / RATE_HZ:
            self._start(action)
        return action * self._kept + self._push if self._steps_left >= 0 else action

    def _start(self, action: Array) -> None:
        rng, across = self._rng, np.linalg.norm(action[:2])
        heading = rng.uniform(0, 2 * np.pi)
        direction = np.array([np.cos(heading), np.sin(heading), rng.uniform(0, 0.7)])
        self._kept[:] = 1
        if across > 0.75 and rng.random() < _DETOUR_SHARE:
            # Carried off across the desk, the operator shows the way from other places too.
            self._kept[:2], strength, seconds = 0, 0.9, rng.uniform(0.6, 1.5)
        else:
            strength, seconds = rng.uniform(0.2, 0.5) + 0.5 * across, rng.uniform(0.15, 0.35)
        self._push[:6] = *strength * direction, *rng.normal(0, [0.04, 0.04, 0.15])
        self._steps_left = round(seconds * RATE_HZ)

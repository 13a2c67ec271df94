"""The arm's collision reflex, and the three steps that bring it back, which work only in order."""

import numpy as np

from robot_core.poses import Array

_ESTIMATE_LAG_S = (
    0.02  # The arm infers the force from its joint torques, so it misses brief spikes.
)


class Reflex:
    def __init__(self, threshold_n: float) -> None:
        self.threshold_n, self._estimate = threshold_n, np.zeros(3)
        self.in_error, self.hardware_active, self.broadcasting = False, True, True

    def trips(self, force: Array, seconds: float) -> bool:
        self._estimate += (force - self._estimate) * seconds / _ESTIMATE_LAG_S
        if abs(self._estimate).max() <= self.threshold_n:
            return False
        self.in_error, self._estimate = True, np.zeros(3)
        self.hardware_active = self.broadcasting = False
        return True

    def clear_error(self) -> None:
        self.in_error = False

    def activate_hardware(self) -> bool:
        self.hardware_active = not self.in_error
        return self.hardware_active

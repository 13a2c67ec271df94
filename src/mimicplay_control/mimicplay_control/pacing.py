"""How regularly a control loop ran, and how old its images were, in flat memory."""

import numpy as np

from robot_core.episodes import RATE_HZ

ON_TIME_S = 1.5 / RATE_HZ


class Pacing:
    def __init__(self) -> None:
        self.steps = self._late = 0
        self._first = self._last = 0.0
        self._ages_ms = np.zeros(1000, int)  # A histogram.

    def note(self, wall_time: float, image_age_s: float) -> None:
        if not self.steps:
            self._first = self._last = wall_time
        self._late += wall_time - self._last > ON_TIME_S
        self._last, self.steps = wall_time, self.steps + 1
        self._ages_ms[np.clip(round(image_age_s * 1000), 0, len(self._ages_ms) - 1)] += 1

    @property
    def rate_hz(self) -> float:
        return (self.steps - 1) / (self._last - self._first) if self.steps > 1 else 0.0

    @property
    def on_time(self) -> float:
        return 1 - self._late / max(self.steps, 1)

    def image_age_s(self, quantile: float) -> float:
        return float(self._ages_ms.cumsum().searchsorted(quantile * self.steps) / 1000)

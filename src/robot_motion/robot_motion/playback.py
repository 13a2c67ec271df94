"""Feed a trajectory to the controller as short segments that each end at rest.

If the segments stop coming, the arm brakes by itself. Braking only slows the clock along the
trajectory, so the arm never leaves the path that was checked.
"""

import numpy as np
from scipy.ndimage import minimum_filter1d

from robot_core.motion import Trajectory
from robot_core.poses import Array
from robot_motion.limits import SAMPLE_PERIOD_S, Limits

HORIZON_S = 0.18  # A segment starts to brake after this long.
LEAD_S = 0.04  # A segment repeats the last for this long, to cover its own delivery.
_MAX_RATE_CHANGE = 10.0
_BRAKING_SHARE = 0.8  # The arm overshoots a commanded acceleration by about a tenth.


class Playback:
    def __init__(self, trajectory: Trajectory, limits: Limits, now: float) -> None:
        self._trajectory = trajectory
        times = np.linspace(0, trajectory.duration, 4 * len(trajectory.times))
        spare = _BRAKING_SHARE * limits.braking - abs(trajectory.at(times, 2))
        changes = spare / np.maximum(abs(trajectory.at(times, 1)), 1e-9)
        steps = SAMPLE_PERIOD_S * np.minimum(changes.min(axis=1), _MAX_RATE_CHANGE)
        self._speeding_step = steps.min()
        # As hard as each place allows, or a motion that is gathering speed would go on doing so.
        within_a_step = 2 * int(np.ceil(SAMPLE_PERIOD_S / times[1])) + 1
        self._braking_steps = times, minimum_filter1d(steps, within_a_step)
        # Rows of: the time, the time along the trajectory, and the rate of one to the other.
        self._schedule = [(now, 0.0, 0.0)]

    @property
    def rests_at(self) -> float:
        """When the last segment ends."""
        return self._schedule[-1][0]

    @property
    def reaches_end(self) -> bool:
        return self._schedule[-1][1] >= self._trajectory.duration

    def commanded(self, time: float) -> Array:
        times, along, _ = np.transpose(self._schedule)
        return self._trajectory.at(float(np.interp(time, times, along)))

    def segment(self, now: float, go_on: bool = True) -> tuple[float, Trajectory]:
        """The next segment and the time of its first point; with `go_on` false, it only brakes."""
        # A second of the past stays, to compare late joint states with.
        rows = [row for row in self._schedule if now - 1 < row[0] <= now + LEAD_S]
        # A trajectory starts so gently that its first segment may come late.
        resumes_at = now + (LEAD_S if self._schedule[-1][1] else 0.0)
        if self.rests_at < resumes_at:
            rows = [row for row in rows if row[0] < resumes_at - SAMPLE_PERIOD_S / 2]
            rows.append((resumes_at, self._schedule[-1][1], 0.0))
        first = max(sum(row[0] <= now for row in rows) - 1, 0)
        time, along, rate = rows[-1]
        while True:
            speeding = go_on and time < now + HORIZON_S and along < self._trajectory.duration
            step = self._speeding_step if speeding else -np.interp(along, *self._braking_steps)
            following = min(max(rate + step, 0), 1)
            time, along = time + SAMPLE_PERIOD_S, along + SAMPLE_PERIOD_S * (rate + following) / 2
            rate = following if along < self._trajectory.duration else 0.0
            rows.append((time, along, rate))
            if rate == 0:
                break
        self._schedule = rows
        times, alongs, rates = np.transpose(rows[first:])
        velocities = self._trajectory.at(alongs, 1) * rates[:, None]
        return times[0], Trajectory(times - times[0], self._trajectory.at(alongs), velocities)

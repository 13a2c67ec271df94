"""Readings of the arm that are fresh, or else an error that names what is wrong."""

from collections.abc import Callable

from robot_core.errors import Code, RobotError
from robot_core.motion import JointSample
from robot_core.poses import Array
from robot_motion.drivers import ArmDriver

MAX_STATE_AGE_S = 0.2
MAX_TRACKING_ERROR_RAD = 0.1
_POLL_S = 0.04


class ArmWatch:
    def __init__(self, driver: ArmDriver) -> None:
        self._driver = driver
        self.stopped_by: RobotError | None = None
        self._clock_jumps = 0

    def reset(self) -> None:
        """What happened before a command does not end it."""
        self.stopped_by = None
        self._clock_jumps = self._driver.clock_jumps()

    def sample(self) -> JointSample:
        sample = self._driver.latest()
        if sample is None or self._is_stale(sample.time):
            why = f"no joint state is newer than {MAX_STATE_AGE_S} s; is the arm's driver running?"
            raise RobotError(Code.JOINT_STATES_STALE, why)
        return sample

    def force(self) -> Array:
        estimate = self._driver.external_force()
        if estimate is None or self._is_stale(estimate[0]):
            why = f"no external force is newer than {MAX_STATE_AGE_S} s, and the servo needs it"
            raise RobotError(Code.JOINT_STATES_STALE, f"{why}; is the state broadcaster running?")
        return estimate[1]

    def patiently[T](self, reading: Callable[[], T], patience_s: float = 1.0) -> T:
        """While the arm rests, a late reading is worth the wait."""
        for _ in range(round(patience_s / _POLL_S)):
            try:
                return reading()
            except RobotError:
                self._driver.sleep(_POLL_S)
        return reading()

    def supervise(self, commanded: Callable[[float], Array]) -> JointSample:
        """The arm's state in mid-motion, unless that motion must end."""
        if reason := self.stopped_by:
            raise reason
        if self._driver.clock_jumps() != self._clock_jumps:
            raise RobotError(Code.JOINT_STATES_STALE, "the clock jumped back")
        sample = self.sample()
        if (off := gap(sample, commanded(sample.time))) > MAX_TRACKING_ERROR_RAD:
            why = f"the arm is {off:.2f} rad from its command"
            raise RobotError(Code.TRACKING_ERROR, f"{why}; is it blocked, or the controller off?")
        return sample

    def _is_stale(self, time: float) -> bool:
        return not abs(self._driver.now() - time) <= MAX_STATE_AGE_S


def gap(sample: JointSample, positions: Array) -> float:
    return float(abs(sample.positions - positions).max())

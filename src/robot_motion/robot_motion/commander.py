"""The one place from which the arm and the hand are commanded."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from robot_core.cell import Cell
from robot_core.errors import Code, InputError, RobotError
from robot_core.hand import MAX_OPENING_M
from robot_core.motion import ArmState, Motion, Trajectory
from robot_core.poses import Array
from robot_motion.checks import MotionChecker
from robot_motion.limits import time_path
from robot_motion.playback import Playback

PERIOD_S = 0.04
MAX_STATE_AGE_S = 0.2
MAX_TRACKING_ERROR_RAD = 0.1
ARRIVAL_RAD = 0.03  # An unknown payload makes the arm sag by up to half of this.
EMPTY_OPENING_M = 0.001
GRIP_FORCE_N, FINGER_SPEED_M_S = 70.0, 0.1
_FULLY_OPEN_M = MAX_OPENING_M - 0.001
_STILL_RAD_S, _SETTLING_S = 0.015, 1.5

type Interrupt = Callable[[], None]  # Raises when the caller wants the motion to end.


@dataclass(frozen=True)
class JointSample:
    time: float
    positions: Array
    velocities: Array
    opening: float


class ArmDriver(Protocol):
    def now(self) -> float: ...

    def sleep(self, seconds: float) -> None: ...

    def latest(self) -> JointSample | None: ...

    def follow(self, start_time: float, segment: Trajectory) -> None:
        """Replace whatever the controller is following."""
        ...


class Gripper(Protocol):
    def move(self, opening_m: float, speed_m_s: float) -> None: ...

    def grip(self, force_n: float, speed_m_s: float) -> None:
        """Close until something stops the fingers, however wide it is, and keep squeezing."""
        ...


class ArmCommander:
    def __init__(self, cell: Cell, driver: ArmDriver, gripper: Gripper) -> None:
        self._driver, self._gripper = driver, gripper
        self._checker = MotionChecker(cell)
        self._busy, self._stopped = threading.Lock(), threading.Event()
        # Until it has opened the hand itself, it assumes that a part-closed hand holds something.
        self._gripping = True
        self._setpoint: Array | None = None

    def state(self) -> ArmState:
        """Positions are the setpoint while the arm is at it, so that motions join smoothly."""
        sample = self._await_sample()
        at_setpoint = self._setpoint is not None and _gap(sample, self._setpoint) < ARRIVAL_RAD
        positions = self._setpoint if at_setpoint else None
        holding = self._gripping and EMPTY_OPENING_M < sample.opening < _FULLY_OPEN_M
        return ArmState(
            sample.positions if positions is None else positions, sample.opening, holding
        )

    def stop(self) -> None:
        """Brake the motion under way, if there is one. The hand keeps its grip."""
        self._stopped.set()

    def move(self, motion: Motion, interrupt: Interrupt = lambda: None) -> None:
        with self._exclusive():
            self._checker.check(motion)
            trajectory = motion.trajectory
            if (gap := _gap(self._await_sample(), trajectory.positions[0])) > ARRIVAL_RAD:
                why = f"trajectory refused: it starts {gap:.3f} rad from where the arm is"
                raise RobotError(Code.UNSAFE_TRAJECTORY, why)
            try:
                self._play(trajectory, motion.surroundings.held is not None, interrupt)
                self._settle(trajectory.positions[-1])
            except RobotError as error:
                if error.code == Code.TRACKING_ERROR:
                    self._stop_pushing()
                raise

    def open_hand(self, opening_m: float) -> None:
        if not 0 <= opening_m <= MAX_OPENING_M:
            raise InputError(f"the opening must be from 0 to {MAX_OPENING_M} m, not {opening_m}")
        with self._exclusive():
            self._gripper.move(opening_m, FINGER_SPEED_M_S)
            self._gripping = False

    def grip(self) -> None:
        with self._exclusive():
            self._gripping = True
            self._gripper.grip(GRIP_FORCE_N, FINGER_SPEED_M_S)
            self._driver.sleep(0.12)  # The hand reports its width at 15 Hz.
            if not self.state().holding:
                raise RobotError(Code.EMPTY_HAND, "the fingers closed on nothing")

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        if not self._busy.acquire(blocking=False):
            raise RobotError(Code.BUSY, "the arm is carrying out another command")
        self._stopped.clear()
        try:
            yield
        finally:
            self._busy.release()

    def _play(self, trajectory: Trajectory, carrying: bool, interrupt: Interrupt) -> None:
        driver = self._driver
        playback = Playback(trajectory, self._checker.limits, driver.now())
        try:
            while not (playback.reaches_end and driver.now() >= playback.rests_at):
                interrupt()
                self._supervise(playback, carrying)
                if not playback.reaches_end:
                    driver.follow(*playback.segment(driver.now()))
                driver.sleep(PERIOD_S)
        except BaseException:
            if playback.rests_at > driver.now():
                driver.follow(*playback.segment(driver.now(), go_on=False))
                driver.sleep(min(playback.rests_at - driver.now(), 2.0))
            raise
        finally:
            self._setpoint = playback.commanded(playback.rests_at)

    def _stop_pushing(self) -> None:
        """Bring the setpoint to where the arm is, so that it does not lean on what blocks it."""
        assert self._setpoint is not None
        back = np.array([self._setpoint, self._fresh_sample().positions])
        relief = time_path(back, self._checker.limits)
        self._driver.follow(self._driver.now(), relief)
        self._setpoint = relief.positions[-1]
        self._driver.sleep(relief.duration)

    def _supervise(self, playback: Playback, carrying: bool) -> None:
        if self._stopped.is_set():
            raise RobotError(Code.STOPPED, "the arm was told to stop")
        sample = self._fresh_sample()
        if (gap := _gap(sample, playback.commanded(sample.time))) > MAX_TRACKING_ERROR_RAD:
            why = (
                f"the arm is {gap:.2f} rad from its command; is it blocked, or the controller off?"
            )
            raise RobotError(Code.TRACKING_ERROR, why)
        if carrying and sample.opening <= EMPTY_OPENING_M:
            raise RobotError(Code.DROPPED, "the object slipped out of the hand")

    def _settle(self, goal: Array) -> None:
        for _ in range(round(_SETTLING_S / PERIOD_S)):
            sample = self._await_sample()
            if _gap(sample, goal) < ARRIVAL_RAD and abs(sample.velocities).max() < _STILL_RAD_S:
                return
            self._driver.sleep(PERIOD_S)
        if (gap := _gap(sample, goal)) > ARRIVAL_RAD:
            raise RobotError(Code.TRACKING_ERROR, f"the arm stopped {gap:.3f} rad from its goal")

    def _fresh_sample(self) -> JointSample:
        sample = self._driver.latest()
        if sample is None or not abs(self._driver.now() - sample.time) <= MAX_STATE_AGE_S:
            why = f"no joint state is newer than {MAX_STATE_AGE_S} s; is the arm's driver running?"
            raise RobotError(Code.JOINT_STATES_STALE, why)
        return sample

    def _await_sample(self) -> JointSample:
        """While the arm rests, a late joint state is worth a second's wait."""
        for _ in range(round(1 / PERIOD_S)):
            try:
                return self._fresh_sample()
            except RobotError:
                self._driver.sleep(PERIOD_S)
        return self._fresh_sample()


def _gap(sample: JointSample, positions: Array) -> float:
    return float(abs(sample.positions - positions).max())

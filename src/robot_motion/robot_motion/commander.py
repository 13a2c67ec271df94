"""The one place from which the arm and the hand are commanded."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from robot_core.cell import Cell
from robot_core.errors import Code, InputError, RobotError
from robot_core.hand import FULLY_OPEN_M, MAX_OPENING_M
from robot_core.motion import ArmState, JointSample, Motion, ServoTarget, Trajectory
from robot_core.poses import Array
from robot_motion.checks import MotionChecker
from robot_motion.drivers import ArmDriver, Gripper, Pending
from robot_motion.limits import time_path
from robot_motion.playback import Playback
from robot_motion.servo import CartesianServo, State
from robot_motion.servo_loop import ServoLoop
from robot_motion.watch import ArmWatch, gap

PERIOD_S = 0.04
ARRIVAL_RAD = 0.03  # An unknown payload makes the arm sag by up to half of this.
EMPTY_OPENING_M = 0.001
GRIP_FORCE_N, FINGER_SPEED_M_S = 70.0, 0.1
_STILL_RAD_S, _SETTLING_S, _SAME_OPENING_M = 0.015, 1.5, 0.001
_SUBSCRIBING_S = 5.0  # The force is subscribed to only when the servo first needs it.

type Interrupt = Callable[[], None]  # Raises when the caller wants the motion to end.


class ArmCommander:
    def __init__(self, cell: Cell, driver: ArmDriver, gripper: Gripper) -> None:
        self._driver, self._gripper = driver, gripper
        self._checker, self._servo = MotionChecker(cell), CartesianServo(cell)
        self.peak_force = 0.0  # In the servo's last run.
        self._busy, self._watch = threading.Lock(), ArmWatch(driver)
        # Until it has opened the hand itself, it assumes that a part-closed hand holds something.
        self._gripping = True
        self._setpoint: Array | None = None

    def state(self) -> ArmState:
        """Positions are the setpoint while the arm is at it, so that motions join smoothly."""
        sample = self._resting_sample()
        at_setpoint = self._setpoint is not None and gap(sample, self._setpoint) < ARRIVAL_RAD
        positions = self._setpoint if at_setpoint else None
        holding = self._gripping and EMPTY_OPENING_M < sample.opening < FULLY_OPEN_M
        return ArmState(
            sample.positions if positions is None else positions, sample.opening, holding
        )

    def stop(self, reason: RobotError | None = None) -> None:
        """Brake the motion under way, if there is one. The hand keeps its grip."""
        self._watch.stopped_by = reason or RobotError(Code.STOPPED, "the arm was told to stop")

    def move(
        self, motion: Motion, interrupt: Interrupt = lambda: None, set_opening: bool = False
    ) -> None:
        """With `set_opening`, the hand takes the motion's opening on the way."""
        with self._exclusive(), self._while_active():
            self._checker.check(motion)
            trajectory = motion.trajectory
            if (off := gap(self._resting_sample(), trajectory.positions[0])) > ARRIVAL_RAD:
                why = f"trajectory refused: it starts {off:.3f} rad from where the arm is"
                raise RobotError(Code.UNSAFE_TRAJECTORY, why)
            hand = self._open_on_the_way(motion) if set_opening else None
            try:
                self._play(trajectory, motion.surroundings.held is not None, interrupt)
                self._settle(trajectory.positions[-1])
            except RobotError as error:
                if error.code == Code.TRACKING_ERROR:
                    self._stop_pushing()
                raise
            if hand:
                self._await_hand(hand)

    def open_hand(self, opening_m: float) -> None:
        if not 0 <= opening_m <= MAX_OPENING_M:
            raise InputError(f"the opening must be from 0 to {MAX_OPENING_M} m, not {opening_m}")
        with self._exclusive():
            self._await_hand(self._gripper.move(opening_m, FINGER_SPEED_M_S))
            self._gripping = False

    def grip(self) -> None:
        with self._exclusive():
            self._await_hand(self._start_hand(grip=True))
            self._driver.sleep(0.12)  # The hand reports its width at 15 Hz.
            if not self.state().holding:
                raise RobotError(Code.EMPTY_HAND, "the fingers closed on nothing")

    def servo(
        self,
        newest: Callable[[], ServoTarget | None],
        interrupt: Interrupt,
        on_state: Callable[[State], None] = lambda _: None,
    ) -> None:
        """Follow targets until something raises. The arm is at rest by then, and keeps its grip."""
        with self._exclusive(), self._while_active():
            self._watch.patiently(self._watch.force, _SUBSCRIBING_S)
            state, servo, driver = self.state(), self._servo, self._driver
            servo.rest_at(state.positions, driver.now())
            gripping = state.holding if state.holding or state.opening > FULLY_OPEN_M else None
            loop = ServoLoop(servo, driver, self._watch, self._start_hand, gripping)
            try:
                while True:
                    interrupt()
                    loop.cycle(newest())
                    on_state(servo.state)
            except RobotError as error:
                self._setpoint = servo.commanded(servo.rests_at)[0]
                self.peak_force = loop.peak_force
                driver.sleep(min(servo.rests_at - driver.now(), 1.0))
                if error.code == Code.TRACKING_ERROR:
                    self._stop_pushing()
                raise

    def _open_on_the_way(self, motion: Motion) -> Pending | None:
        """The arm waits for it only if the motion is not also safe with the present opening."""
        around, present = motion.surroundings, min(self._resting_sample().opening, MAX_OPENING_M)
        if abs(present - around.opening) <= _SAME_OPENING_M:
            return None
        hand, self._gripping = self._gripper.move(around.opening, FINGER_SPEED_M_S), False
        try:
            self._checker.check(replace(motion, surroundings=replace(around, opening=present)))
        except RobotError:
            self._await_hand(hand)
        return hand

    def _start_hand(self, grip: bool) -> Pending:
        self._gripping = grip
        if grip:
            return self._gripper.grip(GRIP_FORCE_N, FINGER_SPEED_M_S)
        return self._gripper.move(MAX_OPENING_M, FINGER_SPEED_M_S)

    def _await_hand(self, command: Pending) -> None:
        while not command.done():
            self._driver.sleep(0.01)
        command.result()

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        if not self._busy.acquire(blocking=False):
            raise RobotError(Code.BUSY, "the arm is carrying out another command")
        self._watch.reset()
        try:
            yield
        finally:
            self._busy.release()

    @contextmanager
    def _while_active(self) -> Iterator[None]:
        """A reflex shows only as an arm that does not follow, or falls silent."""
        self._raise_if_halted()
        try:
            yield
        except RobotError as error:
            if error.code in (Code.TRACKING_ERROR, Code.JOINT_STATES_STALE):
                self._raise_if_halted()
            raise

    def _raise_if_halted(self) -> None:
        if not self._driver.is_active():
            self._setpoint = None
            why = "the arm's controller is off, as after a collision or the stop button"
            raise RobotError(Code.ARM_HALTED, f"{why}; free the arm, then run `pickplay recover`")

    def _play(self, trajectory: Trajectory, carrying: bool, interrupt: Interrupt) -> None:
        driver = self._driver
        playback = Playback(trajectory, self._checker.limits, driver.now())
        try:
            while not (playback.reaches_end and driver.now() >= playback.rests_at):
                interrupt()
                if (
                    self._watch.supervise(playback.commanded).opening <= EMPTY_OPENING_M
                    and carrying
                ):
                    raise RobotError(Code.DROPPED, "the object slipped out of the hand")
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
        back = np.array([self._setpoint, self._watch.sample().positions])
        relief = time_path(back, self._checker.limits)
        self._driver.follow(self._driver.now(), relief)
        self._setpoint = relief.positions[-1]
        self._driver.sleep(relief.duration)

    def _settle(self, goal: Array) -> None:
        for _ in range(round(_SETTLING_S / PERIOD_S)):
            sample = self._resting_sample()
            if gap(sample, goal) < ARRIVAL_RAD and abs(sample.velocities).max() < _STILL_RAD_S:
                return
            self._driver.sleep(PERIOD_S)
        if (off := gap(sample, goal)) > ARRIVAL_RAD:
            raise RobotError(Code.TRACKING_ERROR, f"the arm stopped {off:.3f} rad from its goal")

    def _resting_sample(self) -> JointSample:
        return self._watch.patiently(self._watch.sample)

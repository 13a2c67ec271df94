"""The one place from which the arm and the hand are commanded."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

import numpy as np

from robot_core.cell import Cell
from robot_core.errors import Code, InputError, RobotError, suppress_code
from robot_core.hand import MAX_OPENING_M
from robot_core.motion import ArmState, JointSample, Motion, ServoTarget, Trajectory
from robot_core.poses import Array
from robot_motion.checks import MotionChecker
from robot_motion.drivers import ArmDriver, Gripper, Pending
from robot_motion.limits import time_path
from robot_motion.playback import Playback
from robot_motion.servo import SERVO_PERIOD_S, CartesianServo, State

PERIOD_S = 0.04
MAX_STATE_AGE_S = 0.2
MAX_TARGET_AGE_S, ABANDONED_S = 0.15, 5.0
MAX_TRACKING_ERROR_RAD = 0.1
ARRIVAL_RAD = 0.03  # An unknown payload makes the arm sag by up to half of this.
EMPTY_OPENING_M = 0.001
GRIP_FORCE_N, FINGER_SPEED_M_S = 70.0, 0.1
_FULLY_OPEN_M = MAX_OPENING_M - 0.001
_STILL_RAD_S, _SETTLING_S = 0.015, 1.5

type Interrupt = Callable[[], None]  # Raises when the caller wants the motion to end.


class ArmCommander:
    def __init__(self, cell: Cell, driver: ArmDriver, gripper: Gripper) -> None:
        self._driver, self._gripper = driver, gripper
        self._checker, self._servo = MotionChecker(cell), CartesianServo(cell)
        self.peak_force = 0.0  # Since the servo last started.
        self._busy, self._stopped = threading.Lock(), threading.Event()
        # Until it has opened the hand itself, it assumes that a part-closed hand holds something.
        self._gripping = True
        self._setpoint: Array | None = None

    def state(self) -> ArmState:
        """Positions are the setpoint while the arm is at it, so that motions join smoothly."""
        sample = self._await(self._fresh_sample)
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
            if (
                gap := _gap(self._await(self._fresh_sample), trajectory.positions[0])
            ) > ARRIVAL_RAD:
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
            self._await_hand(self._gripper.move(opening_m, FINGER_SPEED_M_S))
            self._gripping = False

    def grip(self) -> None:
        with self._exclusive():
            self._gripping = True
            self._await_hand(self._gripper.grip(GRIP_FORCE_N, FINGER_SPEED_M_S))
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
        with self._exclusive():
            self._await(self._fresh_force)
            self._servo.rest_at(self.state().positions, self._driver.now())
            self.peak_force = 0.0
            try:
                self._follow_targets(newest, interrupt, on_state)
            except RobotError as error:
                self._setpoint = self._servo.commanded(self._servo.rests_at)[0]
                self._driver.sleep(min(self._servo.rests_at - self._driver.now(), 1.0))
                if error.code == Code.TRACKING_ERROR:
                    self._stop_pushing()
                raise

    def _follow_targets(
        self,
        newest: Callable[[], ServoTarget | None],
        interrupt: Interrupt,
        on_state: Callable[[State], None],
    ) -> None:
        driver = self._driver
        hand: Pending | None = None
        gripping: bool | None = None
        heard_at = driver.now()
        while True:
            interrupt()
            sample = self._supervise(lambda time: self._servo.commanded(time)[0])
            force, target, now = self._fresh_force(), newest(), driver.now()
            self.peak_force = max(self.peak_force, float(np.linalg.norm(force)))
            if target and abs(now - target.time) <= MAX_TARGET_AGE_S:
                heard_at = now
            elif now - heard_at > ABANDONED_S:
                raise RobotError(Code.STOPPED, f"no fresh target came for {ABANDONED_S:g} s")
            else:
                target = None
            pose = target.base_from_tcp if target else None
            if segment := self._servo.step(now, pose, sample.positions, force):
                driver.follow(now, segment)
            on_state(self._servo.state)
            # The Franka Hand finishes one command before it can be given the next.
            if hand and hand.done():
                self._report_hand(hand)
                hand = None
            if target and not hand and target.grip != gripping:
                hand = self._start_hand(gripping := target.grip)
            driver.sleep(now + SERVO_PERIOD_S - driver.now())

    def _start_hand(self, grip: bool) -> Pending:
        self._gripping = grip
        if grip:
            return self._gripper.grip(GRIP_FORCE_N, FINGER_SPEED_M_S)
        return self._gripper.move(MAX_OPENING_M, FINGER_SPEED_M_S)

    def _report_hand(self, command: Pending) -> None:
        # Fingers that open against the wall of a bowl have still let go.
        with suppress_code(Code.HAND_FAILED) if not self._gripping else nullcontext():
            command.result()

    def _await_hand(self, command: Pending) -> None:
        while not command.done():
            self._driver.sleep(0.01)
        command.result()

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
                if self._supervise(playback.commanded).opening <= EMPTY_OPENING_M and carrying:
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
        back = np.array([self._setpoint, self._fresh_sample().positions])
        relief = time_path(back, self._checker.limits)
        self._driver.follow(self._driver.now(), relief)
        self._setpoint = relief.positions[-1]
        self._driver.sleep(relief.duration)

    def _supervise(self, commanded: Callable[[float], Array]) -> JointSample:
        if self._stopped.is_set():
            raise RobotError(Code.STOPPED, "the arm was told to stop")
        sample = self._fresh_sample()
        if (gap := _gap(sample, commanded(sample.time))) > MAX_TRACKING_ERROR_RAD:
            why = (
                f"the arm is {gap:.2f} rad from its command; is it blocked, or the controller off?"
            )
            raise RobotError(Code.TRACKING_ERROR, why)
        return sample

    def _settle(self, goal: Array) -> None:
        for _ in range(round(_SETTLING_S / PERIOD_S)):
            sample = self._await(self._fresh_sample)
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

    def _fresh_force(self) -> Array:
        estimate = self._driver.external_force()
        if estimate is None or not abs(self._driver.now() - estimate[0]) <= MAX_STATE_AGE_S:
            why = f"no external force is newer than {MAX_STATE_AGE_S} s, and the servo needs it"
            raise RobotError(Code.JOINT_STATES_STALE, f"{why}; is the state broadcaster running?")
        return estimate[1]

    def _await[T](self, reading: Callable[[], T]) -> T:
        """While the arm rests, a late reading is worth a second's wait."""
        for _ in range(round(1 / PERIOD_S)):
            try:
                return reading()
            except RobotError:
                self._driver.sleep(PERIOD_S)
        return reading()


def _gap(sample: JointSample, positions: Array) -> float:
    return float(abs(sample.positions - positions).max())

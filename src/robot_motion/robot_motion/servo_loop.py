"""Running the servo and the hand from a stream of targets."""

from collections.abc import Callable

import numpy as np

from robot_core.errors import Code, RobotError
from robot_core.motion import ServoTarget
from robot_motion.drivers import ArmDriver, Pending
from robot_motion.servo import SERVO_PERIOD_S, CartesianServo
from robot_motion.watch import ArmWatch

MAX_TARGET_AGE_S, ABANDONED_S = 0.15, 5.0


class ServoLoop:
    def __init__(
        self,
        servo: CartesianServo,
        driver: ArmDriver,
        watch: ArmWatch,
        start_hand: Callable[[bool], Pending],
        gripping: bool | None,
    ) -> None:
        """`gripping` is what the hand is doing already, if that is known."""
        self._servo, self._driver, self._watch = servo, driver, watch
        self._start_hand, self._gripping = start_hand, gripping
        self._hand: Pending | None = None
        self._heard_at = driver.now()
        self.peak_force = 0.0

    def cycle(self, target: ServoTarget | None) -> None:
        sample = self._watch.supervise(lambda time: self._servo.commanded(time)[0])
        force, now = self._watch.force(), self._driver.now()
        self.peak_force = max(self.peak_force, float(np.linalg.norm(force)))
        if target and abs(now - target.time) <= MAX_TARGET_AGE_S:
            self._heard_at = now
        elif now - self._heard_at > ABANDONED_S:
            raise RobotError(Code.STOPPED, f"no fresh target came for {ABANDONED_S:g} s")
        else:
            target = None
        pose = target.base_from_tcp if target else None
        if segment := self._servo.step(now, pose, sample.positions, force):
            self._driver.follow(now, segment)
        self._work_hand(target)
        self._driver.sleep(now + SERVO_PERIOD_S - self._driver.now())

    def _work_hand(self, target: ServoTarget | None) -> None:
        """The Franka Hand finishes one command before it is given the next."""
        if self._hand and self._hand.done():
            finished, self._hand = self._hand, None
            try:
                finished.result()
            except RobotError as error:
                # Fingers that open against the wall of a bowl have still let go.
                if self._gripping or error.code != Code.HAND_FAILED:
                    raise
        if target and not self._hand and target.grip != self._gripping:
            self._gripping, self._hand = target.grip, self._start_hand(target.grip)

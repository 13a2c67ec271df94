"""The desk in one process, without ROS and without waiting for the clock.

The commander, the servo, the cameras' delays and the rate of joint states are those of the graph.
"""

from collections.abc import Callable

import numpy as np

from mimicplay_control.senses import Senses
from robot_bringup.direct_driver import DirectDriver
from robot_core.cell import Cell
from robot_core.episodes import RATE_HZ
from robot_core.errors import Code, RobotError, suppress_code
from robot_core.motion import JointSample, ServoTarget
from robot_core.robot_model import Kinematics
from robot_motion.commander import ArmCommander
from robot_sim.desk.simulated_desk import SimulatedDesk, Snapshot
from robot_sim.desk.usb_cameras import UsbCameras
from robot_sim.simulated_arm import JOINT_STATE_HZ

_DRAWN_SIZE = (256, 192)  # Twice what is kept, which smooths edges as the full size does.


class DirectDesk(DirectDriver):
    def __init__(self, cell: Cell, rng: np.random.Generator) -> None:
        self.desk = SimulatedDesk(cell, rng)
        self.desk.arm_reflex()
        super().__init__(self.desk)
        self.cameras = UsbCameras(self.desk, rng)
        self.commander = ArmCommander(cell, self, self)
        self._kinematics = Kinematics(cell)
        self._frames: dict[str, Snapshot] = {}
        self._sample = super().latest()
        self._steer: Callable[[], ServoTarget | None] | None = None
        self._target: ServoTarget | None = None
        self._sample_due = self._step_due = self.now()
        while len(self._frames) < len(self.cameras.lenses):
            self.tick()

    def run(self, steer: Callable[[], ServoTarget | None]) -> None:
        """Ask for a target at 20 Hz until there is none, and bring the arm to rest."""

        def interrupt() -> None:
            if self._steer is None:
                raise RobotError(Code.CANCELLED, "done")

        self._steer, self._target, self._step_due = steer, None, self.now()
        try:
            with suppress_code(Code.CANCELLED):
                self.commander.servo(lambda: self._target, interrupt)
        finally:
            self._steer = None

    def senses(self) -> Senses:
        assert self._sample is not None
        frames, joints = self._frames.items(), self._sample.positions
        return Senses(
            self.now(),
            {view: self.cameras.draw(view, moment, _DRAWN_SIZE) for view, moment in frames},
            {view: moment.time for view, moment in frames},
            self._kinematics.tcp_pose(joints),
            joints,
            self._sample.opening,
        )

    def latest(self) -> JointSample | None:
        return self._sample

    def tick(self) -> None:
        self.desk.tick()
        self._frames |= self.cameras.poll()
        if self.now() >= self._sample_due:
            self._sample_due += 1 / JOINT_STATE_HZ
            self._sample = super().latest()
        if self._steer and self.now() >= self._step_due:
            self._step_due += 1 / RATE_HZ
            steer, self._steer = self._steer, None  # Stays unset if it raises.
            self._target = steer()
            self._steer = steer if self._target else None

    def close(self) -> None:
        self.cameras.close()

"""What the simulator does in every scene: keep time, and drive the arm and the hand."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

from robot_core.ros import names
from robot_core.ros.geometry import to_time
from robot_core.ros.node import PickplayNode
from robot_sim import spectator
from robot_sim.ros import REPORT, RESET
from robot_sim.ros.arm_driver import ArmDriver
from robot_sim.ros.hand_driver import HandDriver
from robot_sim.ros.manager_driver import ManagerDriver
from robot_sim.simulated_arm import JOINT_STATE_HZ, TICK_S, SimulatedArm

_CLOCK_HZ = 125


class Simulator(PickplayNode):
    def __init__(self) -> None:
        super().__init__(names.SIMULATOR)
        self.lock = threading.Lock()
        self.resources = ExitStack()
        self.jobs: list[tuple[float, Callable[[], None]]] = []  # Each with its rate.

    def drive(self, sim: SimulatedArm, truth: Callable[[], dict[str, Any]]) -> None:
        self._sim, self._truth = self.resources.enter_context(closing(sim)), truth
        self._views: list[spectator.Window | spectator.VideoRecorder] = []
        if video := self.setting("video", ""):
            self._views.append(spectator.VideoRecorder(sim, Path(video)))
        if self.setting("window", False):
            self._views.append(spectator.Window(sim))
        for view in self._views:
            self.resources.enter_context(closing(view))
        self._speed = self.setting("real_time_factor", 1.0)
        self._clock_topic = self.create_publisher(Clock, "/clock", 1)
        arm, hand = ArmDriver(self, sim, self.lock), HandDriver(self, sim, self.lock)
        ManagerDriver(self, sim, self.lock)
        self.jobs += [
            (_CLOCK_HZ, self._publish_clock),
            (1 / TICK_S, arm.publish_arm_state),
            (_CLOCK_HZ / 2, arm.publish_external_force),
            (JOINT_STATE_HZ, arm.publish_merged_state),
            (15, hand.publish_state),
            (spectator.FRAME_RATE, self._show),
        ]
        self.create_service(Trigger, REPORT, self._report)
        self.create_service(Trigger, RESET, self._reset)

    def work(self) -> None:
        """Every rate is in simulated time, so a slow machine slows everything alike."""
        with self.resources:
            due, tick = time.monotonic(), 0
            while not self.stopping.is_set():
                with self.lock:
                    self._sim.tick()
                tick += 1
                for rate, job in self.jobs:
                    if int(tick * TICK_S * rate + 1e-9) > int((tick - 1) * TICK_S * rate + 1e-9):
                        job()
                # Lost time is not made up: other nodes could not follow a sprint.
                due = max(due + TICK_S / self._speed, time.monotonic() - 0.02)
                time.sleep(max(due - time.monotonic(), 0))

    def _publish_clock(self) -> None:
        self._clock_topic.publish(Clock(clock=to_time(self._sim.time)))

    def _show(self) -> None:
        with self.lock:
            if not all([view.show() for view in self._views]):  # noqa: C419 (each must be shown)
                self.stopping.set()

    def _reset(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        with self.lock:
            self._sim.reset_scene()
        response.success = True
        return response

    def _report(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        with self.lock:
            response.success, response.message = True, json.dumps(self._truth())
        return response

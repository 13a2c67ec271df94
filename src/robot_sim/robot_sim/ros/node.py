"""The simulator as the drivers of the arm, the hand and the camera."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

from robot_core.ros.geometry import to_time
from robot_core.ros.node import PickplayNode, run_node
from robot_sim import layouts, spectator, truth
from robot_sim.ros import REPORT
from robot_sim.ros.arm_driver import ArmDriver
from robot_sim.ros.camera_driver import CameraDriver
from robot_sim.ros.hand_driver import HandDriver
from robot_sim.simulated_cell import TICK_S, SimulatedCell

_CLOCK_HZ = 125


class SimulatorNode(PickplayNode):
    def __init__(self) -> None:
        super().__init__("simulator")
        rng, meshes = layouts.run_rng(self.setting("seed", 0)), self.setting("meshes", "")
        layout = layouts.Layout(self.setting("layout", str(layouts.Layout.APART)))
        folder = Path(meshes) if meshes else None
        items = layouts.choose_items(self.setting("objects", 5), folder, layout, rng)
        self._sim = SimulatedCell(self.load_cell(), items, layout, rng)
        self._lock = threading.Lock()
        self._views: list[spectator.Window | spectator.VideoRecorder] = []
        if video := self.setting("video", ""):
            self._views.append(spectator.VideoRecorder(self._sim, Path(video)))
        if self.setting("window", False):
            self._views.append(spectator.Window(self._sim))
        self._speed = self.setting("real_time_factor", 1.0)
        self._clock_topic = self.create_publisher(Clock, "/clock", 1)
        arm, hand = ArmDriver(self, self._sim, self._lock), HandDriver(self, self._sim, self._lock)
        self._jobs: list[tuple[float, Callable[[], None]]] = [
            (_CLOCK_HZ, self._publish_clock),
            (1 / TICK_S, arm.publish_arm_state),
            (30, arm.publish_merged_state),
            (15, hand.publish_state),
            (self.setting("camera_rate", 5.0), CameraDriver(self, self._sim).publish),
            (spectator.FRAME_RATE, self._show),
        ]
        self.create_service(Trigger, REPORT, self._report)

    def work(self) -> None:
        """Every rate is in simulated time, so a slow machine slows everything alike."""
        with ExitStack() as stack:
            for resource in (self._sim, *self._views):
                stack.enter_context(closing(resource))
            due, tick = time.monotonic(), 0
            while not self.stopping.is_set():
                with self._lock:
                    self._sim.tick()
                tick += 1
                for rate, job in self._jobs:
                    if int(tick * TICK_S * rate + 1e-9) > int((tick - 1) * TICK_S * rate + 1e-9):
                        job()
                # Lost time is not made up: other nodes could not follow a sprint.
                due = max(due + TICK_S / self._speed, time.monotonic() - 0.02)
                time.sleep(max(due - time.monotonic(), 0))

    def _publish_clock(self) -> None:
        self._clock_topic.publish(Clock(clock=to_time(self._sim.time)))

    def _show(self) -> None:
        with self._lock:
            if not all([view.show() for view in self._views]):  # noqa: C419 (each must be shown)
                self.stopping.set()

    def _report(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        with self._lock:
            names = [item.shape.name for item in self._sim.items]
            report = {"objects": names, "in_box": truth.in_box(self._sim)}
        response.success, response.message = True, json.dumps(report)
        return response


if __name__ == "__main__":
    run_node(SimulatorNode)

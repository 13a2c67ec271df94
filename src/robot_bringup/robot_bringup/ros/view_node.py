"""Serves the live view, and passes its clicks on."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from nav_msgs.msg import Path
from robot_interfaces.action import GraspAndDrop
from robot_interfaces.msg import HandState, PlannedGrasps, PolicyStep
from robot_interfaces.srv import Observe
from sensor_msgs.msg import JointState, PointCloud2
from std_srvs.srv import Trigger

from robot_bringup.view.panel import Panel
from robot_bringup.view.scene import CellScene
from robot_bringup.view.server import start_server
from robot_core.errors import Code, PickplayError, RobotError
from robot_core.poses import Array
from robot_core.ros import geometry, messages, names
from robot_core.ros.clients import ActionCaller, ServiceCaller, raise_for
from robot_core.ros.joint_feed import NEWEST, to_sample
from robot_core.ros.node import PickplayNode, run_node
from robot_core.scene import Target

_REDRAW_S = 1 / 15


class ViewNode(PickplayNode):
    def __init__(self) -> None:
        super().__init__("view")
        self._cell, self._server = self.load_cell(), start_server(self.setting("port", 8080))
        camera = self._server.initial_camera
        camera.position, camera.look_at = (1.0, -0.25, 0.6), (0.42, 0.05, 0.15)
        self._panel = Panel(self._server.gui)
        self._scene = CellScene(self._server.scene, self._cell, self._when_clicked(self._pick))
        self._stop = ServiceCaller(self, Trigger, names.STOP)
        self._observe = ServiceCaller(self, Observe, names.OBSERVE)
        self._grasp = ActionCaller(self, GraspAndDrop, names.GRASP_AND_DROP, float("inf"))
        self._stops, self._lock = 0, threading.Lock()
        self._panel.stop.on_click(self._when_clicked(self._halt))
        self._panel.look.on_click(self._when_clicked(self._look))
        self._newest: dict[Callable[[Any], None], Any] = {}
        for kind, topic, draw, qos in (
            (JointState, names.JOINT_STATES, self._draw_arm, NEWEST),
            (JointState, names.RECORDED + names.JOINT_STATES, self._draw_arm, NEWEST),
            (PointCloud2, names.CLOUD, self._draw_cloud, 1),
            (PlannedGrasps, names.PLANNED_GRASPS, self._draw_grasps, 1),
            (Path, names.PLANNED_PATH, self._draw_path, 1),
            (HandState, names.HAND, self._draw_hand, 1),
            (PolicyStep, names.POLICY_STEP, self._draw_step, 1),
        ):
            self.create_subscription(kind, topic, partial(self._keep, draw), qos)
        self.get_logger().info(f"The view is at http://127.0.0.1:{self._server.get_port()}")

    def work(self) -> None:
        """Only the newest message of each kind is drawn, and only while someone is looking."""
        while not self.stopping.wait(_REDRAW_S):
            self._panel.look.visible = self._observe.is_ready()
            if self._server.get_clients():
                with self._lock:
                    waiting, self._newest = self._newest, {}
                for draw, message in waiting.items():  # In order, as a cloud clears the grasps.
                    draw(message)
        self._server.stop()

    def _keep(self, draw: Callable[[Any], None], message: Any) -> None:
        with self._lock:
            self._newest.pop(draw, None)
            self._newest[draw] = message

    def _when_clicked(self, act: Callable[[Any], str]) -> Callable[[Any], None]:
        """Each click has a thread, so that Stop never waits."""

        def run(subject: Any) -> None:
            try:
                self._panel.say(act(subject))
            except PickplayError as error:
                self._panel.say(f"{error.code.name}: {error}")

        return lambda subject: threading.Thread(target=run, args=(subject,), daemon=True).start()

    def _halt(self, _: object) -> str:
        self._stops += 1
        if not self._stop.is_ready():
            return "No commander is running, so nothing here moves an arm"
        self._stop(Trigger.Request())
        return "Stopped"

    def _look(self, _: object) -> str:
        raise_for((reply := self._observe(Observe.Request())).status)
        return f"{len(messages.from_scene(reply.scene).object_ids)} objects. Click one to pick it"

    def _pick(self, point: Array) -> str:
        if not self._grasp.is_ready():
            return "Nothing here can pick"
        stops = self._stops

        def interrupt() -> None:  # Stop may overtake a goal that is still on its way.
            self.raise_if_stopping()
            if self._stops != stops:
                raise RobotError(Code.STOPPED, "the arm was told to stop")

        goal = GraspAndDrop.Goal(target=messages.to_target(Target(point=point)))
        raise_for(self._grasp(goal, interrupt, lambda now: self._panel.say(now.phase)).status)
        return f"It is in the box. {self._look(None)}"

    def _draw_arm(self, message: JointState) -> None:
        if sample := to_sample(message, self._cell.arm):
            self._scene.show_arm(sample)

    def _draw_cloud(self, message: PointCloud2) -> None:
        rows = np.frombuffer(message.data, "<f4").reshape(-1, 4)
        self._scene.show_cloud(rows[:, :3], rows[:, 3].astype(int))
        self._scene.show_grasps([])

    def _draw_grasps(self, message: PlannedGrasps) -> None:
        self._scene.show_grasps([messages.from_grasp(grasp) for grasp in message.grasps])

    def _draw_path(self, message: Path) -> None:
        self._scene.show_path(
            np.reshape([geometry.xyz(p.pose.position) for p in message.poses], (-1, 3))
        )

    def _draw_hand(self, message: HandState) -> None:
        if message.tracked:
            self._scene.extend_track(geometry.xyz(message.palm))

    def _draw_step(self, step: PolicyStep) -> None:
        self._panel.show_step(step.prompt, step.progress, step.goal_time)


if __name__ == "__main__":
    run_node(ViewNode)

"""The simulated desk as the drivers of the arm, the hand and three USB cameras.

With `hand_mesh` a person plays there, or shows `task`. With only `task`, an operator drives the arm
through it on a pose topic.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Bool, Header

from robot_core.episodes import RATE_HZ
from robot_core.ros import geometry, names
from robot_core.ros.node import run_node
from robot_sim.desk.hand_mesh import HandMesh
from robot_sim.desk.operator import Operator
from robot_sim.desk.person import Person
from robot_sim.desk.simulated_desk import SimulatedDesk, trial_rng
from robot_sim.desk.tasks import subgoals_of
from robot_sim.desk.usb_cameras import UsbCameras
from robot_sim.ros import OPERATOR_GRIP, OPERATOR_POSE
from robot_sim.ros.simulator import Simulator
from robot_sim.simulated_arm import TICK_S


class DeskNode(Simulator):
    def __init__(self) -> None:
        super().__init__()
        cell, rng = self.load_cell(), trial_rng(self.setting("seed", 0))
        mesh_path, task = self.setting("hand_mesh", ""), self.setting("task", "")
        mesh = HandMesh(Path(mesh_path)) if mesh_path else None
        self._desk = SimulatedDesk(cell, rng, mesh)
        self.drive(self._desk, self._account)
        self._cameras = UsbCameras(self._desk, rng)
        self.resources.callback(self._cameras.close)
        self._topics = {
            view: (
                self.create_publisher(Image, topic, 2),
                self.create_publisher(CameraInfo, names.info_beside(topic), 2),
            )
            for view, topic in cell.cameras.color_topics.items()
        }
        self.jobs.append((1 / TICK_S, self._publish_frames))
        if mesh:
            person = Person(self._desk, mesh, rng)
            script = person.show(subgoals_of(task)) if task else person.play()
            self.jobs.append((1 / TICK_S, lambda: self._act(script)))
        elif task:
            self._operator = Operator(self._desk, subgoals_of(task), rng)
            self._poses = self.create_publisher(PoseStamped, OPERATOR_POSE, 1)
            self._grips = self.create_publisher(Bool, OPERATOR_GRIP, 1)
            self.jobs.append((RATE_HZ, self._operate))

    def _account(self) -> dict[str, Any]:
        return {
            "reached": self._desk.judge.reached,
            "holding": sorted(self._desk.subgoals_holding()),
        }

    def _publish_frames(self) -> None:
        for view, moment in self._cameras.poll().items():
            header = Header(stamp=geometry.to_time(moment.time), frame_id=f"{view}_camera")
            images, infos = self._topics[view]
            if images.get_subscription_count():  # Drawing is most of the simulator's work.
                image = geometry.to_image(self._cameras.draw(view, moment), "rgb8")
                image.header = header
                images.publish(image)
            if infos.get_subscription_count():
                info = geometry.to_camera_info(self._cameras.lenses[view])
                info.header = header
                infos.publish(info)

    def _act(self, script: Iterator[None]) -> None:
        if self._topics["left"][0].get_subscription_count():  # The person waits to be seen.
            with self.lock:
                next(script, None)

    def _operate(self) -> None:
        if self._poses.get_subscription_count() and not self._operator.finished:
            with self.lock:
                target = self._operator.step()
            header = Header(
                stamp=geometry.to_time(target.time), frame_id=self._desk.cell.arm.base_frame
            )
            self._poses.publish(
                PoseStamped(header=header, pose=geometry.to_pose(target.base_from_tcp))
            )
            self._grips.publish(Bool(data=bool(target.grip)))


if __name__ == "__main__":
    run_node(DeskNode)

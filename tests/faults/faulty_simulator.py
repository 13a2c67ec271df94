"""The simulator's node, with a topic that breaks it: `python -m faults.faulty_simulator`."""

import sys
from array import array

import numpy as np
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from robot_core.errors import InputError
from robot_core.ros import geometry, names
from robot_core.ros.node import run_node
from robot_core.ros.transforms import LATCHED, TF_STATIC
from robot_sim.ros.desk_node import DeskNode
from robot_sim.ros.node import CellNode

FAULT = "/test/fault"


class Faulty:
    """A fault lasts until the next is named; "" ends it."""

    fault = ""

    def __init__(self):
        super().__init__()
        self.create_subscription(String, FAULT, self._begin, 10)
        self._links = self.create_publisher(TFMessage, TF_STATIC, LATCHED)
        controller, validate = self._sim.controller, self._sim.controller.validate

        def refuse(*arguments):
            if self.fault == "the controller rejects":
                raise InputError("it was told to")
            validate(*arguments)

        controller.validate = refuse

    def create_publisher(self, kind, topic, *arguments, **options):
        publisher = super().create_publisher(kind, topic, *arguments, **options)
        publish, last = publisher.publish, []

        def spoil(message):
            is_image = kind.__name__ == "Image"
            if topic == names.JOINT_STATES and self.fault == "joint states stop":
                return
            if is_image and self.fault == "the cameras stop":
                return
            if is_image and self.fault == "the cameras freeze":
                message.data = last[0] if last else message.data
            elif is_image and self.fault == "the cameras send noise":
                message.data = array("B", np.random.default_rng().bytes(len(message.data)))
            elif is_image and self.fault == "the cameras send half images":
                message.data = message.data[: len(message.data) // 2]
            if is_image:
                last[:] = [message.data]
            if topic == TF_STATIC:
                self._true_links = getattr(self, "_true_links", message)
            publish(message)

        publisher.publish = spoil
        return publisher

    def _begin(self, message):
        was, self.fault, sim = self.fault, message.data, self._sim
        with self.lock:
            if self.fault == "the clock jumps back":
                sim.data.time -= 3.0
            elif self.fault == "the controller aborts":
                sim.controller.deactivate(sim.positions)
            elif was == "the controller aborts":
                sim.controller.active = True
            elif self.fault == "the object slips":
                tcp = sim.tcp_pose[:3, 3]
                bodies = [sim.data.joint(f"item{n}") for n in range(len(sim.items))]
                held = min(bodies, key=lambda body: np.linalg.norm(body.qpos[:3] - tcp))
                held.qpos[:3] = [0.5, -0.25, 0.08]
        if self.fault == "a transform is missing":
            orphan = geometry.to_link("nowhere", "camera_base", np.eye(4))
            self._links.publish(TFMessage(transforms=[orphan]))
        elif was == "a transform is missing":
            self._links.publish(self._true_links)


class FaultyCell(Faulty, CellNode):
    pass


class FaultyDesk(Faulty, DeskNode):
    pass


if __name__ == "__main__":
    run_node(FaultyDesk if 'scene:="desk"' in sys.argv else FaultyCell)

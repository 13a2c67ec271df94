"""Prepares a Franka once its driver has started. It moves nothing."""

from robot_core.errors import Code, suppress_code
from robot_core.ros.node import PickplayNode, run_node
from robot_motion.ros.franka_admin import prepare


class SetupNode(PickplayNode):
    def __init__(self) -> None:
        super().__init__("franka_setup")
        self._cell = self.load_cell()

    def work(self) -> None:
        with suppress_code(Code.STOPPED):
            prepare(self, self._cell, self.raise_if_stopping)
            self.get_logger().info("the reflex and the payload are set, and the controller is on")
        self.stopping.wait()


if __name__ == "__main__":
    run_node(SetupNode)

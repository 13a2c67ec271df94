"""Serves the GraspAndDrop action."""

import threading

import numpy as np
from rclpy.action.server import ServerGoalHandle
from robot_interfaces.action import GraspAndDrop
from std_msgs.msg import Empty

from gdn_grasping import task
from gdn_grasping.ros.graph_services import GraphServices
from robot_core.errors import Code, RobotError
from robot_core.ros import messages, names
from robot_core.ros.node import PickplayNode, run_node


class TaskNode(PickplayNode):
    def __init__(self) -> None:
        super().__init__("grasp_and_drop")
        arm = self.load_cell().arm
        self._services_used = GraphServices(self, arm.joints)
        self._task = task.GraspAndDrop(self._services_used, np.array(arm.home))
        self._busy, self._stopped = threading.Lock(), threading.Event()
        # A stop between two motions must end the goal too, or the next motion would start.
        self.create_subscription(Empty, names.STOPPED, lambda _: self._stopped.set(), 1)
        self.serve_action(GraspAndDrop, names.GRASP_AND_DROP, self._carry_out)

    def _carry_out(self, goal: ServerGoalHandle, result: GraspAndDrop.Result) -> None:
        request, progress = goal.request, task.Progress()
        wanted = task.Goal(messages.from_target(request.target), request.max_objects, request.tries)

        def interrupt() -> None:
            self.raise_if_ended(goal)
            if self._stopped.is_set():
                raise RobotError(Code.STOPPED, "the arm was told to stop")

        def report(now: task.Progress) -> None:
            counts = {"dropped": now.dropped, "attempts": now.attempts}
            goal.publish_feedback(GraspAndDrop.Feedback(phase=str(now.phase), **counts))

        if not self._busy.acquire(blocking=False):
            raise RobotError(Code.BUSY, "another goal is under way")
        try:
            self._stopped.clear()
            self._services_used.interrupt = interrupt
            with self._services_used.arm_claimed():
                self._task.run(wanted, progress, report)
        finally:
            result.dropped, result.attempts = progress.dropped, progress.attempts
            result.failures = progress.failures
            self._busy.release()


if __name__ == "__main__":
    run_node(TaskNode)

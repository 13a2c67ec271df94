"""Serves grasps for a table scene."""

from pathlib import Path

from robot_interfaces.msg import PlannedGrasps
from robot_interfaces.srv import PlanGrasps
from visualization_msgs.msg import Marker

from gdn_grasping.planner import GraspPlanner, Settings
from gdn_grasping.weights import SHIPPED_WEIGHTS, Weights
from robot_core.ros import displays, geometry, messages, names
from robot_core.ros.heartbeats import Heartbeats
from robot_core.ros.node import PickplayNode, run_node


class GraspNode(PickplayNode):
    def __init__(self) -> None:
        super().__init__("grasp_planner")
        weights = Weights.load(Path(self.setting("weights", str(SHIPPED_WEIGHTS))))
        values = {name: self.setting(name, value) for name, value in Settings().as_plain().items()}
        self._planner = GraspPlanner(
            weights, Settings.from_plain(values), self.setting("threads", 1)
        )
        self._planner.warm_up()
        self._base_frame = self.load_cell().arm.base_frame
        self._hands = displays.Display(self, Marker, names.GRASPS, self._base_frame)
        self._answers = self.create_publisher(PlannedGrasps, names.PLANNED_GRASPS, 5)
        Heartbeats(self, names.GRASP_PLANNER)
        self.serve(PlanGrasps, names.PLAN_GRASPS, self._plan)

    def _plan(self, request: PlanGrasps.Request, response: PlanGrasps.Response) -> None:
        failed = [geometry.from_pose(pose) for pose in request.failed]
        plan = self._planner.plan(messages.from_scene(request.scene), failed, request.seed)
        response.grasps = [messages.to_grasp(grasp) for grasp in plan.grasps]
        response.causes = [str(cause) for cause in plan.rejected]
        response.counts = list(plan.rejected.values())
        self._hands.show(displays.to_hands, plan.grasps)
        answer = PlannedGrasps(seed=request.seed, failed=request.failed, grasps=response.grasps)
        answer.header.stamp, answer.header.frame_id = request.scene.header.stamp, self._base_frame
        self._answers.publish(answer)


if __name__ == "__main__":
    run_node(GraspNode)

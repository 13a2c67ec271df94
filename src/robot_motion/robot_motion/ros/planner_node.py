"""Serves motion plans."""

import numpy as np
from robot_interfaces.srv import PlanMotion

from robot_core.errors import InputError
from robot_core.ros import messages, names
from robot_core.ros.node import PickplayNode, run_node
from robot_motion.pick_planner import PickPlanner
from robot_motion.roboplan_planner import RoboplanPlanner


class PlannerNode(PickplayNode):
    def __init__(self) -> None:
        super().__init__("motion_planner")
        cell = self.load_cell()
        self._joints = cell.arm.joints
        self._planner = PickPlanner(cell, RoboplanPlanner(cell))
        self.serve(PlanMotion, names.PLAN_MOTION, self._plan)

    def _plan(self, request: PlanMotion.Request, response: PlanMotion.Response) -> None:
        start, around = np.array(request.start), messages.from_surroundings(request.surroundings)
        if len(start) != len(self._joints) or not np.isfinite(start).all():
            raise InputError(f"start must hold {len(self._joints)} finite joint positions")
        match request.kind:
            case PlanMotion.Request.PICK:
                grasps = [messages.from_grasp(grasp) for grasp in request.grasps]
                plan = self._planner.pick(start, around, messages.from_scene(request.scene), grasps)
                response.chosen = plan.chosen
                motions = [plan.reach, plan.approach, plan.lift, plan.transfer]
            case PlanMotion.Request.DELIVER:
                motions = self._planner.deliver(start, around)
            case PlanMotion.Request.GO_HOME:
                motions = self._planner.go_home(start, around)
            case _:
                raise InputError(f"there is no kind of plan numbered {request.kind}")
        response.motions = [messages.to_motion(motion, self._joints) for motion in motions]


if __name__ == "__main__":
    run_node(PlannerNode)

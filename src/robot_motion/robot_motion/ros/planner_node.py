"""Serves motion plans."""

import numpy as np
from nav_msgs.msg import Path
from robot_interfaces.srv import PlanMotion
from std_msgs.msg import Header

from robot_core.errors import InputError
from robot_core.motion import Motion
from robot_core.robot_model import Kinematics
from robot_core.ros import displays, messages, names
from robot_core.ros.heartbeats import Heartbeats
from robot_core.ros.node import PickplayNode, run_node
from robot_motion.pick_planner import PickPlanner
from robot_motion.ros.planners import make_planner

# Of each motion. A slow one has thousands, which stall a browser that has no GPU.
_SHOWN_POINTS = 25


class PlannerNode(PickplayNode):
    def __init__(self) -> None:
        super().__init__("motion_planner")
        cell = self.load_cell()
        self._joints = cell.arm.joints
        self._planner = PickPlanner(cell, make_planner(self.setting("planner", "embedded"), cell))
        self._kinematics = Kinematics(cell)
        self._path = displays.Display(self, Path, names.PLANNED_PATH, cell.arm.base_frame)
        Heartbeats(self, names.MOTION_PLANNER)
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
        self._path.show(self._to_path, motions)

    def _to_path(self, motions: list[Motion], header: Header) -> Path:
        paths = [motion.trajectory.positions for motion in motions]
        joints = np.vstack([p[np.linspace(0, len(p) - 1, _SHOWN_POINTS, dtype=int)] for p in paths])
        return displays.to_path(
            np.array([self._kinematics.tcp_pose(q)[:3, 3] for q in joints]), header
        )


if __name__ == "__main__":
    run_node(PlannerNode)

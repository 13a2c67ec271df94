import signal

import numpy as np
from robot_interfaces.srv import PlanMotion

from robot_bringup.graph import NodeSpec
from robot_core.errors import Code
from robot_core.motion import Surroundings
from robot_core.ros import messages, names
from robot_core.ros.clients import ServiceCaller
from staging import NEEDS_MOVEIT, eventually


@NEEDS_MOVEIT
def test_with_a_simulated_clock_it_starts_plans_and_ends_cleanly_on_ctrl_c(running, cell):
    settings = {"planner": "moveit", "use_sim_time": True}
    with running([NodeSpec("planner", "robot_motion.ros.planner_node", settings)]) as (node, nodes):
        plan = ServiceCaller(node, PlanMotion, names.PLAN_MOTION)
        request = PlanMotion.Request(
            kind=PlanMotion.Request.GO_HOME,
            start=np.add(cell.arm.home, 0.2).tolist(),
            surroundings=messages.to_surroundings(Surroundings(np.eye(4))),
        )
        reply = eventually(lambda: plan(request))
        assert reply.status.code == Code.OK
        assert reply.motions[-1].trajectory.points[-1].positions.tolist() == list(cell.arm.home)
        nodes.children["planner"].send_signal(signal.SIGINT)
        assert nodes.children["planner"].wait(30) == 0

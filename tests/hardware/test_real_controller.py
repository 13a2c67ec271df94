"""Upstream's joint_trajectory_controller, on ros2_control's mock hardware."""

import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from controller_manager_msgs import srv
from geometry_msgs.msg import WrenchStamped
from robot_interfaces.action import MoveArm
from robot_interfaces.srv import GetArmState, PlanMotion
from std_msgs.msg import String

from mimicplay_control.ros.servo_link import ServoLink
from robot_bringup import graph
from robot_bringup.processes import NodeProcesses
from robot_core.cell import DESK_CELL
from robot_core.errors import Code, RobotError
from robot_core.motion import Motion, ServoTarget, Surroundings
from robot_core.poses import make_pose
from robot_core.robot_model import robot_urdf
from robot_core.ros import messages, names
from robot_core.ros.clients import ActionCaller, ServiceCaller
from robot_core.ros.joint_feed import JointFeed
from robot_core.ros.parameter_file import write_parameters
from robot_core.ros.transforms import LATCHED
from robot_motion.controller_settings import controller_settings
from robot_motion.roboplan_planner import RoboplanPlanner
from staging import PLANNERS, eventually

PROGRAMS = [
    program
    for prefix in os.environ.get("AMENT_PREFIX_PATH", "").split(":")
    if (program := Path(prefix, "lib/controller_manager/ros2_control_node")).exists()
]
pytestmark = pytest.mark.skipif(not PROGRAMS, reason="the ROS wheels have no ros2_control")
EMPTY = Surroundings(np.eye(4))


def mock_arm(cell, command):
    """The mock has no physics: it follows positions, and merely takes efforts."""
    starts = dict(zip(cell.arm.joints, cell.arm.home, strict=True))
    joints = "".join(
        f"""<joint name="{joint}" mimic="false"><command_interface name="{command}"/>
        <state_interface name="position"><param name="initial_value">{start}</param>
        </state_interface><state_interface name="velocity"/></joint>"""
        for joint, start in (starts | dict.fromkeys(cell.arm.finger_joints, 0.04)).items()
    )
    control = f"""<ros2_control name="{names.HARDWARE_COMPONENT}" type="system"><hardware>
        <plugin>mock_components/GenericSystem</plugin>
        <param name="calculate_dynamics">{str(command == "position").lower()}</param>
        </hardware>{joints}</ros2_control></robot>"""
    return re.sub("<ros2_control.*</ros2_control>", "", robot_urdf(cell)).replace(
        "</robot>", control
    )


@contextmanager
def controller(node, cell, folder, command):
    settings = controller_settings(cell.arm)
    own, manager = (
        settings["/**"][n]["ros__parameters"] for n in (cell.arm.controller, "controller_manager")
    )
    own["command_interfaces"] = [command]
    manager |= {"update_rate": 250, "thread_priority": 0}
    write_parameters(settings, folder / "controllers.yaml")
    description = node.create_publisher(String, "/robot_description", LATCHED)
    description.publish(String(data=mock_arm(cell, command)))
    command_line = [PROGRAMS[0], "--ros-args", "--params-file", folder / "controllers.yaml"]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command_line, stdout=log, stderr=log)
    try:
        spawner = PROGRAMS[0].with_name("spawner")
        subprocess.run(
            [spawner, "joint_state_broadcaster", cell.arm.controller], check=True, timeout=30
        )
        yield lambda: [
            line for line in (folder / "log").read_text().splitlines() if "[ERROR]" in line
        ]
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(30)


@pytest.fixture(scope="class")
def rig(running, desk_cell, tmp_path_factory):
    with (
        running([graph.arm_commander(DESK_CELL, False)]) as (node, _),
        controller(node, desk_cell, tmp_path_factory.mktemp("control"), "position") as errors,
    ):
        forces = node.create_publisher(WrenchStamped, names.EXTERNAL_WRENCH, 1)

        def feel_nothing():
            wrench = WrenchStamped()
            wrench.header.stamp = node.get_clock().now().to_msg()
            forces.publish(wrench)

        node.create_timer(0.02, feel_nothing)
        state = ServiceCaller(node, GetArmState, names.ARM_STATE)
        eventually(lambda: state(GetArmState.Request()).status.code == Code.OK)
        move = ActionCaller(node, MoveArm, names.MOVE_ARM)

        def carry_out(trajectory, interrupt=lambda: None):
            motion = messages.to_motion(Motion(trajectory, EMPTY), desk_cell.arm.joints)
            return Code(move(MoveArm.Goal(motion=motion), interrupt).status.code)

        yield SimpleNamespace(
            node=node,
            errors=errors,
            move=carry_out,
            start=lambda: np.array(state(GetArmState.Request()).positions),
            joints=JointFeed(node, desk_cell.arm),
        )


class TestFollowing:
    @pytest.mark.parametrize("name", PLANNERS)
    def test_planned_motions(self, rig, desk_cell, name):
        away = rig.start() + 0.3 * np.array([-1, 1, 1, 1, 1, 1, 1])
        there = RoboplanPlanner(desk_cell).timed_path(np.array([rig.start(), away]))
        assert rig.move(there) == Code.OK
        settings = {"cell": str(DESK_CELL), "planner": name}
        plan = ServiceCaller(rig.node, PlanMotion, names.PLAN_MOTION)
        request = PlanMotion.Request(kind=PlanMotion.Request.GO_HOME, start=away.tolist())
        request.surroundings = messages.to_surroundings(EMPTY)
        with NodeProcesses([graph.NodeSpec(name, "robot_motion.ros.planner_node", settings)]):
            [motion] = eventually(lambda: plan(request)).motions
        back = messages.from_trajectory(motion.trajectory, desk_cell.arm.joints)
        assert rig.move(back) == Code.OK
        np.testing.assert_allclose(rig.joints.latest.positions, desk_cell.arm.home, atol=1e-4)
        assert not rig.errors()

    def test_a_cancelled_motion_ends_at_rest_on_its_path(self, rig, desk_cell):
        start = rig.start()
        there = RoboplanPlanner(desk_cell).timed_line(np.array([start, start + 0.2]), 4.0)

        def once_under_way():
            if rig.joints.latest.positions[0] > start[0] + 0.03:
                raise RobotError(Code.CANCELLED, "enough")

        assert rig.move(there, once_under_way) == Code.CANCELLED
        time.sleep(0.2)
        moved = rig.joints.latest.positions - start
        assert 0.03 < moved[0] < 0.18
        assert np.ptp(moved) < 1e-4
        assert abs(rig.joints.latest.velocities).max() < 1e-6
        assert not rig.errors()

    def test_streamed_targets(self, rig, desk_cell):
        link, planner = ServoLink(rig.node, desk_cell.arm), RoboplanPlanner(desk_cell)
        goal = make_pose(position=[0.05, -0.08, -0.12]) @ planner.tcp_pose(rig.start())

        def has_arrived():
            link.send(ServoTarget(rig.node.now(), goal, False))
            return np.allclose(planner.tcp_pose(rig.joints.latest.positions), goal, atol=0.002)

        with link.engaged():
            eventually(has_arrived, period_s=0.05)
        assert not rig.errors()


def test_the_parameters_for_a_real_arm_start_the_controller(running, desk_cell, tmp_path):
    with running([]) as (node, _), controller(node, desk_cell, tmp_path, "effort") as errors:
        listing = ServiceCaller(
            node, srv.ListControllers, f"{names.CONTROLLER_MANAGER}/list_controllers"
        )
        found = {c.name: c for c in listing(srv.ListControllers.Request()).controller}
        assert found[desk_cell.arm.controller].state == "active"
        assert "fr3_joint1/effort" in found[desk_cell.arm.controller].claimed_interfaces
        assert not errors()

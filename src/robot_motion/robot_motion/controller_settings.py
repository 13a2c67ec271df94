"""The ros2_control parameters that a real Franka runs with."""

from typing import Any

from robot_core.robot import Robot
from robot_motion.commander import ARRIVAL_RAD
from robot_motion.watch import MAX_TRACKING_ERROR_RAD

# Wider than the commander's own, which ends a motion with a named error. Past these the
# controller gives up and holds, even if the commander has died.
_PATH_TOLERANCE_RAD, _GOAL_TOLERANCE_RAD = 1.5 * MAX_TRACKING_ERROR_RAD, 3 * ARRIVAL_RAD


def controller_settings(arm: Robot) -> dict[str, Any]:
    """As a ROS parameter file holds them."""
    manager = {
        "update_rate": 1000,
        "thread_priority": 98,
        "overruns": {"manage": False, "print_warnings": False},
        arm.controller: {"type": "joint_trajectory_controller/JointTrajectoryController"},
        "joint_state_broadcaster": {"type": "joint_state_broadcaster/JointStateBroadcaster"},
        "franka_robot_state_broadcaster": {
            "type": "franka_robot_state_broadcaster/FrankaRobotStateBroadcaster"
        },
    }
    gains = zip(arm.joints, arm.stiffness, arm.damping, strict=True)
    controller = {
        "joints": arm.joints,
        "command_interfaces": ["effort"],
        "state_interfaces": ["position", "velocity"],
        "gains": {joint: {"p": p, "d": d} for joint, p, d in gains},
        "constraints": {"goal_time": 1.0, "stopped_velocity_tolerance": 0.05}
        | {j: {"trajectory": _PATH_TOLERANCE_RAD, "goal": _GOAL_TOLERANCE_RAD} for j in arm.joints},
    }
    nodes = {
        "controller_manager": manager,
        arm.controller: controller,
        # At its default of 1 kHz, the external force would keep a Python node busy.
        "franka_robot_state_broadcaster": {"convenience_publish_rate": 100},
    }
    return {"/**": {name: {"ros__parameters": values} for name, values in nodes.items()}}

"""Starting MoveIt inside this process, for one cell."""

import atexit
import ctypes
import tempfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from moveit.planning import MoveItPy
from rclpy.logging import LoggingSeverity, get_logger, set_logger_level

from robot_core.cell import Cell
from robot_core.robot_model import robot_srdf, robot_urdf
from robot_core.ros.parameter_file import write_parameters
from robot_motion.limits import Limits
from robot_motion.planner import PATH_STEP_RAD, PLANNING_TIME_S

# Its own namespace keeps it apart from a lab's move_group, and deaf to the joint states.
_NAMESPACE = "pickplay_moveit"
_STEP_RAD = 2 * PATH_STEP_RAD  # MoveIt measures a step as the sum over the joints.


def start_moveit(cell: Cell, limits: Limits) -> MoveItPy:
    """It only plans: it has no controllers, and never reads the clock."""
    get_logger(_NAMESPACE).info("MoveIt only plans here, so ignore that it can execute no paths.")
    # Its loggers have random names, and it reports the lack of sensor plugins as an error.
    set_logger_level("", LoggingSeverity.FATAL)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "moveit.yaml"
        write_parameters({"/**": {"ros__parameters": _parameters(cell, limits)}}, file)
        moveit = MoveItPy("moveit", _NAMESPACE, [str(file)], provide_planning_service=False)
    set_logger_level("", LoggingSeverity.ERROR)
    # Its destructor crashes, so it is stopped at exit and never destroyed.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(moveit))
    atexit.register(moveit.shutdown)
    return moveit


def _parameters(cell: Cell, limits: Limits) -> dict[str, Any]:
    arm, most = cell.arm, zip(limits.velocity.tolist(), limits.acceleration.tolist(), strict=True)
    joint_limits = {
        joint: {
            "has_velocity_limits": True,
            "max_velocity": velocity,
            "has_acceleration_limits": True,
            "max_acceleration": acceleration,
        }
        for joint, (velocity, acceleration) in zip(arm.joints, most, strict=True)
    }
    solver = {
        "kinematics_solver": "kdl_kinematics_plugin/KDLKinematicsPlugin",
        "max_solver_iterations": 60,
    }
    step = _STEP_RAD / float((limits.upper - limits.lower).sum())
    return {
        "robot_description": robot_urdf(cell, as_uris=True),
        "robot_description_semantic": _with_group_to_tcp(cell),
        "robot_description_kinematics": {arm.group: solver},
        "robot_description_planning": {"joint_limits": joint_limits},
        "planning_pipelines": {"pipeline_names": ["ompl"]},
        "ompl": {
            "planning_plugins": ["ompl_interface/OMPLPlanner"],
            "planner_configs": {"rrt": {"type": "geometric::RRTConnect", "interpolate": "0"}},
            arm.group: {"planner_configs": ["rrt"], "longest_valid_segment_fraction": step},
        },
        "free_space": {
            "plan_request_params": {
                "planning_pipeline": "ompl",
                "planner_id": "rrt",
                "planning_attempts": 1,
                "planning_time": PLANNING_TIME_S,
                "max_velocity_scaling_factor": 1.0,
                "max_acceleration_scaling_factor": 1.0,
            }
        },
    }


def _with_group_to_tcp(cell: Cell) -> str:
    """KDL needs the arm's group to be one chain."""
    arm, root = cell.arm, ElementTree.fromstring(robot_srdf(cell))
    [group] = root.findall(f"group[@name='{arm.group}']")
    group[:] = [ElementTree.Element("chain", base_link=arm.base_frame, tip_link=arm.tcp_frame)]
    root[:] = [element for element in root if element.tag != "virtual_joint"]  # To no link.
    return ElementTree.tostring(root, encoding="unicode")

"""The motion planners, by name."""

from robot_core.cell import Cell
from robot_core.errors import InputError
from robot_motion.planner import MotionPlanner, require_moveit
from robot_motion.roboplan_planner import RoboplanPlanner


def make_planner(name: str, cell: Cell) -> MotionPlanner:
    if name == "embedded":
        return RoboplanPlanner(cell)
    if name != "moveit":
        raise InputError(f"planner must be embedded or moveit, not {name}")
    require_moveit()
    from robot_motion.ros.moveit.planner import MoveItPlanner

    return MoveItPlanner(cell)

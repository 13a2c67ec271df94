"""`pickplay recover`."""

from robot_bringup.commands import common


def recover(cell: common.CellFile = None, as_json: common.Json = False) -> None:
    """After a reflex, once the arm is free: clear its error and start its controllers again."""
    from robot_bringup.ros.operator import client_node
    from robot_core.cell import DEFAULT_CELL, load_cell
    from robot_motion.ros import franka_admin

    arm = load_cell(cell or DEFAULT_CELL).arm
    with client_node("recover") as node:
        started = franka_admin.recover(node, arm)
    text = "The arm holds where it is, and takes goals." if started else "Nothing had stopped."
    common.emit({"started": started}, text, as_json)

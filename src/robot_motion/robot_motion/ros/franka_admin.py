"""What is done to a Franka outside any motion: preparing it, and recovering it from a reflex."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from franka_msgs.action import ErrorRecovery
from franka_msgs.srv import SetFullCollisionBehavior, SetLoad
from rclpy.node import Node

from robot_core.cell import Cell
from robot_core.errors import Code, RobotError
from robot_core.hand import TCP_OFFSET_M
from robot_core.poses import Array
from robot_core.robot import Robot
from robot_core.ros import names
from robot_core.ros.clients import ActionCaller, ServiceCaller
from robot_motion.ros.controller_manager import ControllerManager

_DRIVER_START_S = 120.0
# A force at the hand gives about these moments at each joint, and at the wrist, a newton.
_JOINT_LEVERS_M, _WRIST_LEVER_M = np.array([0.8, 0.8, 0.7, 0.6, 0.3, 0.25, 0.2]), 0.3
_CONTACT_SHARE = 0.5  # Of the reflex's threshold, from which the arm only reports a contact.
_FLANGE_FROM_HAND = np.sqrt(0.5) * np.array([[1, 1, 0], [-1, 1, 0], [0, 0, np.sqrt(2)]])
_PAYLOAD_RADIUS_M = 0.03


def prepare(node: Node, cell: Cell, interrupt: Callable[[], None]) -> None:
    """Set the reflex and the payload, then start the controller: under control it refuses both."""
    manager, controller = ControllerManager(node), cell.arm.controller
    deadline = time.monotonic() + _DRIVER_START_S
    while not (manager.is_ready() and manager.states().get(controller) in ("inactive", "active")):
        interrupt()
        if time.monotonic() > deadline:
            why = f"{controller} was not loaded; is the arm unlocked, with FCI on?"
            raise RobotError(Code.NODE_UNAVAILABLE, why)
        time.sleep(0.2)
    for kind, name, request in (
        (SetFullCollisionBehavior, names.SET_COLLISION_BEHAVIOR, _thresholds(cell.reflex_force)),
        (SetLoad, names.SET_LOAD, _load(cell.payload.mass, np.array(cell.payload.center))),
    ):
        if not (reply := ServiceCaller(node, kind, name)(request, interrupt)).success:
            raise RobotError(Code.ARM_HALTED, f"{name} was refused: {reply.error}")
    manager.activate([controller])


def recover(node: Node, arm: Robot) -> list[str]:
    """Returns the controllers that were started again. The arm then holds where it is."""
    manager = ControllerManager(node)
    ours = (*names.BROADCASTERS, arm.controller)
    stopped = [n for n, state in manager.states().items() if n in ours and state == "inactive"]
    if stopped:
        ActionCaller(node, ErrorRecovery, names.ERROR_RECOVERY, 30)(ErrorRecovery.Goal())
        manager.activate_hardware(names.HARDWARE_COMPONENT)
        manager.activate(stopped)
    return stopped


def _thresholds(force_n: float) -> Any:
    upper = {
        "torque": force_n * _JOINT_LEVERS_M,
        "force": force_n * np.repeat([1, _WRIST_LEVER_M], 3),
    }
    return SetFullCollisionBehavior.Request(
        **{
            f"{bound}_{kind}_thresholds_{phase}": share * values
            for kind, values in upper.items()
            for bound, share in (("lower", _CONTACT_SHARE), ("upper", 1))
            for phase in ("acceleration", "nominal")
        }
    )


def _load(mass: float, center_in_tcp: Array) -> Any:
    center = _FLANGE_FROM_HAND @ np.add(center_in_tcp, [0, 0, TCP_OFFSET_M])
    inertia = 0.4 * mass * _PAYLOAD_RADIUS_M**2 * np.eye(3)  # A ball's.
    return SetLoad.Request(mass=mass, center_of_mass=center, load_inertia=inertia.ravel())

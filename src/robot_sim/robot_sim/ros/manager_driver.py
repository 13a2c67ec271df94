"""The controller manager, and the Franka driver's services for its reflex and payload."""

import threading
from typing import Any

from controller_manager_msgs.msg import ControllerState
from controller_manager_msgs.srv import ListControllers, SetHardwareComponentState, SwitchController
from franka_msgs.action import ErrorRecovery
from franka_msgs.srv import SetFullCollisionBehavior, SetLoad
from lifecycle_msgs.msg import State
from rclpy.action.server import ServerGoalHandle

from robot_core.ros import names
from robot_core.ros.node import PickplayNode
from robot_sim.simulated_arm import SimulatedArm


class ManagerDriver:
    def __init__(self, node: PickplayNode, sim: SimulatedArm, lock: threading.Lock) -> None:
        self._sim, self._lock, self._reflex = sim, lock, sim.arm_reflex()
        manager = names.CONTROLLER_MANAGER
        for kind, name, answer in (
            (ListControllers, f"{manager}/list_controllers", self._list),
            (SwitchController, f"{manager}/switch_controller", self._switch),
            (SetHardwareComponentState, f"{manager}/set_hardware_component_state", self._revive),
            (SetFullCollisionBehavior, names.SET_COLLISION_BEHAVIOR, self._set_thresholds),
            (SetLoad, names.SET_LOAD, self._set_while_idle),
        ):
            node.create_service(kind, name, answer)
        node.action_server(ErrorRecovery, names.ERROR_RECOVERY, self._clear_error)

    def _states(self) -> dict[str, bool]:
        broadcasters = dict.fromkeys(names.BROADCASTERS, self._reflex.broadcasting)
        return broadcasters | {self._sim.cell.arm.controller: self._sim.controller.active}

    def _list(self, _: Any, response: Any) -> Any:
        response.controller = [
            ControllerState(name=name, state="active" if active else "inactive")
            for name, active in self._states().items()
        ]
        return response

    def _switch(self, request: Any, response: Any) -> Any:
        sim, on, off = self._sim, request.activate_controllers, request.deactivate_controllers
        with self._lock:
            known = {*on, *off} <= self._states().keys()
            response.ok = known and self._reflex.hardware_active
            if not response.ok:
                response.message = "the hardware is not active" if known else "no such controller"
                return response
            if sim.cell.arm.controller in off:
                sim.controller.deactivate(sim.positions)
            sim.controller.active |= sim.cell.arm.controller in on
            self._reflex.broadcasting |= {*names.BROADCASTERS} <= {*on}
        return response

    def _revive(self, request: Any, response: Any) -> Any:
        asked = request.name, request.target_state.id
        if asked == (names.HARDWARE_COMPONENT, State.PRIMARY_STATE_ACTIVE):
            response.ok = self._reflex.activate_hardware()
        return response

    def _clear_error(self, goal: ServerGoalHandle) -> ErrorRecovery.Result:
        self._reflex.clear_error()
        goal.succeed()
        return ErrorRecovery.Result()

    def _set_thresholds(self, request: Any, response: Any) -> Any:
        if self._set_while_idle(request, response).success:
            self._reflex.threshold_n = float(min(request.upper_force_thresholds_nominal[:3]))
        return response

    def _set_while_idle(self, _: Any, response: Any) -> Any:
        response.success = not self._sim.controller.active
        response.error = "" if response.success else "the arm is under control"
        return response

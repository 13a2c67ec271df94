"""A client of ros2_control's controller manager."""

from controller_manager_msgs.srv import ListControllers, SetHardwareComponentState, SwitchController
from lifecycle_msgs.msg import State
from rclpy.node import Node

from robot_core.errors import Code, RobotError
from robot_core.ros.clients import ServiceCaller
from robot_core.ros.names import CONTROLLER_MANAGER

_ANSWER_S = 15.0


class ControllerManager:
    def __init__(self, node: Node) -> None:
        self._list, self._switch, self._set_hardware = (
            ServiceCaller(node, kind, f"{CONTROLLER_MANAGER}/{name}", _ANSWER_S)
            for kind, name in (
                (ListControllers, "list_controllers"),
                (SwitchController, "switch_controller"),
                (SetHardwareComponentState, "set_hardware_component_state"),
            )
        )
        self.is_ready = self._list.is_ready

    def states(self) -> dict[str, str]:
        """Of the loaded controllers: unconfigured, inactive or active."""
        return {each.name: each.state for each in self._list(ListControllers.Request()).controller}

    def activate(self, controllers: list[str]) -> None:
        request = SwitchController.Request(
            activate_controllers=controllers, strictness=SwitchController.Request.STRICT
        )
        if not (reply := self._switch(request)).ok:
            why = f"{', '.join(controllers)} could not be activated: {reply.message}"
            raise RobotError(Code.ARM_HALTED, why)

    def activate_hardware(self, component: str) -> None:
        active = State(id=State.PRIMARY_STATE_ACTIVE, label="active")
        request = SetHardwareComponentState.Request(name=component, target_state=active)
        if not self._set_hardware(request).ok:
            why = f"{component} could not be activated; is the stop button released, and FCI on?"
            raise RobotError(Code.ARM_HALTED, why)

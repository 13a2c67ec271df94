"""The only node that commands the arm and the hand."""

from rclpy.action.server import ServerGoalHandle
from robot_interfaces.action import MoveArm, MoveHand
from robot_interfaces.srv import GetArmState
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from robot_core.ros import messages, names
from robot_core.ros.node import PickplayNode, run_node
from robot_motion.commander import ArmCommander
from robot_motion.ros.franka import ControllerClient, HandClient


class CommanderNode(PickplayNode):
    def __init__(self) -> None:
        super().__init__("arm_commander")
        cell = self.load_cell()
        self._joints = cell.arm.joints
        self._commander = ArmCommander(cell, ControllerClient(self, cell.arm), HandClient(self))
        self._stops = self.create_publisher(Empty, names.STOPPED, 1)
        self.create_service(Trigger, names.STOP, self._stop)
        self.serve(GetArmState, names.ARM_STATE, self._report)
        self.serve_action(MoveArm, names.MOVE_ARM, self._move_arm)
        self.serve_action(MoveHand, names.MOVE_HAND, self._move_hand)

    def _stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._commander.stop()
        self._stops.publish(Empty())
        response.success = True
        return response

    def _report(self, _: GetArmState.Request, response: GetArmState.Response) -> None:
        state = self._commander.state()
        response.positions = state.positions.tolist()
        response.opening, response.holding = state.opening, state.holding

    def _move_arm(self, goal: ServerGoalHandle, _: MoveArm.Result) -> None:
        motion = messages.from_motion(goal.request.motion, self._joints)
        self._commander.move(motion, lambda: self.raise_if_ended(goal))

    def _move_hand(self, goal: ServerGoalHandle, _: MoveHand.Result) -> None:
        self.raise_if_ended(goal)
        if goal.request.grip:
            self._commander.grip()
        else:
            self._commander.open_hand(goal.request.opening)


if __name__ == "__main__":
    run_node(CommanderNode)

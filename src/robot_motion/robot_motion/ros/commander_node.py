"""The only node that commands the arm and the hand."""

from dataclasses import replace

from rclpy.action.server import ServerGoalHandle
from robot_interfaces.action import MoveArm, MoveHand, Servo
from robot_interfaces.msg import ServoTarget
from robot_interfaces.srv import GetArmState
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from robot_core import motion
from robot_core.errors import InputError
from robot_core.ros import messages, names
from robot_core.ros.node import PickplayNode, run_node
from robot_motion.commander import ArmCommander
from robot_motion.ros.claims import Claims
from robot_motion.ros.franka import ControllerClient, HandClient
from robot_motion.servo import State


class CommanderNode(PickplayNode):
    def __init__(self) -> None:
        super().__init__("arm_commander")
        cell = self.load_cell()
        self._joints = cell.arm.joints
        self._driver = ControllerClient(self, cell.arm)
        self._commander = ArmCommander(cell, self._driver, HandClient(self))
        self._claims = Claims(self, on_death=self._commander.stop)
        self._stops = self.create_publisher(Empty, names.STOPPED, 1)
        self.create_service(Trigger, names.STOP, self._stop)
        self.serve(GetArmState, names.ARM_STATE, self._report)
        self.serve_action(MoveArm, names.MOVE_ARM, self._move_arm)
        self.serve_action(MoveHand, names.MOVE_HAND, self._move_hand)
        self.serve_action(Servo, names.SERVO, self._servo)
        self._base_frame = cell.arm.base_frame
        self._targets: dict[str, motion.ServoTarget | None] = {}
        self.create_subscription(ServoTarget, names.SERVO_TARGET, self._receive_target, 5)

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
        self._claims.raise_if_rivalled()
        planned = messages.from_motion(goal.request.motion, self._joints)
        self._commander.move(planned, lambda: self.raise_if_ended(goal), goal.request.set_opening)

    def _move_hand(self, goal: ServerGoalHandle, _: MoveHand.Result) -> None:
        self._claims.raise_if_rivalled()
        self.raise_if_ended(goal)
        if goal.request.grip:
            self._commander.grip()
        else:
            self._commander.open_hand(goal.request.opening)

    def _receive_target(self, message: ServoTarget) -> None:
        if message.source in self._targets:
            try:
                target = messages.from_servo_target(message, self._base_frame)
            except InputError as error:
                target = None
                self.get_logger().error(f"target ignored: {error}", throttle_duration_sec=2)
            self._targets[message.source] = target and replace(
                target, time=self._driver.own_time(target.time)
            )

    def _servo(self, goal: ServerGoalHandle, result: Servo.Result) -> None:
        source, told = goal.request.source, Servo.Feedback()

        def tell(state: State) -> None:
            if state != told.state:
                told.state = str(state)
                goal.publish_feedback(told)

        with self._claims.for_servo():
            self._targets[source] = None
            try:
                self._commander.servo(
                    lambda: self._targets.get(source), lambda: self.raise_if_ended(goal), tell
                )
            finally:
                self._targets.pop(source, None)
                result.peak_force = self._commander.peak_force


if __name__ == "__main__":
    run_node(CommanderNode)

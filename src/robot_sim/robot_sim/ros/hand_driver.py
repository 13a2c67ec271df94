"""The actions, service and joint states of the franka_gripper node."""

import threading
import time
from collections.abc import Callable
from typing import Any

from control_msgs.action import GripperCommand
from franka_msgs.action import Grasp, Homing, Move
from rclpy.action.server import ServerGoalHandle
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from robot_core.hand import MAX_OPENING_M
from robot_core.ros.geometry import to_time
from robot_core.ros.names import GRIPPER
from robot_core.ros.node import PickplayNode, end_goal
from robot_sim.franka_hand import HandCommand
from robot_sim.simulated_arm import SimulatedArm

_DEFAULT_SPEED_M_S = 0.1


class HandDriver:
    def __init__(self, node: PickplayNode, sim: SimulatedArm, lock: threading.Lock) -> None:
        self._node, self._sim, self._lock = node, sim, lock
        self._states = node.create_publisher(JointState, f"{GRIPPER}/joint_states", 10)
        node.create_service(Trigger, f"{GRIPPER}/stop", self._stop)
        self._serve(Move, "move", lambda goal: HandCommand(goal.width, goal.speed))
        self._serve(Homing, "homing", lambda _: HandCommand(MAX_OPENING_M, _DEFAULT_SPEED_M_S))
        self._serve(
            Grasp,
            "grasp",
            lambda g: HandCommand(g.width, g.speed, g.force, g.epsilon.inner, g.epsilon.outer),
        )
        node.action_server(GripperCommand, f"{GRIPPER}/gripper_action", self._gripper_command)

    def publish_state(self) -> None:
        state = JointState(name=self._sim.cell.arm.finger_joints, velocity=[0.0] * 2)
        state.position, state.effort = [self._sim.opening / 2] * 2, [0.0] * 2
        state.header.stamp = to_time(self._sim.time)
        self._states.publish(state)

    def _stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        with self._lock:
            self._sim.hand.stop()
        response.success = True
        return response

    def _serve(self, action: Any, name: str, to_command: Callable[[Any], HandCommand]) -> None:
        async def execute(goal: ServerGoalHandle) -> Any:
            command = to_command(goal.request)
            await self._run(goal, command, lambda width: action.Feedback(current_width=width))
            return action.Result(success=bool(command.success), error=command.error)

        self._node.action_server(action, f"{GRIPPER}/{name}", execute)

    async def _gripper_command(self, goal: ServerGoalHandle) -> GripperCommand.Result:
        """The goal's position is one finger's; the result's is the whole width."""
        wanted = goal.request.command
        closing = 2 * wanted.position < self._sim.opening - 1e-4
        force = wanted.max_effort if closing else None
        command = HandCommand(2 * wanted.position, _DEFAULT_SPEED_M_S, force)
        await self._run(goal, command, lambda width: GripperCommand.Feedback(position=width))
        return GripperCommand.Result(position=self._sim.opening, reached_goal=bool(command.success))

    async def _run(
        self, goal: ServerGoalHandle, command: HandCommand, feedback: Callable[[float], Any]
    ) -> None:
        def watch() -> None:
            while command.success is None:
                if goal.is_cancel_requested or self._node.stopping.is_set():
                    with self._lock:
                        self._sim.hand.stop(only=command)
                goal.publish_feedback(feedback(self._sim.opening))
                time.sleep(0.03)

        with self._lock:
            self._sim.hand.start(command)
        await self._node.in_thread(watch)
        end_goal(goal, bool(command.success))

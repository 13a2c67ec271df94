"""The trajectory controller's action and topic, the joint states and the external force."""

import threading
import time
from typing import Any

from control_msgs.action import FollowJointTrajectory
from geometry_msgs.msg import Vector3, WrenchStamped
from rclpy.action import GoalResponse
from rclpy.action.server import ServerGoalHandle
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from robot_core.errors import InputError
from robot_core.ros import names
from robot_core.ros.geometry import seconds, to_time, to_xyz
from robot_core.ros.joint_feed import NEWEST
from robot_core.ros.node import PickplayNode, end_goal
from robot_sim.simulated_arm import SimulatedArm
from robot_sim.trajectory_controller import Command, Result, Waypoint


class ArmDriver:
    def __init__(self, node: PickplayNode, sim: SimulatedArm, lock: threading.Lock) -> None:
        self._node, self._sim, self._lock = node, sim, lock
        self._arm = sim.cell.arm
        self._last_seen = sim.positions.tolist(), sim.velocities.tolist()
        self._merged = node.create_publisher(JointState, names.JOINT_STATES, 10)
        self._arm_only = node.create_publisher(JointState, "/franka/joint_states", 10)
        self._wrenches = node.create_publisher(WrenchStamped, names.EXTERNAL_WRENCH, NEWEST)
        node.create_subscription(JointTrajectory, self._arm.command_topic, self._receive, 1)
        action = f"/{self._arm.controller}/follow_joint_trajectory"
        node.action_server(FollowJointTrajectory, action, self._execute, goal_callback=self._vet)

    def publish_arm_state(self) -> None:
        if self._broadcasting and self._arm_only.get_subscription_count():
            self._arm_only.publish(self._state())

    def publish_external_force(self) -> None:
        if self._broadcasting and self._wrenches.get_subscription_count():
            message = WrenchStamped()
            with self._lock:
                message.wrench.force = to_xyz(self._sim.external_force, Vector3)
            message.header.stamp = to_time(self._sim.time)
            message.header.frame_id = self._arm.base_frame
            self._wrenches.publish(message)

    def publish_merged_state(self) -> None:
        """After a reflex the last positions are repeated with new stamps, as on a real arm."""
        state = self._state()
        if not self._broadcasting:
            state.position, state.velocity = self._last_seen
        self._last_seen = list(state.position), list(state.velocity)
        state.name += self._arm.finger_joints
        state.position.extend([self._sim.opening / 2] * 2)
        state.velocity.extend([0.0] * 2)
        state.effort.extend([0.0] * 2)
        self._merged.publish(state)

    @property
    def _broadcasting(self) -> bool:
        return not self._sim.reflex or self._sim.reflex.broadcasting

    def _state(self) -> JointState:
        sim = self._sim
        state = JointState(name=self._arm.joints, position=sim.positions.tolist())
        state.velocity, state.effort = sim.velocities.tolist(), sim.efforts.tolist()
        state.header.stamp = to_time(sim.time)
        return state

    def _start(self, command: Command) -> None:
        sim = self._sim
        with self._lock:
            sim.controller.start(command, sim.time, sim.positions, sim.velocities)

    def _receive(self, trajectory: JointTrajectory) -> None:
        try:
            self._start(_command(trajectory))
        except InputError as error:
            self._node.get_logger().error(f"trajectory rejected: {error}")

    def _vet(self, goal: FollowJointTrajectory.Goal) -> GoalResponse:
        try:
            self._sim.controller.validate(_command(goal.trajectory), self._sim.time)
        except InputError as error:
            self._node.get_logger().error(f"goal rejected: {error}")
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    async def _execute(self, goal: ServerGoalHandle) -> FollowJointTrajectory.Result:
        request = goal.request
        command = _command(request.trajectory)
        command.path_tolerance = _tolerances(request.path_tolerance)
        command.goal_tolerance = _tolerances(request.goal_tolerance)
        command.goal_time = seconds(request.goal_time_tolerance)
        try:
            self._start(command)
        except InputError:
            command.result = Result.INVALID_GOAL
        await self._node.in_thread(lambda: self._watch(goal, command))
        end_goal(goal, command.result == Result.SUCCESSFUL)
        # A cancelled goal carries code 0 too, as the real controller's does.
        code = Result.SUCCESSFUL if command.result is None else command.result
        return FollowJointTrajectory.Result(error_code=int(code), error_string=code.name.lower())

    def _watch(self, goal: ServerGoalHandle, command: Command) -> None:
        sim, feedback = self._sim, FollowJointTrajectory.Feedback(joint_names=self._arm.joints)
        while command.result is None:
            with self._lock:
                if goal.is_cancel_requested or self._node.stopping.is_set():
                    sim.controller.cancel(command, sim.positions)
                    return
                desired, actual = sim.controller.desired[0], sim.positions
            feedback.header.stamp = to_time(sim.time)
            feedback.desired.positions, feedback.actual.positions = (
                desired.tolist(),
                actual.tolist(),
            )
            feedback.error.positions = (desired - actual).tolist()
            goal.publish_feedback(feedback)
            time.sleep(0.02)


def _command(trajectory: JointTrajectory) -> Command:
    points = [
        Waypoint(
            seconds(p.time_from_start), *map(list, (p.positions, p.velocities, p.accelerations))
        )
        for p in trajectory.points
    ]
    return Command(list(trajectory.joint_names), points, seconds(trajectory.header.stamp))


def _tolerances(messages: list[Any]) -> dict[str, tuple[float, float]]:
    return {message.name: (message.position, message.velocity) for message in messages}

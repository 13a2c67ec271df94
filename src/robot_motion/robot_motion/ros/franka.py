"""Clients of the trajectory controller and the Franka Hand, real or simulated."""

import time

import numpy as np
from franka_msgs.action import Grasp, Move
from franka_msgs.msg import GraspEpsilon
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from robot_core.errors import Code, RobotError
from robot_core.hand import MAX_OPENING_M
from robot_core.motion import Trajectory
from robot_core.robot import Robot
from robot_core.ros import geometry, messages, names
from robot_core.ros.clients import ActionCaller
from robot_core.ros.node import PickplayNode
from robot_motion.commander import JointSample

_CLOCK_STALL_S = 10.0
_NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class ControllerClient:
    def __init__(self, node: PickplayNode, arm: Robot) -> None:
        self._node, self._arm = node, arm
        self._sample: JointSample | None = None
        topic = f"{arm.controller}/joint_trajectory"
        self._commands = node.create_publisher(JointTrajectory, topic, 1)
        node.create_subscription(JointState, names.JOINT_STATES, self._receive, _NEWEST)

    def now(self) -> float:
        return self._node.now()

    def sleep(self, seconds: float) -> None:
        """By the node's clock, which a slow simulator slows."""
        started = last = self.now()
        changed_at = time.monotonic()
        while started <= (now := self.now()) < started + seconds:
            if now != last:
                last, changed_at = now, time.monotonic()
            elif time.monotonic() - changed_at > _CLOCK_STALL_S:
                raise RobotError(Code.JOINT_STATES_STALE, "the clock has stopped")
            time.sleep(0.005)

    def latest(self) -> JointSample | None:
        return self._sample

    def follow(self, start_time: float, segment: Trajectory) -> None:
        message = messages.to_trajectory(segment, self._arm.joints)
        message.header.stamp = geometry.to_time(start_time)
        self._commands.publish(message)

    def _receive(self, message: JointState) -> None:
        positions = messages.joint_values(message, self._arm.joints + self._arm.finger_joints)
        velocities = messages.joint_values(message, self._arm.joints, "velocity")
        if positions is not None:
            self._sample = JointSample(
                geometry.seconds(message.header.stamp),
                positions[:-2],
                np.zeros(len(positions) - 2) if velocities is None else velocities,
                float(positions[-2:].sum()),
            )


class HandClient:
    def __init__(self, node: PickplayNode) -> None:
        self._move = ActionCaller(node, Move, f"{names.GRIPPER}/move", timeout_s=60)
        self._grasp = ActionCaller(node, Grasp, f"{names.GRIPPER}/grasp", timeout_s=60)

    def move(self, opening_m: float, speed_m_s: float) -> None:
        result = self._move(Move.Goal(width=opening_m, speed=speed_m_s))
        if not result.success:
            raise RobotError(Code.HAND_FAILED, f"the hand did not open: {result.error}")

    def grip(self, force_n: float, speed_m_s: float) -> None:
        # Outside its tolerance the driver aborts and lets go, so any final width is allowed.
        anything = GraspEpsilon(inner=MAX_OPENING_M, outer=2 * MAX_OPENING_M)
        result = self._grasp(
            Grasp.Goal(width=0.0, epsilon=anything, speed=speed_m_s, force=force_n)
        )
        if not result.success:
            raise RobotError(Code.HAND_FAILED, f"the hand did not close: {result.error}")

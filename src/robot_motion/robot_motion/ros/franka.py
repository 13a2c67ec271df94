"""Clients of the trajectory controller and the Franka Hand, real or simulated."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from franka_msgs.action import Grasp, Move
from franka_msgs.msg import GraspEpsilon
from geometry_msgs.msg import WrenchStamped
from trajectory_msgs.msg import JointTrajectory

from robot_core.errors import Code, RobotError
from robot_core.motion import JointSample, Trajectory
from robot_core.poses import Array
from robot_core.robot import Robot
from robot_core.ros import geometry, messages, names
from robot_core.ros.clients import ActionCaller
from robot_core.ros.joint_feed import NEWEST, JointFeed
from robot_core.ros.node import PickplayNode
from robot_motion.drivers import ANY_WIDTH_M
from robot_motion.ros.controller_manager import ControllerManager

_CLOCK_JITTER_S = 0.01


class ControllerClient:
    def __init__(self, node: PickplayNode, arm: Robot) -> None:
        self._node, self._arm, self._joints = node, arm, JointFeed(node, arm)
        self.sleep, self._clock_lock = node.sleep, threading.RLock()
        self._jumps, self._set_back_s, self._last_time = 0, 0.0, 0.0
        self._following: tuple[float, Trajectory] | None = None
        self._force: tuple[float, Array] | None = None
        self._wants_force, self._manager = False, ControllerManager(node)
        self._commands = node.create_publisher(JointTrajectory, arm.command_topic, 1)

    def now(self) -> float:
        with self._clock_lock:
            if (back_s := self._last_time - self._node.now() - self._set_back_s) > _CLOCK_JITTER_S:
                self._jumps, self._set_back_s = self._jumps + 1, self._set_back_s + back_s
                # By its old stamp, the controller would wait, and then move without warning.
                if (
                    self._following
                    and self._last_time < self._following[0] + self._following[1].duration
                ):
                    self.follow(*self._following)
            self._last_time = max(self._last_time, self._node.now() + self._set_back_s)
            return self._last_time

    def clock_jumps(self) -> int:
        self.now()
        return self._jumps

    def own_time(self, stamp: float) -> float:
        return stamp + self._set_back_s

    def latest(self) -> JointSample | None:
        sample = self._joints.latest
        return sample and replace(sample, time=self.own_time(sample.time))

    def external_force(self) -> tuple[float, Array] | None:
        if not self._wants_force:  # It comes at up to 1 kHz, so only the servo pays for it.
            self._wants_force = True
            arguments = WrenchStamped, names.EXTERNAL_WRENCH, self._receive_force, NEWEST
            self._node.executor.create_task(self._node.create_subscription, *arguments)
        return self._force and (self.own_time(self._force[0]), self._force[1])

    def follow(self, start_time: float, segment: Trajectory) -> None:
        message = messages.to_trajectory(segment, self._arm.joints)
        message.header.stamp = geometry.to_time(start_time - self._set_back_s)
        self._following = start_time, segment
        self._commands.publish(message)

    def is_active(self) -> bool:
        """Until the manager is discovered nothing is known, and the tracking check must serve."""
        manager = self._manager
        return not manager.is_ready() or manager.states().get(self._arm.controller) == "active"

    def _receive_force(self, message: WrenchStamped) -> None:
        if np.isfinite(force := geometry.xyz(message.wrench.force)).all():
            self._force = geometry.stamp_of(message), force


class HandClient:
    def __init__(self, node: PickplayNode) -> None:
        self._move = ActionCaller(node, Move, f"{names.GRIPPER}/move", timeout_s=60)
        self._grasp = ActionCaller(node, Grasp, f"{names.GRIPPER}/grasp", timeout_s=60)
        self._turns = ThreadPoolExecutor(1)

    def move(self, opening_m: float, speed_m_s: float) -> Future[None]:
        goal = Move.Goal(width=opening_m, speed=speed_m_s)
        return self._turns.submit(_carry_out, self._move, goal, "open")

    def grip(self, force_n: float, speed_m_s: float) -> Future[None]:
        anything = GraspEpsilon(inner=ANY_WIDTH_M, outer=ANY_WIDTH_M)
        goal = Grasp.Goal(width=0.0, epsilon=anything, speed=speed_m_s, force=force_n)
        return self._turns.submit(_carry_out, self._grasp, goal, "close")


def _carry_out(send: ActionCaller, goal: Any, verb: str) -> None:
    if not (result := send(goal)).success:
        raise RobotError(Code.HAND_FAILED, f"the hand did not {verb}: {result.error}")

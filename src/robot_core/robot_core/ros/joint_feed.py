"""The newest state of the arm and its fingers."""

import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState

from robot_core.motion import JointSample
from robot_core.robot import Robot
from robot_core.ros import geometry, messages, names

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class JointFeed:
    def __init__(self, node: Node, arm: Robot) -> None:
        self._arm = arm
        self.latest: JointSample | None = None
        node.create_subscription(JointState, names.JOINT_STATES, self._receive, NEWEST)

    def _receive(self, message: JointState) -> None:
        positions = messages.joint_values(message, self._arm.joints + self._arm.finger_joints)
        velocities = messages.joint_values(message, self._arm.joints, "velocity")
        if positions is not None:
            self.latest = JointSample(
                geometry.seconds(message.header.stamp),
                positions[:-2],
                np.zeros(len(positions) - 2) if velocities is None else velocities,
                float(positions[-2:].sum()),
            )

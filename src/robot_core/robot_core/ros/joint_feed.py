"""The newest state of the arm and its fingers."""

import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState

from robot_core.motion import JointSample
from robot_core.robot import Robot
from robot_core.ros import geometry, messages, names
from robot_core.ros.discovery import discovered

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class JointFeed:
    def __init__(self, node: Node, arm: Robot) -> None:
        self._arm = arm
        self.latest: JointSample | None = None
        node.create_subscription(JointState, names.JOINT_STATES, self._receive, NEWEST)

    def _receive(self, message: JointState) -> None:
        self.latest = to_sample(message, self._arm) or self.latest


def simulator_drives(node: Node) -> bool:
    """Whether the joint states come from the simulator, and from nothing else."""

    def sources() -> set[str]:
        return {s.node_name for s in node.get_publishers_info_by_topic(names.JOINT_STATES)}

    # A publisher is discovered before its node's name is.
    discovered(lambda: (found := sources()) and "_NODE_NAME_UNKNOWN_" not in found)
    return sources() == {names.SIMULATOR}


def to_sample(message: JointState, arm: Robot) -> JointSample | None:
    """None unless it has every joint of the arm and the hand."""
    positions = messages.joint_values(message, arm.joints + arm.finger_joints)
    if positions is None:
        return None
    velocities = messages.joint_values(message, arm.joints, "velocity")
    return JointSample(
        geometry.stamp_of(message),
        positions[:-2],
        np.zeros(len(arm.joints)) if velocities is None else velocities,
        float(positions[-2:].sum()),
    )

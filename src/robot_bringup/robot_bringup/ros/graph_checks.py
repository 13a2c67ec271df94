"""Checks of the running drivers, for `pickplay doctor`. They only listen and ask."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from franka_msgs.action import Grasp, Move
from geometry_msgs.msg import WrenchStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image, JointState

from perception.ros.image_stream import image_qos
from robot_bringup.doctor.findings import Finding, judged, tried
from robot_core.cell import Cell
from robot_core.errors import InputError
from robot_core.ros import geometry, messages, names
from robot_core.ros.clients import ActionCaller
from robot_core.ros.discovery import discovered
from robot_core.ros.node import PickplayNode
from robot_core.ros.transforms import StaticTransforms
from robot_motion.ros.controller_manager import ControllerManager

_LISTEN_S = 3.0
_START_ARM = (
    "Launch with robot_ip, with the arm unlocked and FCI on. After a reflex: `pickplay recover`."
)
_START_CAMERA = "Start the camera's driver, and check the topic's name in the cell file."


@dataclass(frozen=True)
class _Need:
    kind: Any
    least_hz: float
    oldest_s: float
    remedy: str


class _Listener:
    def __init__(self, node: PickplayNode, topic: str, need: _Need) -> None:
        self._node, self._topic, self._need = node, topic, need
        self._stamps: list[tuple[float, float]] = []  # When each was taken, and when it came.
        self.last: Any = None
        qos = image_qos(node, topic) if need.kind is Image else None
        node.create_subscription(need.kind, topic, self._receive, qos or qos_profile_sensor_data)

    def finding(self) -> Finding:
        topic, need, stamps = self._topic, self._need, np.array(self._stamps)
        if len(stamps) < 2:
            domain = os.environ.get("ROS_DOMAIN_ID", "0")
            return Finding(topic, "fault", f"it is silent in ROS domain {domain}", need.remedy)
        if (count := self._node.count_publishers(topic)) > 1:
            remedy = "End the second driver, or give it another ROS_DOMAIN_ID."
            return Finding(topic, "fault", f"{count} nodes publish it", remedy)
        rate = (len(stamps) - 1) / max(np.ptp(stamps[:, 0]), 1e-3)
        age = float(np.median(stamps[:, 1] - stamps[:, 0]))
        detail = f"{rate:.0f} Hz, {1000 * age:.0f} ms old"
        if not -0.05 < age < need.oldest_s:
            remedy = f"It must be under {need.oldest_s} s old; sync the computers with chrony."
            return Finding(topic, "fault", detail, remedy)
        remedy = f"It needs {need.least_hz:g} Hz; use a wired link, and a USB 3 port of its own."
        return judged(topic, rate >= need.least_hz, detail, remedy)

    def _receive(self, message: Any) -> None:
        self._stamps.append((geometry.stamp_of(message), self._node.now()))
        self.last = message


def check_graph(node: PickplayNode, cell: Cell, grasping: bool) -> Iterator[Finding]:
    needs = {names.JOINT_STATES: _Need(JointState, 20, 0.1, _START_ARM)}
    if grasping:
        depth = cell.cameras.depth
        images = filter(None, (depth.depth_topic, depth.color_topic))
        needs |= dict.fromkeys(images, _Need(Image, 1, 1.0, _START_CAMERA))
        needs[depth.info_topic] = _Need(CameraInfo, 1, 1.0, _START_CAMERA)
    else:
        needs[names.EXTERNAL_WRENCH] = _Need(WrenchStamped, 20, 0.1, _START_ARM)
        needs |= dict.fromkeys(
            cell.cameras.color_topics.values(), _Need(Image, 15, 0.2, _START_CAMERA)
        )
    listeners = {topic: _Listener(node, topic, need) for topic, need in needs.items()}
    transforms, manager = StaticTransforms(node), ControllerManager(node)
    hand = [ActionCaller(node, a, f"{names.GRIPPER}/{a.__name__.lower()}") for a in (Grasp, Move)]
    if node.count_publishers(names.JOINT_STATES):  # With no driver there is nothing to wait for.
        discovered(lambda: manager.is_ready() and all(action.is_ready() for action in hand))
        discovered(lambda: all(listener.last is not None for listener in listeners.values()))
    time.sleep(_LISTEN_S)

    yield from (listener.finding() for listener in listeners.values())
    if state := listeners[names.JOINT_STATES].last:
        whole = messages.joint_values(state, cell.arm.joints + cell.arm.finger_joints) is not None
        remedy = "Set `robot` in the cell file to this arm, and load its gripper."
        yield judged("joints", whole, ", ".join(state.name), remedy)
    if grasping and (image := listeners[cell.cameras.depth.depth_topic].last):
        remedy = "Launch with a calibration from `pickplay calibrate hand-eye`."
        yield tried("transform", lambda: _place(transforms, cell, image.header.frame_id), remedy)
    yield tried("controller", lambda: _controller(manager, cell.arm.controller), _START_ARM)
    served = all(action.is_ready() for action in hand)
    detail = f"{names.GRIPPER} {'serves' if served else 'does not serve'} grasp and move"
    yield judged(
        "hand", served, detail, "Start the driver with its gripper; fake hardware has none."
    )


def _place(transforms: StaticTransforms, cell: Cell, frame: str) -> str:
    pose = transforms.lookup(cell.arm.base_frame, frame)
    towards = np.subtract(cell.workspace.center, pose[:3, 3])
    if towards @ pose[:3, 2] < 0.7 * np.linalg.norm(towards):
        raise InputError(f"{frame} faces away from the workspace; is the calibration inverted?")
    return f"{frame} is at {pose[:3, 3].round(2).tolist()}"


def _controller(manager: ControllerManager, name: str) -> str:
    if not manager.is_ready():
        raise InputError(f"nothing serves {names.CONTROLLER_MANAGER}")
    if (state := manager.states().get(name, "not loaded")) != "active":
        raise InputError(f"{name} is {state}")
    return f"{name} is active"

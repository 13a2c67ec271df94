"""The simulator over DDS, as the real drivers' clients see it."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from builtin_interfaces.msg import Duration, Time
from control_msgs.action import FollowJointTrajectory, GripperCommand
from control_msgs.msg import JointTolerance
from franka_msgs.action import Grasp, Homing, Move
from sensor_msgs.msg import CameraInfo, Image, JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from robot_bringup import graph
from robot_core.arms.fr3 import ARM as FR3
from robot_core.cell import DEFAULT_CELL
from robot_core.errors import Code, RobotError
from robot_core.ros import geometry
from robot_core.ros.clients import ActionCaller
from robot_core.ros.transforms import StaticTransforms

HOME = list(map(float, FR3.home))


@pytest.fixture(scope="module")
def node(running):
    with running([graph.simulator(DEFAULT_CELL, objects=1)]) as (node, _):
        next_message(node, JointState, "/joint_states")
        yield node


@pytest.fixture(scope="module")
def follow(node):
    return ActionCaller(node, FollowJointTrajectory, "/fr3_arm_controller/follow_joint_trajectory")


def next_message(node, message_type, topic):
    messages, deadline = [], time.monotonic() + 120
    subscription = node.create_subscription(message_type, topic, messages.append, 1)
    node.executor.wake()
    while not messages and time.monotonic() < deadline:
        time.sleep(0.02)
    node.executor.create_task(node.destroy_subscription, subscription)
    return messages[0]


def point(seconds, turn=0.0, **fields):
    fields = {"positions": [turn, *HOME[1:]], **fields}
    return JointTrajectoryPoint(time_from_start=geometry.to_time(seconds, Duration), **fields)


def goal(*points, joints=FR3.joints, stamp=None, **fields):
    trajectory = JointTrajectory(joint_names=joints, points=list(points))
    trajectory.header.stamp = stamp or Time()
    return FollowJointTrajectory.Goal(trajectory=trajectory, **fields)


def first_joint(node):
    return next_message(node, JointState, "/franka/joint_states").position[0]


def test_the_camera_publishes_as_the_kinect_driver_does(node):
    depth = next_message(node, Image, "/depth_to_rgb/image_raw")
    color = next_message(node, Image, "/rgb/image_raw")
    info = next_message(node, CameraInfo, "/rgb/camera_info")
    assert (depth.encoding, color.encoding) == ("16UC1", "bgra8")
    assert (info.distortion_model, len(info.d)) == ("rational_polynomial", 8)
    assert 500 < np.median(geometry.from_image(depth)) < 1500
    transforms = StaticTransforms(node)  # Joins late, so this needs a latched topic.
    next_message(node, Image, "/rgb/image_raw")
    pose = transforms.lookup("fr3_link0", depth.header.frame_id)
    np.testing.assert_allclose(pose[:3, 3], [1.14, 0, 0.72], atol=1e-9)


@pytest.mark.parametrize(
    "bad",
    [
        goal(),
        goal(point(1), joints=[*FR3.joints[:6], "panda_joint7"]),
        goal(point(1, positions=HOME[:6]), joints=FR3.joints[:6]),
        goal(point(1, velocities=[0.0])),
        goal(point(1), point(1)),
        goal(point(1, velocities=[0.000052] * 7)),
        goal(point(0.1), stamp=Time(nanosec=1)),
    ],
    ids=["empty", "unknown joint", "missing joint", "sizes", "times", "still moving", "past"],
)
def test_the_controller_rejects_what_the_real_one_rejects(follow, bad):
    with pytest.raises(RobotError, match="rejected"):
        follow(bad)


def test_a_goal_is_followed_with_joints_in_any_order(node, follow):
    target = point(0.8, positions=[*HOME[:0:-1], 0.2], velocities=[0.0] * 7)
    assert follow(goal(target, joints=FR3.joints[::-1])).error_code == 0
    assert first_joint(node) == pytest.approx(0.2, abs=0.02)


def test_violated_tolerances_abort(follow):
    tight = [JointTolerance(name="fr3_joint1", position=1e-7)]
    assert follow(goal(point(0.5, -0.2), path_tolerance=tight)).error_code == -4
    late = {"goal_tolerance": tight, "goal_time_tolerance": Duration(nanosec=50_000_000)}
    assert follow(goal(point(0.5, 0.0), **late)).error_code == -5


def test_a_cancelled_goal_holds_with_code_zero_and_a_replaced_one_aborts(node, follow):
    seen = []

    def cancel_when_under_way():
        if len(seen) > 10:
            raise RobotError(Code.CANCELLED, "")

    assert follow(goal(point(20, 1.0)), cancel_when_under_way, seen.append).error_code == 0
    assert first_joint(node) < 0.5
    with ThreadPoolExecutor() as pool:
        seen.clear()
        old = pool.submit(follow, goal(point(20, 1.0)), on_feedback=seen.append)
        while not (seen or old.done()):
            time.sleep(0.02)
        assert follow(goal(point(1, 0.0))).error_code == 0
        assert old.result().error_code == -1


def test_the_hand_answers_as_franka_gripper_does(node):
    def call(action, name, **fields):
        return ActionCaller(node, action, f"/franka_gripper/{name}")(action.Goal(**fields))

    assert call(Move, "move", width=0.03, speed=0.1).success
    fingers = next_message(node, JointState, "/franka_gripper/joint_states").position
    assert list(fingers) == pytest.approx([0.015, 0.015], abs=0.001)
    assert not call(Move, "move", width=0.09, speed=0.1).success
    assert not call(Grasp, "grasp", width=0.02, speed=0.1, force=40.0).success
    assert call(Grasp, "grasp", width=0.003, speed=0.1, force=40.0).success
    assert call(Homing, "homing").success

    command = ActionCaller(node, GripperCommand, "/franka_gripper/gripper_action")
    wanted = GripperCommand.Goal()
    wanted.command.position = 0.08
    assert not command(wanted).reached_goal
    call(Move, "move", width=0.01, speed=0.1)
    wanted.command.position = 0.03
    assert command(wanted).position == pytest.approx(0.06, abs=0.001)

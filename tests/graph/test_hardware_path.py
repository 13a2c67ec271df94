"""The nodes and commands for hardware, with a simulator standing in for the arm."""

import json
import os
import shutil
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
from builtin_interfaces.msg import Duration
from control_msgs.action import FollowJointTrajectory
from controller_manager_msgs.srv import SwitchController
from robot_interfaces.action import MoveArm
from robot_interfaces.srv import GetArmState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from perception.ros.camera_feed import CameraFeed
from robot_bringup import graph
from robot_bringup.domains import private_environment
from robot_bringup.processes import NodeProcesses
from robot_core.arms.fr3 import ARM as FR3
from robot_core.cell import DEFAULT_CELL, load_cell
from robot_core.errors import Code, RobotError
from robot_core.hand_eye import KINECT_FRAME, load_hand_eye
from robot_core.motion import Motion, Surroundings
from robot_core.poses import look_at, make_pose
from robot_core.robot_model import Kinematics
from robot_core.ros import geometry, messages, names
from robot_core.ros.clients import ActionCaller, ServiceCaller
from robot_core.ros.transforms import StaticTransforms
from robot_motion.limits import Limits, time_path
from robot_motion.ros.controller_manager import ControllerManager
from staging import board_postures, eventually, json_lines, pickplay

HOME = np.array(FR3.home)
TRAJECTORIES = f"/{FR3.controller}/joint_trajectory"


@pytest.fixture(scope="class")
def lab(running, tmp_path_factory):
    """An arm with a board in its hand, and a camera that nobody has calibrated."""
    cell = tmp_path_factory.mktemp("lab") / "cell.yaml"
    cell.write_text(DEFAULT_CELL.read_text().replace("# calibration:", "calibration:"))
    arm = graph.simulator(cell, objects=1, board=True, calibrated=False)
    with running([graph.arm_commander(cell, True), arm]) as (node, _):
        state = ServiceCaller(node, GetArmState, names.ARM_STATE)
        follow = ActionCaller(
            node, FollowJointTrajectory, f"/{FR3.controller}/follow_joint_trajectory"
        )

        def lead_to(posture, seconds=1.0):
            end = JointTrajectoryPoint(positions=posture.tolist(), velocities=[0.0] * 7)
            end.time_from_start = geometry.to_time(seconds, Duration)
            path = JointTrajectory(joint_names=FR3.joints, points=[end])
            follow(FollowJointTrajectory.Goal(trajectory=path))

        eventually(lambda: state(GetArmState.Request()).status.code == Code.OK)
        yield SimpleNamespace(
            node=node,
            cell=cell,
            lead_to=lead_to,
            joints=lambda: np.array(state(GetArmState.Request()).positions),
        )


def doctor(cell):
    run = pickplay("doctor", "--cell", cell, "--json")
    faults = {f["check"]: f for f in json_lines(run) if f["level"] == "fault"}
    assert run.returncode == bool(faults), run.stderr
    assert all(finding["remedy"] for finding in faults.values())
    return faults


class TestBringingUpALab:
    """These run in this order."""

    def test_the_doctor_finds_that_the_camera_is_not_calibrated(self, lab):
        assert list(doctor(lab.cell)) == ["transform"]

    def test_a_live_calibration_places_the_camera_under_the_root_of_its_frames(self, lab):
        output, postures = (
            lab.cell.with_name("hand_eye.json"),
            board_postures(20, np.random.default_rng(1)),
        )
        options = ["--cell", lab.cell, "--chessboard", "7x4", "--square", 0.025, "--poses", 10]
        command = [sys.executable, "-m", "robot_bringup", "calibrate", "hand-eye", "-o", output]
        lab.lead_to(postures[0], 1.5)
        arguments = list(map(str, [*command, *options, "--json"]))
        with subprocess.Popen(
            arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as run:
            for line, posture in zip(
                (n for n in run.stderr if "Pose" in n), postures[1:], strict=False
            ):
                if "10 of 10" not in line:
                    lab.lead_to(posture)
            assert json.loads(run.stdout.read())["rms_mm"] < 3
        depth = load_cell(lab.cell).cameras.depth
        found, true = (
            load_hand_eye(output).base_from_camera,
            look_at(depth.position, depth.looks_at),
        )
        assert np.linalg.norm((found - true)[:3, 3]) < 0.003

        transforms = StaticTransforms(lab.node)
        with NodeProcesses([graph.hand_eye(lab.cell)]):
            pose = eventually(lambda: transforms.lookup(FR3.base_frame, "camera_base"))
            assert np.allclose(pose @ transforms.lookup("camera_base", KINECT_FRAME), found)
            assert not doctor(lab.cell)

    def test_after_a_reflex_nothing_moves_until_the_operator_recovers_the_arm(self, lab):
        cell, move = load_cell(lab.cell), ActionCaller(lab.node, MoveArm, names.MOVE_ARM)
        limits = Limits.of(cell, Kinematics(cell).scene)
        # It is told that the table is lower than it is.
        believed = Surroundings(make_pose(position=[0, 0, -0.3]))

        def go(goal):
            motion = Motion(time_path(np.array([lab.joints(), goal]), limits), believed)
            return move(MoveArm.Goal(motion=messages.to_motion(motion, FR3.joints))).status

        assert go(np.array([0, 0.2, 0, -2.3, 0, 2.5, 0.8])).code == Code.OK
        crash = go(np.array([0, 0.85, 0, -2.1, 0, 2.9, 0.8]))
        assert crash.code == Code.ARM_HALTED
        assert "pickplay recover" in crash.message
        halted_at = lab.joints()
        assert go(HOME).code == Code.ARM_HALTED
        with pytest.raises(RobotError, match="hardware is not active"):
            ControllerManager(lab.node).activate([FR3.controller])
        assert FR3.controller in json_lines(pickplay("recover", "--json"))[0]["started"]
        assert abs(lab.joints() - halted_at).max() < 0.03
        assert ControllerManager(lab.node).states()[FR3.controller] == "active"
        lab.lead_to(HOME, 2.0)
        assert go(HOME + 0.05).code == Code.OK

    def test_the_controller_starts_once_the_reflex_and_the_payload_are_set(self, lab):
        switch = ServiceCaller(
            lab.node, SwitchController, f"{names.CONTROLLER_MANAGER}/switch_controller"
        )
        assert switch(SwitchController.Request(deactivate_controllers=[FR3.controller])).ok
        manager, before = ControllerManager(lab.node), lab.joints()
        with NodeProcesses([graph.franka_setup(lab.cell)]) as processes:
            eventually(lambda: manager.states()[FR3.controller] == "active")
            processes.raise_if_ended()
        assert np.allclose(lab.joints(), before, atol=0.003)

    def test_a_simulation_started_in_the_labs_own_shell_cannot_reach_its_arm(self, lab):
        heard, before = [], lab.joints()
        lab.node.create_subscription(JointTrajectory, TRAJECTORIES, heard.append, 10)
        hostile = os.environ | {"ROS_STATIC_PEERS": "127.0.0.1"}
        demo = pickplay("demo", "--headless", "--objects", 1, "--seed", 1001, "--json", env=hostile)
        assert json_lines(demo)[0]["attempts"] > 0
        assert not heard
        assert np.allclose(lab.joints(), before, atol=0.003)

    def test_a_domain_with_a_node_in_it_is_not_taken_even_if_nobody_has_claimed_it(
        self, lab, monkeypatch, tmp_path
    ):
        taken = os.environ["ROS_DOMAIN_ID"]
        monkeypatch.delenv("ROS_DOMAIN_ID")
        monkeypatch.setattr("tempfile.tempdir", str(tmp_path))  # Where no lock is held.
        with private_environment() as environment:
            assert environment["ROS_DOMAIN_ID"] != taken


def test_a_recording_serves_as_the_camera_and_is_opened_again_after_it_was_gone(
    running, outside_data, cell, tmp_path
):
    recording = shutil.copy(outside_data / "kinect/recording.mkv", tmp_path / "table.mkv")
    with running([graph.camera(DEFAULT_CELL, "depth", recording=str(recording))]) as (
        node,
        processes,
    ):
        feed = CameraFeed(node, cell.cameras.depth, None)
        frame, stamp = eventually(feed.next_frame)
        assert (frame.camera.width, feed.frame_id) == (1280, KINECT_FRAME)
        assert frame.depth.any()
        assert abs(node.now() - stamp) < 5
        recording.rename(tmp_path / "unplugged")
        time.sleep(1)
        with pytest.raises(RobotError) as caught:
            feed.next_frame()
        assert caught.value.code == Code.CAMERA_TIMEOUT
        (tmp_path / "unplugged").rename(recording)
        assert np.array_equal(eventually(feed.next_frame)[0].depth, frame.depth)
        processes.raise_if_ended()

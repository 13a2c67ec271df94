from contextlib import closing
from dataclasses import replace

import cv2
import mujoco
import numpy as np
import pytest
from hypothesis import given, settings
from scipy.spatial.transform import Rotation

from perception.calibration.boards import Chessboard, Corners
from perception.calibration.hand_eye_fit import Sighting, fit_hand_eye
from perception.calibration.hand_eye_import import import_hand_eye
from robot_core.errors import InputError
from robot_core.hand_eye import load_hand_eye
from robot_core.poses import invert, look_at, make_pose, transform
from robot_sim.calibration_board import CORNERS, SQUARE_M
from robot_sim.layouts import Layout
from robot_sim.simulated_cell import KINECT, SimulatedCell
from staging import board_postures, json_lines, pickplay, rigid_poses, seeds

BOARD = Chessboard(*CORNERS, SQUARE_M)
POSE = make_pose(Rotation.from_quat([0.5, 0.5, -0.5, 0.5]).as_matrix(), [1.1, -0.2, 0.7])
EASY = """parameters:
  name: desk
  calibration_type: eye_on_base
  robot_base_frame: fr3_link0
  robot_effector_frame: fr3_hand
  tracking_base_frame: camera_link
  tracking_marker_frame: marker
  freehand_robot_movement: true
transform:
  translation: {x: 1.1, y: -0.2, z: 0.7}
  rotation: {x: 0.5, y: 0.5, z: -0.5, w: 0.5}
"""
XML = """<launch><!-- The rpy in the comment is ignored. -->
<node pkg="tf2_ros" type="static_transform_publisher" name="camera_link_broadcaster"
      args="1.1 -0.2 0.7   0.5 0.5 -0.5 0.5 fr3_link0 camera_link" /></launch>"""
PYTHON = """raise SystemExit
Node(package="tf2_ros", executable="static_transform_publisher", arguments=[
    "--frame-id", "fr3_link0", "--child-frame-id", "camera_link", "--x", "1.1", "--y", "-0.2",
    "--z", "0.7", "--qx", "0.5", "--qy", "0.5", "--qz", "-0.5", "--qw", "0.5",
    # "--roll", "3",
])"""


def made_up(base_from_camera, tcp_from_board, rng, tilts=(0.35, 0.35, 0.35)):
    facing = look_at((0, 0, 0.6), (0, 0.01, 0))
    for _ in range(12):
        turn = Rotation.from_rotvec(rng.uniform(-1, 1, 3) * tilts).as_matrix()
        in_camera = facing @ make_pose(turn, rng.uniform(-0.1, 0.1, 3))
        pixels = KINECT.project(transform(in_camera, BOARD.points)) + rng.normal(0, 0.1, (28, 2))
        hand = base_from_camera @ in_camera @ invert(tcp_from_board)
        yield Sighting(hand, Corners(np.arange(28), pixels.astype(np.float32)))


@settings(max_examples=8)
@given(rigid_poses, seeds)
def test_any_camera_is_found_though_one_picture_is_of_another_moment(camera, seed):
    rng = np.random.default_rng(seed)
    mount = make_pose(Rotation.random(rng=seed).as_matrix(), rng.uniform(-0.1, 0.1, 3))
    sightings = list(made_up(camera, mount, rng))
    moved = make_pose(position=[0.03, 0, 0]) @ sightings[3].base_from_tcp
    sightings[3] = replace(sightings[3], base_from_tcp=moved)
    fit = fit_hand_eye(BOARD, KINECT, sightings, 5)
    assert fit.rejected == 1
    assert abs(fit.base_from_camera - camera).max() < 0.003


def test_turns_about_one_axis_and_a_wrong_square_are_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match="one axis"):
        fit_hand_eye(BOARD, KINECT, list(made_up(POSE, np.eye(4), rng, (0, 0.6, 0))), 5)
    with pytest.raises(InputError, match="true size"):
        fit_hand_eye(replace(BOARD, square=0.03), KINECT, list(made_up(POSE, np.eye(4), rng)), 5)


def test_the_simulated_camera_is_recovered_to_three_millimetres(cell):
    sightings, rng = [], np.random.default_rng(0)
    with closing(SimulatedCell(cell, [], Layout.APART, rng, board=True)) as sim:
        for posture in board_postures(15, rng):
            sim.data.qpos[:7] = posture
            mujoco.mj_forward(sim.model, sim.data)
            if corners := BOARD.find(cv2.cvtColor(sim.photograph().color, cv2.COLOR_RGB2GRAY)):
                sightings.append(Sighting(sim.tcp_pose, corners))
    fit = fit_hand_eye(BOARD, KINECT, sightings, 5)
    error = invert(sim.base_from_camera) @ fit.base_from_camera
    assert np.linalg.norm(error[:3, 3]) < 0.003
    assert Rotation.from_matrix(error[:3, :3]).magnitude() < 0.003


@pytest.mark.parametrize(
    ("name", "text"), [("desk.calib", EASY), ("pose.launch", XML), ("pose.launch.py", PYTHON)]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_other_tools_results_are_imported(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    imported = import_hand_eye(tmp_path / name, "fr3_link0")
    assert imported.camera_frame == "camera_link"
    assert np.allclose(imported.base_from_camera, POSE)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("eye_on_base", "eye_in_hand", "in the frame fr3_hand"),
        ("w: 0.5", "w: 0.9", "quaternion of length 1"),
        ("x: 1.1, ", "", "no result of"),
        ("parameters", "settings", "parameters"),
    ],
)
def test_a_result_that_cannot_serve_is_named(tmp_path, old, new, cause):
    (tmp_path / "desk.calib").write_text(EASY.replace(old, new))
    with pytest.raises(InputError, match=cause):
        import_hand_eye(tmp_path / "desk.calib", "fr3_link0")


def test_the_command_writes_what_it_imports(tmp_path):
    (source := tmp_path / "desk.calib").write_text(EASY)
    output = tmp_path / "hand_eye.json"
    [result] = json_lines(
        pickplay("calibrate", "hand-eye", "--import", source, "-o", output, "--json")
    )
    assert result["position"] == [1.1, -0.2, 0.7]
    assert np.allclose(load_hand_eye(output).base_from_camera, POSE)

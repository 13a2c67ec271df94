import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_core import hand, hand_fit
from robot_core.camera import Camera
from robot_core.carried import is_carried
from robot_core.errors import InputError
from robot_core.poses import checked_pose, invert, look_at, transform
from staging import rigid_poses, seeds


@given(rigid_poses)
def test_inverse_matches_the_matrix_inverse(pose):
    np.testing.assert_allclose(invert(pose), np.linalg.inv(pose), atol=1e-12)


@given(rigid_poses)
def test_a_pose_rounded_to_four_decimals_is_accepted_and_made_rigid(pose):
    fixed = checked_pose(pose.round(4), "pose")
    np.testing.assert_allclose(fixed, pose, atol=2e-4)
    np.testing.assert_allclose(fixed[:3, :3] @ fixed[:3, :3].T, np.eye(3), atol=1e-12)


@given(rigid_poses, st.integers(0, 2), st.sampled_from([1.05, 0.95, 1.01, -1, 0]))
def test_a_pose_with_a_scaled_column_is_refused_by_name(pose, column, factor):
    pose[:3, column] *= factor
    with pytest.raises(InputError, match="camera_pose is not a rigid transform"):
        checked_pose(pose, "camera_pose")


@pytest.mark.parametrize("eye", [(1, 0.2, 0.5), (0, 0, 1)])
def test_a_camera_sees_its_target_straight_ahead(eye):
    seen = transform(invert(look_at(eye, (0, 0, 0))), np.zeros((1, 3)))[0]
    np.testing.assert_allclose(seen, [0, 0, np.linalg.norm(eye)], atol=1e-9)


@pytest.mark.parametrize(
    "distortion", [(), (-0.2, 0.05, 0.001, 0.002, 0), (0.5, -2.7, 0, 0, 1.6, 0.4, -2.5, 1.5)]
)
def test_rays_project_back_onto_their_pixels(distortion):
    camera = Camera(640, 480, 600, 605, 322, 236, distortion)
    rays = camera.rays(16).reshape(-1, 3).astype(float)
    pixels = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), camera.matrix, np.array(distortion))
    expected = np.mgrid[0:480:16, 0:640:16][::-1].reshape(2, -1).T
    np.testing.assert_allclose(pixels[0][:, 0], expected, atol=0.05)
    np.testing.assert_allclose(camera.project(rays), expected, atol=0.05)


@given(rigid_poses, seeds)
def test_clearance_agrees_with_sweeping_the_boxes_in_small_steps(pose, seed):
    local = np.random.default_rng(seed).uniform([-0.05, -0.12, -0.1], [0.05, 0.12, 0.03], (4, 3))
    points = transform(pose, local).astype(np.float32)
    widths, fingers, body, _ = hand_fit.fit_openings(pose[None], points, np.ones(4, bool))
    corners = hand.box_corners(widths[0])
    swept = local[:, None, None] + np.linspace(0, hand.APPROACH_M, 200)[:, None, None] * [0, 0, 1]
    inside = ((swept > corners.min(axis=1)) & (swept < corners.max(axis=1))).all(axis=-1)
    assert inside.any() == (min(fingers[0], body[0]) < 0)


def test_the_opening_narrows_to_pass_between_an_object_and_its_neighbour():
    points = np.array([[0, 0.005, 0], [0, -0.005, 0], [0, 0.052, 0]], np.float32)
    widths, room, _, enclosed = hand_fit.fit_openings(np.eye(4)[None], points, np.arange(3) < 2)
    assert widths[0] <= 0.05
    assert room[0] > 0.01
    assert enclosed[0] == 2


@pytest.mark.parametrize(("hand_z", "carried"), [(0.05, False), (0.35, True)])
def test_what_seems_to_float_is_carried_only_by_a_hand_that_is_high_too(hand_z, carried):
    bar = np.linspace([0.4, 0.1, 0.22], [0.6, 0.1, 0.22], 30)
    assert (is_carried(bar, np.array([0.5, 0, hand_z]), table_z=0.0) == carried).all()

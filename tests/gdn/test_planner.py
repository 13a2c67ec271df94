"""The shipped weights on rendered frames, judged by physics."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from scipy import ndimage

from gdn_grasping.candidates import Candidates
from gdn_grasping.hand_view import hand_view
from gdn_grasping.networks.stored import Networks
from gdn_grasping.object_cloud import ObjectCloud
from gdn_grasping.pipeline import plan_on_frame
from gdn_grasping.planner import GraspPlanner, Settings
from gdn_grasping.weights import Weights
from perception.observe import observe
from robot_core import hand
from robot_core.camera import Camera
from robot_core.frames import depth_in_metres
from robot_core.poses import invert, transform
from robot_core.runtime import load_networks
from robot_core.scene import Cause, TableScene, Target
from robot_sim import procedural
from robot_sim.depth_noise import DepthNoise
from robot_sim.floating_hand import Outcome
from staging import CLEAN, bench_with, block, rigid_poses, shoot, without_pose


def holds(bench, grasp):
    return bench.attempt(grasp.pose, grasp.width) == Outcome.HELD


@pytest.fixture(scope="module")
def cube():
    return bench_with((block(0.04, 0.04, 0.04), 0.5, 0, 0.3))


def object_pixels(frame):
    heights = transform(
        frame.base_from_camera, (frame.camera.rays() * frame.depth[..., None]).reshape(-1, 3)
    )
    return (heights[:, 2].reshape(frame.depth.shape) > 0.004) & (frame.depth > 0)


@pytest.mark.parametrize("yaw", [0, 0.7, 1.57, 2.4])
def test_fingers_close_across_the_narrow_side_of_a_flat_box(planner, yaw):
    bench = bench_with((block(0.12, 0.03, 0.02), 0.5, 0, yaw))
    best = plan_on_frame(planner, shoot(bench)).grasps[0]
    assert abs(best.pose[:3, 1] @ [-np.sin(yaw), np.cos(yaw), 0]) > 0.9
    assert best.pose[2, 2] < -0.5
    assert holds(bench, best)


def test_both_depth_encodings_give_the_same_grasps(planner, cube):
    frame = shoot(cube)
    millimetres = np.rint(frame.depth * 1000).astype(np.uint16)
    metres = (millimetres / 1000).astype(np.float32)
    metres[millimetres == 0] = np.resize([np.nan, np.inf, -np.inf], (millimetres == 0).sum())
    plans = [
        plan_on_frame(planner, replace(frame, depth=depth_in_metres(raw, unit)))
        for raw, unit in ((millimetres, 0.001), (metres, 1.0))
    ]
    assert plans[0].grasps
    np.testing.assert_array_equal(*([grasp.pose for grasp in plan.grasps] for plan in plans))


def test_a_mask_that_leaks_onto_the_table_puts_no_finger_through_it(planner):
    bench = bench_with((block(0.08, 0.025, 0.014), 0.5, 0, 0.3))
    mask = ndimage.binary_dilation(object_pixels(shoot(bench, noise=CLEAN)), iterations=5)
    grasps = plan_on_frame(planner, shoot(bench), Target(mask=mask)).grasps
    assert holds(bench, grasps[0])
    for grasp in grasps:
        assert transform(grasp.pose, hand.box_corners(grasp.width).reshape(-1, 3))[:, 2].min() > 0


@pytest.mark.parametrize("patchy", [False, True])
def test_a_black_object_gets_no_grasp_and_a_reason(planner, patchy):
    bench = bench_with((block(0.06, 0.12, 0.1), 0.5, 0, 0.3))
    frame, on_object = shoot(bench), object_pixels(shoot(bench, noise=CLEAN))
    luck = ndimage.gaussian_filter(np.random.default_rng(0).random(on_object.shape), 4 * patchy)
    frame.depth[on_object & (luck < np.quantile(luck[on_object], 0.95))] = 0
    plan = plan_on_frame(planner, frame)
    assert not plan.grasps
    assert "almost no depth" in plan.reason


@pytest.mark.parametrize("category", ["bottle", "bowl", "mug", "hammer", "can"])
def test_flying_pixels_do_not_change_success(planner, category):
    bench = bench_with((procedural.make_shape(category, np.random.default_rng(1)), 0.5, 0, 1.0))
    for share in (0.0, 1.0):
        frame = shoot(bench, noise=DepthNoise(flying_share=share, edge_hole_share=0))
        assert holds(bench, plan_on_frame(planner, frame).grasps[0])


@pytest.mark.parametrize(
    ("eye", "roll", "size", "degrees"),
    [
        ((0.5, 0.001, 0.45), 0.0, (320, 240), 55),
        ((1.9, 0.2, 0.45), 1.57, (1280, 720), 42),
        ((0.1, -0.4, 0.2), 3.14, (1920, 1080), 59),
    ],
)
def test_any_camera_height_roll_resolution_and_range(planner, cube, eye, roll, size, degrees):
    camera = Camera.from_field_of_view(*size, np.radians(degrees))
    frame = shoot(cube, eye, camera=camera, roll=roll)
    best = plan_on_frame(planner, without_pose(frame)).grasps[0]
    assert holds(cube, replace(best, pose=frame.base_from_camera @ best.pose))


def test_when_every_candidate_is_rejected_each_cause_is_counted(planner):
    """A wall of points all round a small object leaves the hand no way in."""
    grid = np.mgrid[-0.15:0.15:0.005, -0.15:0.15:0.005].reshape(2, -1).T
    lid = np.column_stack([grid, np.full(len(grid), 0.05)])
    own = np.random.default_rng(0).uniform([-0.02, -0.02, 0.005], [0.02, 0.02, 0.03], (300, 3))
    labels = np.repeat([1, 0], [len(own), len(lid)]).astype(np.int32)
    plan = planner.plan(
        TableScene(np.eye(4), np.vstack([own, lid], dtype=np.float32), labels, np.ones(3))
    )
    assert not plan.grasps
    assert plan.rejected.total() >= 100
    assert plan.rejected[Cause.COLLISION] > 0
    for cause in ("collision", "table", "width", "reach"):
        assert f"{cause} {plan.rejected[Cause(cause)]}" in plan.reason


def test_a_grasp_that_just_failed_is_not_offered_again(planner, cube):
    scene = observe(shoot(cube))
    first = planner.plan(scene).grasps[0].pose
    again = planner.plan(scene, failed=[first])
    assert again.rejected[Cause.REPEAT] > 0
    assert not any(np.allclose(grasp.pose, first, atol=0.01) for grasp in again.grasps)


def test_the_papers_settings_give_100_candidates_and_a_grasp_that_holds(cube):
    settings = Settings.from_plain({"sampler": "ddpm", "ranking": "random", "guidance": False})
    plan = plan_on_frame(GraspPlanner(Weights.load(), settings), shoot(cube))
    assert len(plan.grasps) + plan.rejected.total() == 100
    assert np.mean([holds(cube, grasp) for grasp in plan.grasps[:20]]) >= 0.8


def test_guidance_saves_samples_from_a_close_neighbour():
    bench = bench_with((block(0.1, 0.04, 0.03), 0.5, 0, 0), (block(0.1, 0.07, 0.09), 0.5, 0.11, 0))
    scene = observe(shoot(bench))
    kept = [
        len(GraspPlanner(Weights.load(), Settings(guidance=on, rounds=1)).plan(scene).grasps)
        for on in (False, True)
    ]
    assert kept[1] > kept[0]


@given(rigid_poses)
def test_the_hand_view_shows_a_point_at_its_distance_from_palm_and_fingers(pose):
    point = transform(pose, np.array([[0.004, 0.012, -0.003]])).astype(np.float32)
    view = hand_view(pose[None], ObjectCloud(invert(pose), point, 1, 1, np.ones(3)))[0]
    images = view[: 8 * 24 + 2 * 80]
    np.testing.assert_allclose(images[images > 0], [0.043 * 20, 1.2 + 0.24, 1.2 - 0.24], atol=1e-4)


def test_in_eight_bits_the_scorer_agrees_with_torch(planner, cube):
    cloud = ObjectCloud.cut_from(scene := observe(shoot(cube)), 1, np.random.default_rng(0))
    poses = np.array([grasp.pose for grasp in planner.plan(scene).grasps])
    candidates = Candidates.fit(
        invert(scene.base_from_table @ cloud.table_from_object) @ poses, cloud
    )
    inputs = hand_view(candidates.poses, cloud)[None], candidates.fit_numbers()[None]
    exact = Networks.of(Weights.load()).scorer(*map(torch.from_numpy, inputs)).detach()
    [quick] = load_networks(Weights.load(), "gdn_grasping", 1)["score"](*inputs)
    assert exact.std() > 0.3
    np.testing.assert_allclose(quick, exact, atol=0.25)

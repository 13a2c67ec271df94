from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from perception.cell_observer import CellObserver
from perception.observe import observe
from perception.targets import single_out
from robot_core.errors import Code, PerceptionError, RobotError
from robot_core.poses import invert, make_pose, transform
from robot_core.scene import Target
from staging import bench_with, block, cell_with, shoot, without_pose

CUBE = block(0.05, 0.05, 0.05)


@pytest.fixture(scope="module")
def two_cubes():
    return shoot(bench_with((CUBE, 0.5, -0.1, 0), (CUBE, 0.5, 0.1, 0)))


def in_base(scene, object_id):
    return transform(scene.base_from_table, scene.points[scene.labels == object_id])


def pixel_of(frame, point):
    column, row = frame.camera.project(
        transform(invert(frame.base_from_camera), np.array([point]))
    )[0]
    return round(column), round(row)


@pytest.mark.parametrize("height", [-0.4, 0.0, 0.17])
def test_the_table_is_found_at_any_height(two_cubes, height):
    pose = make_pose(position=[0, 0, height]) @ two_cubes.base_from_camera
    scene = observe(replace(two_cubes, base_from_camera=pose))
    np.testing.assert_allclose(scene.base_from_table[2], [0, 0, 1, height], atol=0.001)
    assert scene.object_ids == [1, 2]


def test_without_a_pose_the_scene_is_in_the_camera_frame(two_cubes):
    base_from_table = two_cubes.base_from_camera @ observe(without_pose(two_cubes)).base_from_table
    np.testing.assert_allclose(base_from_table[2], [0, 0, 1, 0], atol=0.001)


def test_a_pose_in_the_wrong_convention_is_refused(two_cubes):
    opengl = two_cubes.base_from_camera @ np.diag([1.0, -1, -1, 1])
    with pytest.raises(PerceptionError, match="camera pose"):
        observe(replace(two_cubes, base_from_camera=opengl))


@pytest.mark.parametrize(("factor", "reason"), [(0, "empty"), (1000, "unit"), (0.001, "unit")])
def test_empty_or_misscaled_depth_is_named(two_cubes, factor, reason):
    with pytest.raises(PerceptionError, match=reason):
        observe(replace(two_cubes, depth=two_cubes.depth * np.float32(factor)))


def test_a_bare_table_has_no_object():
    scene = observe(shoot(bench_with()))
    assert (scene.object_ids, scene.remark) == ([], "")


def test_what_a_mask_leaves_out_stays_as_an_obstacle(two_cubes):
    mask = np.zeros(two_cubes.depth.shape, np.uint8)
    mask[:, :320] = 7

    class ByMask:
        def segment(self, frame, points, camera_from_table):
            return mask[frame.camera.pixels_of(transform(camera_from_table, points))].astype(int)

    scene = observe(two_cubes, ByMask())
    assert scene.object_ids == [1]
    assert in_base(scene, 1)[:, 1].max() < 0 < in_base(scene, 0)[:, 1].mean()


def test_a_pixel_singles_out_one_of_two_stacked_objects():
    frame = shoot(bench_with((block(0.12, 0.14, 0.04), 0.5, 0, 0), (CUBE, 0.5, 0, 0.5)))
    scene = observe(frame)
    assert len(scene.object_ids) == 1
    top = in_base(single_out(scene, frame, Target(pixel=pixel_of(frame, (0.5, 0, 0.09)))), 1)
    assert len(top) > 200
    assert (np.linalg.norm(top[:, :2] - [0.5, 0], axis=1) < 0.045).mean() > 0.97


def test_a_pixel_on_the_bare_table_is_no_object(two_cubes):
    with pytest.raises(RobotError, match="no object at pixel") as caught:
        single_out(observe(two_cubes), two_cubes, Target(pixel=pixel_of(two_cubes, (0.5, 0, 0))))
    assert caught.value.code == Code.NO_OBJECT


@pytest.fixture(scope="module")
def furnished(cell):
    sim = cell_with(cell, (CUBE, 0.5, -0.35, 0), (block(0.06, 0.06, 0.3), 0.2, -0.6, 0))
    yield sim
    sim.close()


def test_in_a_cell_the_robot_goes_and_everything_else_stays(cell, furnished):
    seen = CellObserver(cell).observe(furnished.photograph(), furnished.positions, 0.08)
    assert seen.scene.object_ids == [1]
    # Near the image's edge, so this fails if the lens distortion is ignored.
    cube = in_base(seen.scene, 1)
    np.testing.assert_allclose(cube.max(axis=0), [0.525, -0.325, 0.05], atol=0.003)
    np.testing.assert_allclose(cube[:, 1].min(), -0.375, atol=0.003)
    raised = seen.obstacles[seen.obstacles[:, 2] > 0.2]
    assert len(raised) > 50
    assert (np.linalg.norm(raised[:, :2] - [0.2, -0.6], axis=1) < 0.08).all()
    assert cell.box.contains(seen.obstacles, 0.01).sum() > 1000


def test_a_level_table_corrects_the_pitch_of_a_calibration(cell, furnished):
    frame = furnished.photograph()
    pitch = make_pose(Rotation.from_euler("x", 1, degrees=True).as_matrix())
    frame = replace(frame, base_from_camera=frame.base_from_camera @ pitch)
    errors = []
    for level in (False, True):
        observer = CellObserver(cell.model_copy(update={"table_is_level": level}))
        corner = in_base(observer.observe(frame, furnished.positions, 0.08).scene, 1).max(axis=0)
        errors.append(np.linalg.norm(corner - [0.525, -0.325, 0.05]))
    assert errors[0] > 0.012
    assert errors[1] < 0.004


def test_the_box_is_never_part_of_an_object_that_touches_it(cell):
    with closing(cell_with(cell, (block(0.25, 0.14, 0.2), 0.5, 0.265, 0))) as sim:
        scene = CellObserver(cell).observe(sim.photograph(), sim.positions, 0.08).scene
    assert scene.object_ids == [1]
    assert in_base(scene, 1)[:, 1].max() < 0.34

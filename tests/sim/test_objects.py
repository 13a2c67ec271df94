import numpy as np
import pytest
import trimesh
from scipy import ndimage

from robot_core.errors import InputError
from robot_core.poses import make_pose
from robot_sim import procedural
from robot_sim.floating_hand import Outcome
from robot_sim.graspable import holding_grasps
from robot_sim.meshes import load_shape, mesh_files
from staging import CLEAN, bench_with, block, shoot

DOWN = np.diag([1.0, -1, -1])


@pytest.mark.parametrize("category", procedural.PAPER_CATEGORIES)
def test_every_category_stands_as_built_and_can_be_held(category):
    rng = np.random.default_rng(0)
    bench = bench_with((procedural.make_shape(category, rng), 0, 0, 0))
    assert bench.data.body("item0").xmat[8] > 0.99
    assert len(holding_grasps(bench, 1, rng)) == 1


@pytest.mark.parametrize(
    ("position", "outcome"),
    [
        ((0, 0, 0.02), Outcome.HELD),
        ((0, 0, 0.06), Outcome.EMPTY),
        ((0, 0, 0.005), Outcome.COLLISION),
        ((0, 0.045, 0.02), Outcome.COLLISION),
        ((0.29, 0, 0.02), Outcome.DROPPED),
    ],
)
def test_physics_tells_the_outcomes_apart_and_leaves_the_scene_as_it_was(position, outcome):
    bench = bench_with((block(0.6, 0.05, 0.04), 0, 0, 0))
    before = bench.data.qpos.copy()
    assert bench.attempt(make_pose(DOWN, position), 0.08) == outcome
    np.testing.assert_array_equal(bench.data.qpos, before)


def test_the_camera_has_noise_holes_and_flying_pixels():
    bench = bench_with((block(0.1, 0.1, 0.15), 0.5, 0, 0.5))
    clean, noisy = (
        shoot(bench, at=(0.5, 0, 0.05), **options).depth for options in ({"noise": CLEAN}, {})
    )
    near, far = ndimage.minimum_filter(clean, 3), ndimage.maximum_filter(clean, 3)
    edge = (far - near > 0.05) & (near > 0)
    assert 0.0008 < (noisy - clean)[~edge & (near > 0) & (noisy > 0)].std() < 0.003
    assert (noisy[edge] == 0).mean() > 0.2
    assert ((noisy > near + 0.01) & (noisy < far - 0.01))[edge].mean() > 0.05


@pytest.mark.parametrize("suffix", [".obj", ".STL", ".glb", ".ply"])
def test_a_users_mesh_loads_centred(tmp_path, monkeypatch, suffix):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    box = trimesh.creation.box([0.03, 0.05, 0.08]).apply_translation([1, 2, 3])
    box.export(tmp_path / f"my box{suffix}", suffix[1:].lower())
    (tmp_path / f"._my box{suffix}").write_bytes(b"what macOS leaves behind")
    (path,) = mesh_files(tmp_path)
    np.testing.assert_allclose(
        load_shape(path).vertices.max(axis=0), [0.015, 0.025, 0.04], atol=1e-5
    )


def test_bad_meshes_are_named(tmp_path):
    with pytest.raises(InputError, match="holds no mesh"):
        mesh_files(tmp_path)
    trimesh.creation.box([30, 50, 80]).export(tmp_path / "millimetres.stl")
    with pytest.raises(InputError, match="must be in metres"):
        load_shape(tmp_path / "millimetres.stl")
    (tmp_path / "broken.glb").write_bytes(b"glTF and no more")
    with pytest.raises(InputError, match=r"broken\.glb"):
        load_shape(tmp_path / "broken.glb")


def test_acronyms_good_grasps_hold_the_mug_between_the_fingers(outside_data):
    from robot_core import hand_fit
    from robot_sim.acronym import read_object

    root = outside_data / "acronym"
    shape, poses, held = read_object(next((root / "grasps").iterdir()), root)
    assert (len(held), held.sum()) == (2000, 1290)
    points = shape.surface(5000, np.random.default_rng(0))[0].astype(np.float32)
    _, fingers, _, enclosed = hand_fit.fit_openings(poses[held], points, np.ones(len(points), bool))
    assert (enclosed > 0).mean() > 0.9
    assert (fingers > -0.002).mean() > 0.9

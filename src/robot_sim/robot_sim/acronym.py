"""Import the ACRONYM data set (Eppner et al., 2021).

Its objects float, so each is put on the table and photographed like any other scene.
"""

from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np

from robot_core import hand
from robot_core.errors import InputError
from robot_core.grasp_data import FROM_MESH, LabelledScene, write_shard
from robot_core.poses import Array, make_pose
from robot_sim import world
from robot_sim.floating_hand import FloatingHand
from robot_sim.grasp_labels import photograph
from robot_sim.meshes import load_shape, read_mesh
from robot_sim.shape import Shape

# ACRONYM's gripper frame is at the base of the hand, and its fingers close along x.
GRIPPER_FROM_TCP = make_pose([[0, 1, 0], [-1, 0, 0], [0, 0, 1]], [0, 0, hand.TCP_OFFSET_M])
_GRASPS_PER_SCENE = 200


def read_object(path: Path, root: Path) -> tuple[Shape, Array, Array]:
    """The shape, its grasps as poses of the tool centre point in its frame, and which held."""
    try:
        with h5py.File(path) as file:
            mesh, scale = root / file["object/file"].asstr()[()], float(file["object/scale"][()])
            poses = file["grasps/transforms"][()] @ GRIPPER_FROM_TCP
            held = file["grasps/qualities/flex/object_in_gripper"][()] > 0
    except (OSError, KeyError) as error:
        raise InputError(f"{path} is not an ACRONYM grasp file: {error}") from None
    if not mesh.is_file():
        raise InputError(f"{path.name} needs the mesh {mesh}, which is missing")
    poses[:, :3, 3] -= scale * read_mesh(mesh).bounds.mean(axis=0)  # Shapes are centred.
    return load_shape(mesh, scale), poses, held


def import_acronym(root: Path, folder: Path, placements: int, seed: int) -> Iterator[str]:
    """Write one shard for each object that has none yet. Yields a line of progress for each."""
    files = sorted((root / "grasps").glob("*.h5"))
    if not files:
        raise InputError(f"{root / 'grasps'} holds no .h5 file")
    for number, path in enumerate(files):
        shard = folder / f"acronym-{seed}-{path.stem}.safetensors"
        if shard.exists():
            continue
        try:
            shape, poses, held = read_object(path, root)
        except InputError as error:  # The full set includes furniture, and meshes may be missing.
            yield f"skipped: {error}"
            continue
        rng = np.random.default_rng([seed, number])
        scenes = [_place(shape, poses, held, rng) for _ in range(placements)]
        write_shard(shard, scenes, {"source": "ACRONYM"})
        yield f"{number + 1} of {len(files)}: {path.stem}"


def _place(shape: Shape, poses: Array, held: Array, rng: np.random.Generator) -> LabelledScene:
    bench = FloatingHand([world.Item(shape)], friction=0.8)
    bench.scatter(rng, spread_m=0.02)
    placed = world.body_pose(bench.data, "item0") @ poses
    usable = np.flatnonzero((hand.table_clearance(placed) > 0) & (placed[:, 2, 2] < 0))
    chosen = rng.permutation(usable)[:_GRASPS_PER_SCENE]
    widths, sources = np.full(len(chosen), hand.MAX_OPENING_M), np.full(len(chosen), FROM_MESH)
    views = photograph(bench, rng)
    return LabelledScene([shape.name], views, placed[chosen], widths, held[chosen], sources)

"""Random scenes, seen through real perception, with grasps labelled by physics."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from perception.observe import observe
from robot_core.camera import Camera
from robot_core.errors import PerceptionError
from robot_core.frames import Frame
from robot_core.grasp_data import FROM_MESH, LabelledScene
from robot_core.poses import Array, look_at, make_pose, transform
from robot_core.scene import Grasp, TableScene
from robot_sim import procedural, world
from robot_sim.antipodal import antipodal_grasps
from robot_sim.depth_noise import DepthNoise
from robot_sim.floating_hand import FloatingHand, Outcome
from robot_sim.rendering import Eye
from robot_sim.shape import Shape

# A model's grasps for one view, at most so many.
type Proposer = Callable[[TableScene, int], list[Grasp]]

VIEWS, TRIALS = 4, 32
_PROPOSALS_PER_VIEW = 10
HEAP_SHARE, MESH_SHARE = 0.3, 0.55
# Each trial misses its pose by about this much, so that labels reward a margin.
POSE_ERROR_M, POSE_ERROR_RAD = 0.0012, 0.02
_FAVOURED = ("tool", "tool", "toy", "toy", "bulk")  # The hard kinds are drawn more often.
_REDRAWS, _EASY_SCORE = 4, 0.98  # Most lone objects teach a trained model nothing.
_IMAGE_SIZE = (480, 360)
_STREAM = zlib.crc32(b"training")  # Keeps these scenes apart from a demo's with the same seed.


def label_scene(seed: int, meshes: Sequence[Shape], propose: Proposer | None) -> LabelledScene:
    """One scene. Its candidates come from `propose`, or else from the true geometry."""
    rng = np.random.default_rng([_STREAM, seed])
    count = int(rng.integers(2, 6)) if rng.random() < HEAP_SHARE else 1
    for redraws_left in range(_REDRAWS if propose and count == 1 else 0, -1, -1):
        items = [world.Item(_any_shape(meshes, rng), rng.uniform(250, 800)) for _ in range(count)]
        bench = FloatingHand(items, friction=rng.uniform(0.55, 0.9))
        bench.scatter(rng, spread_m=0.02 * count)
        if not (propose and redraws_left and _is_easy(bench, propose, rng)):
            break
    views = photograph(bench, rng)

    candidates: list[tuple[Array, float, int]] = []
    if propose is not None:
        for v, view in enumerate(views):
            candidates += [(g.pose, g.width, v) for g in propose(view, _PROPOSALS_PER_VIEW)]
    # Where a model finds nothing, it has most to learn from the true geometry.
    if len(candidates) < TRIALS // 2:
        found = grasps_from_geometry(bench, TRIALS - len(candidates), rng)
        candidates += [(pose, width, FROM_MESH) for pose, width in found]
    held = [bench.attempt(_missed(pose, rng), w) == Outcome.HELD for pose, w, _ in candidates]
    return LabelledScene(
        [item.shape.name for item in bench.items],
        views,
        np.reshape([pose for pose, _, _ in candidates], (-1, 4, 4)),
        np.array([width for _, width, _ in candidates]),
        np.array(held),
        np.array([view for _, _, view in candidates]),
    )


def _is_easy(bench: FloatingHand, propose: Proposer, rng: np.random.Generator) -> bool:
    """By the model's own confidence. Judging by outcomes would bias the labels."""
    return any(g.score > _EASY_SCORE for v in photograph(bench, rng, 1) for g in propose(v, 2))


def _any_shape(meshes: Sequence[Shape], rng: np.random.Generator) -> Shape:
    if meshes and rng.random() < MESH_SHARE:
        shape = meshes[int(rng.integers(len(meshes)))]
        return shape.stretched(np.exp(rng.normal(0, 0.13) + rng.normal(0, 0.12, 3)))
    categories = procedural.PAPER_CATEGORIES + procedural.EXTRA_CATEGORIES + _FAVOURED
    shape = procedural.make_shape(categories[rng.integers(len(categories))], rng)
    return shape.stretched(np.exp(rng.normal(0, 0.07, 1)))


def photograph(
    bench: FloatingHand, rng: np.random.Generator, count: int = VIEWS
) -> list[TableScene]:
    """The scene as perception makes it out, through cameras of many kinds and places."""
    bodies = [world.body_pose(bench.data, f"item{i}") for i in range(len(bench.items))]
    centre = np.mean(bodies, axis=0)[:3, 3]
    eye, views = Eye(bench.model, *_IMAGE_SIZE), []
    for _ in range(count):
        elevation = np.radians(rng.triangular(15, 45, 85))
        azimuth, distance = rng.uniform(0, 2 * np.pi), rng.triangular(0.4, 0.65, 1.6)
        across = np.cos(elevation) * np.array([np.cos(azimuth), np.sin(azimuth)])
        pose = look_at(centre + distance * np.array([*across, np.sin(elevation)]), centre)
        pose = pose @ make_pose(Rotation.from_rotvec(rng.normal(0, [0.03, 0.03, 0.5])).as_matrix())
        # A narrow view of few pixels has the same detail as the middle of a real image.
        focal = min(rng.uniform(500, 950), 950 * distance)
        camera = Camera.from_field_of_view(*_IMAGE_SIZE, 2 * np.arctan(_IMAGE_SIZE[1] / 2 / focal))
        eye.aim(bench.data, camera, pose)
        depth = DepthNoise.any_camera(rng).apply(eye.depth(), rng)
        try:
            view = observe(Frame(depth, camera))
        except PerceptionError:
            continue
        view = replace(view, base_from_table=pose @ view.base_from_table)
        if view.object_ids and abs(view.base_from_table[2] - [0, 0, 1, 0]).max() < 0.01:
            views.append(view)
    eye.close()
    return views


def grasps_from_geometry(
    bench: FloatingHand, count: int, rng: np.random.Generator
) -> list[tuple[Array, float]]:
    """Up to `count` antipodal poses and openings, on any of the items."""
    surfaces = []
    for i, item in enumerate(bench.items):
        pose = world.body_pose(bench.data, f"item{i}")
        points, normals = item.shape.surface(1500, rng)
        surfaces.append((transform(pose, points), normals @ pose[:3, :3].T))
    everything = np.vstack([points for points, _ in surfaces]).astype(np.float32)
    found: list[tuple[Array, float]] = []
    for points, normals in surfaces:
        poses, widths = antipodal_grasps(points, normals, everything, rng)
        found += list(zip(poses[:count], widths[:count], strict=True))
    return [found[i] for i in rng.permutation(len(found))[:count]]


def _missed(pose: Array, rng: np.random.Generator) -> Array:
    turn = Rotation.from_rotvec(rng.normal(0, POSE_ERROR_RAD, 3)).as_matrix()
    return np.asarray(pose @ make_pose(turn, rng.normal(0, POSE_ERROR_M, 3)))

"""Grasp data sets as training examples: an object's cloud, with the grasps tried on it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from gdn_grasping.object_cloud import ObjectCloud
from robot_core.errors import InputError
from robot_core.grasp_data import FROM_MESH, LabelledScene, read_shard, shard_paths
from robot_core.poses import Array, invert
from robot_core.scene import OBSTACLE

VALIDATION_EVERY = 25  # One scene in so many is never trained on.
_MAX_GAP_M = 0.035  # A grasp farther than this from every point is on something unseen.


@dataclass(frozen=True)
class Example:
    cloud: ObjectCloud
    poses: Array  # (G, 4, 4) in the cloud's frame
    widths: Array
    held: Array
    from_this_view: Array
    from_mesh: Array


@dataclass(frozen=True)
class ExampleSet:
    train: list[Example]
    validation: list[Example]
    fingerprint: str


def load_examples(folders: list[Path]) -> ExampleSet:
    paths = [path for folder in folders for path in shard_paths(folder)]
    train: list[Example] = []
    validation: list[Example] = []
    rng, digest = np.random.default_rng(0), hashlib.sha256()
    scenes = (scene for path in paths for scene in read_shard(path))
    for number, scene in enumerate(scenes):
        digest.update(scene.poses.tobytes())
        (train if number % VALIDATION_EVERY else validation).extend(_examples_of(scene, rng))
    if not train:
        raise InputError("the data holds too few scenes with grasps to train on")
    return ExampleSet(train, validation or train[:1], digest.hexdigest()[:16])


def _examples_of(scene: LabelledScene, rng: np.random.Generator) -> Iterator[Example]:
    for v, view in enumerate(scene.views if len(scene.poses) else []):
        in_table = invert(view.base_from_table) @ scene.poses
        gaps, nearest = KDTree(view.points, balanced_tree=False).query(in_table[:, :3, 3])
        owners = np.where(gaps < _MAX_GAP_M, view.labels[nearest], OBSTACLE)
        for object_id in sorted(set(owners) - {OBSTACLE}):
            cloud, mine = ObjectCloud.cut_from(view, object_id, rng), owners == object_id
            yield Example(
                replace(cloud, points=cloud.points[: cloud.near].copy()),
                (invert(cloud.table_from_object) @ in_table[mine]).astype(np.float32),
                scene.widths[mine],
                scene.held[mine],
                scene.source_view[mine] == v,
                scene.source_view[mine] == FROM_MESH,
            )

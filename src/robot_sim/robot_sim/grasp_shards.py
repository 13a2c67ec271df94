"""The shards of labelled scenes that fill a folder. A stopped run carries on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from robot_core.errors import InputError
from robot_core.grasp_data import shard_settings, write_shard
from robot_sim.grasp_labels import Proposer, label_scene
from robot_sim.meshes import load_shape
from robot_sim.shape import Shape

SCENES_PER_SHARD = 20


@dataclass(frozen=True)
class ShardJob:
    """What to make. A shard depends on nothing but this and its number."""

    folder: Path
    seed: int = 0
    meshes: tuple[Path, ...] = ()
    weights: Path | None = None  # The model that proposes grasps,
    load_proposer: Callable[[Path], Proposer] | None = None  # and how each worker loads it.

    def path(self, number: int) -> Path:
        return self.folder / f"{self.seed}-{number:05d}.safetensors"

    @property
    def settings(self) -> dict[str, Any]:
        return {"meshes": [path.name for path in self.meshes], "proposed": bool(self.weights)}


def missing_shards(job: ShardJob, numbers: range) -> list[int]:
    done = [number for number in numbers if job.path(number).exists()]
    if done and shard_settings(job.path(done[0])) != job.settings:
        raise InputError(
            f"{job.folder} holds scenes of seed {job.seed} made with other meshes or proposals; "
            "choose another folder or seed"
        )
    return sorted(set(numbers) - set(done))


def prepare_mesh(path: Path) -> None:
    """Once, before every worker would."""
    load_shape(path)


@cache
def _materials(job: ShardJob) -> tuple[list[Shape], Proposer | None]:
    propose = job.load_proposer(job.weights) if job.load_proposer and job.weights else None
    return [load_shape(path) for path in job.meshes], propose


def make_shard(job: ShardJob, number: int) -> None:
    first = (job.seed << 32) + number * SCENES_PER_SHARD
    scenes = [label_scene(first + k, *_materials(job)) for k in range(SCENES_PER_SHARD)]
    write_shard(job.path(number), scenes, job.settings)

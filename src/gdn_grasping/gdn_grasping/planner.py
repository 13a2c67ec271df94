"""A table scene to ranked grasps."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from gdn_grasping.candidates import Candidates
from gdn_grasping.diffusion import Sampler
from gdn_grasping.generator import generate
from gdn_grasping.guidance import collision_guide
from gdn_grasping.object_cloud import ObjectCloud
from gdn_grasping.scorer import chances
from gdn_grasping.weights import Weights
from robot_core.errors import InputError, describe
from robot_core.poses import Array
from robot_core.runtime import load_networks
from robot_core.scene import Cause, Grasp, GraspPlan, TableScene, explain_rejections

MAX_CANDIDATES = 5000
_SHARED_BUDGET = 3  # A crowded table shares the candidates of so many objects.
_MIN_SHARE = 12
_FIRST_SHARE, _ALL_BUT_SURE = 0.36, 0.98
_SAME_PLACE_M, _SAME_DIRECTION = 0.02, np.cos(np.radians(25))


class Ranking(StrEnum):
    SCORER = "scorer"
    RANDOM = "random"  # The paper's choice.


@dataclass(frozen=True)
class Settings:
    candidates: int = 100  # For each object and round.
    sampler: Sampler = Sampler.DDIM
    ranking: Ranking = Ranking.SCORER
    guidance: bool = True
    rounds: int = 4  # Sampling repeats, at most so often, until a grasp is
    good_enough: float = 0.9  # this likely to hold.

    def __post_init__(self) -> None:
        if not 1 <= self.candidates <= MAX_CANDIDATES:
            raise InputError(f"candidates must be from 1 to {MAX_CANDIDATES}")
        if self.rounds < 1:
            raise InputError("rounds must be at least 1")

    def as_plain(self) -> dict[str, Any]:
        """Numbers, booleans and strings only, as ROS parameters and JSON take them."""
        return dict(TypeAdapter(Settings).dump_python(self, mode="json"))

    @classmethod
    def from_plain(cls, values: dict[str, Any]) -> "Settings":
        try:
            return TypeAdapter(cls).validate_python(values)
        except ValidationError as error:
            raise InputError(describe(error)) from None


class GraspPlanner:
    def __init__(
        self, weights: Weights, settings: Settings | None = None, threads: int = 1
    ) -> None:
        self.settings = settings or Settings()
        networks = load_networks(weights, "gdn_grasping", threads)
        self._generate = partial(generate, networks["encode"], networks["correct"])
        self._scorer = networks.get("score")

    def warm_up(self) -> None:
        """Load the compiled kernels now, so that the first real plan is as quick as the rest."""
        cube = np.random.default_rng(0).uniform(0, 0.04, (300, 3)).astype(np.float32)
        self.plan(TableScene(np.eye(4), cube, np.ones(len(cube), np.int32), np.ones(3)))

    def plan(self, scene: TableScene, failed: Sequence[Array] = (), seed: int = 0) -> GraspPlan:
        """Grasps in the base frame. The same input always gives the same plan.

        Args:
            scene: What is on the table.
            failed: Poses that have just failed. Grasps like them are left out.
            seed: Another seed gives other samples.
        """
        object_ids = scene.object_ids
        if not object_ids:
            return GraspPlan(
                [], reason="; ".join(filter(None, ["no object on the table", scene.remark]))
            )
        rng = np.random.default_rng(seed)
        clouds = {i: ObjectCloud.cut_from(scene, i, rng) for i in object_ids}
        grasps: list[Grasp] = []
        rejected: Counter[Cause] = Counter()
        for count, enough in self._batches(len(clouds)):
            found = self._sample(scene, clouds, count, rejected, rng)
            fresh = [g for g in found if not any(_alike(g.pose, pose) for pose in failed)]
            rejected[Cause.REPEAT] += len(found) - len(fresh)
            grasps += fresh
            if any(grasp.score >= enough for grasp in grasps):
                break
        if self.settings.ranking == Ranking.SCORER:
            grasps.sort(key=lambda grasp: -grasp.score)
        else:
            grasps = [grasps[i] for i in rng.permutation(len(grasps))]
        return GraspPlan(grasps, rejected, "" if grasps else explain_rejections(rejected))

    def _batches(self, objects: int) -> list[tuple[int, float]]:
        """How many samples to draw for each object, and the score that ends the search there."""
        settings = self.settings
        share = max(_MIN_SHARE, _SHARED_BUDGET * settings.candidates // objects)
        count = min(settings.candidates, share)
        if self._scorer is None or settings.ranking == Ranking.RANDOM:
            return [(count, 0.0)] * settings.rounds
        # Once a grasp is all but sure, more samples cannot find a much better one.
        first = min(count, max(_MIN_SHARE, round(_FIRST_SHARE * count)))
        batches = [(first, max(_ALL_BUT_SURE, settings.good_enough))] if first < count else []
        batches.append((count - first or count, settings.good_enough))
        return batches + [(count, settings.good_enough)] * (settings.rounds - 1)

    def _sample(
        self,
        scene: TableScene,
        clouds: dict[int, ObjectCloud],
        count: int,
        rejected: Counter[Cause],
        rng: np.random.Generator,
    ) -> list[Grasp]:
        settings, objects = self.settings, list(clouds.values())
        guide = collision_guide(objects) if settings.guidance else None
        sampled = self._generate(objects, count, rng, settings.sampler, guide)
        grasps = []
        for (object_id, cloud), poses in zip(clouds.items(), sampled, strict=True):
            candidates = Candidates.fit(poses, cloud)
            rejected += candidates.rejections(cloud)
            valid = candidates[candidates.valid]
            in_base = scene.base_from_table @ cloud.table_from_object @ valid.poses
            rows = zip(in_base, valid.widths.tolist(), self._chances(valid, cloud), strict=True)
            grasps += [Grasp(pose, width, chance, object_id) for pose, width, chance in rows]
        return grasps

    def _chances(self, candidates: Candidates, cloud: ObjectCloud) -> list[float]:
        if self._scorer is None or not len(candidates):
            return [0.5] * len(candidates)  # Without a scorer, nothing is known.
        return list(chances(self._scorer, candidates, cloud).tolist())


def _alike(pose: Array, other: Array) -> bool:
    return bool(
        np.linalg.norm(pose[:3, 3] - other[:3, 3]) < _SAME_PLACE_M
        and abs(pose[:3, 1] @ other[:3, 1]) > _SAME_DIRECTION
        and pose[:3, 2] @ other[:3, 2] > _SAME_DIRECTION
    )

"""What the grasp benchmarks share: their objects and their planner."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from gdn_grasping.planner import GraspPlanner, Settings
from gdn_grasping.weights import Weights
from robot_sim import procedural, world
from robot_sim.meshes import load_shape, mesh_files


@dataclass(frozen=True)
class Setup:
    weights: Path
    cell: Path
    settings: Settings
    seed: int = 0
    meshes: Path | None = None
    shapes_per_category: int = 4
    miscalibrated: bool = False

    @property
    def object_count(self) -> int:
        if self.meshes:
            return len(mesh_files(self.meshes))
        return self.shapes_per_category * len(procedural.PAPER_CATEGORIES)

    def rng(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([0xBE7C, self.seed, *purpose])

    def item(self, index: int) -> world.Item:
        rng, categories = self.rng(0, index), procedural.PAPER_CATEGORIES
        if self.meshes:
            return world.Item(load_shape(mesh_files(self.meshes)[index]))
        shape = procedural.make_shape(categories[index % len(categories)], rng)
        return world.Item(shape, rng.uniform(300, 700))


@cache
def planner_for(weights: Path, settings: Settings) -> GraspPlanner:
    planner = GraspPlanner(Weights.load(weights), settings)
    planner.warm_up()
    return planner

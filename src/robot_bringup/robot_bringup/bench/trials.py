"""What the grasp benchmarks share: their objects, their workers and their statistics."""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.console import Console
from rich.progress import track
from scipy.stats import binomtest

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
    torch.set_num_threads(1)
    planner = GraspPlanner(Weights.load(weights), settings)
    planner.warm_up()
    return planner


def run_all[A, R](
    trial: Callable[[Setup, A], R], setup: Setup, arguments: Sequence[A], workers: int
) -> list[R]:
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        results = pool.map(partial(trial, setup), arguments)
        return list(track(results, "Trials", len(arguments), console=Console(stderr=True)))


def rate(hits: int, trials: int) -> dict[str, Any]:
    """A share with its count and its 95% Wilson interval."""
    if not trials:
        return {"rate": None, "of": 0}
    interval = binomtest(hits, trials).proportion_ci(method="wilson")
    return {
        "rate": round(hits / trials, 3),
        "of": trials,
        "interval": np.round(interval, 3).tolist(),
    }

"""The model's own grasps, for physics to label: the scorer learns from their failures."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from gdn_grasping.planner import GraspPlanner, Settings
from gdn_grasping.weights import Weights
from robot_core.scene import Grasp, TableScene


def load_proposer(weights_path: Path) -> Callable[[TableScene, int], list[Grasp]]:
    weights = Weights.load(weights_path)
    planner = GraspPlanner(weights, Settings(candidates=48, rounds=3, good_enough=0.8))

    def propose(scene: TableScene, count: int) -> list[Grasp]:
        """Half are the best by the scorer, whose mistakes matter most; the rest, the doubtful."""
        grasps = planner.plan(scene).grasps
        best = count // 2 if weights.has_scorer else 0
        chances = np.array([grasp.score for grasp in grasps[best:]])
        doubt = 0.02 + chances * (1 - chances)
        luck = np.random.default_rng(len(scene.points)).exponential(1 / doubt)
        chosen = grasps[:best] + [grasps[best + i] for i in luck.argsort()[: count - best]]
        # Where the best are all but certain, one of them tells as much as several.
        return [g for i, g in enumerate(chosen) if i == 0 or i >= best or g.score < 0.99]

    return propose

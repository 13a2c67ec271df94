"""The model's own grasps, for physics to label: the scorer learns from their failures."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from gdn_grasping.planner import GraspPlanner, Settings
from gdn_grasping.weights import Weights
from robot_core.scene import Grasp, TableScene


def load_proposer(weights_path: Path) -> Callable[[TableScene, int], list[Grasp]]:
    torch.set_num_threads(1)
    weights = Weights.load(weights_path)
    planner = GraspPlanner(weights, Settings(candidates=48, rounds=2, good_enough=0.0))

    def propose(scene: TableScene, count: int) -> list[Grasp]:
        """Half are the best by the scorer, whose mistakes matter most; the rest are any."""
        grasps = planner.plan(scene).grasps
        best = count // 2 if weights.scorer else 0
        rest = np.random.default_rng(len(scene.points)).permutation(range(best, len(grasps)))
        return grasps[:best] + [grasps[i] for i in rest[: count - best]]

    return propose

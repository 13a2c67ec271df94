"""Train the denoiser or the scorer, and write a complete weights file."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path

import torch

from gdn_grasping.examples import load_examples
from gdn_grasping.generator import GeneratorObjective
from gdn_grasping.networks import Denoiser, NetworkSize, Scorer
from gdn_grasping.scorer import ScorerObjective
from gdn_grasping.weights import Weights
from robot_core.training import Objective, Schedule, process_group, train

WEIGHTS_NAME = "gdn.safetensors"


class Part(StrEnum):
    DENOISER = "denoiser"
    SCORER = "scorer"


def train_gdn(
    data: list[Path], folder: Path, schedules: dict[Part, Schedule], start: Path | None = None
) -> dict[Part, float]:
    """Train each scheduled part, from `start` or from nothing. Returns the validation losses."""
    torch.manual_seed(0)
    weights = Weights.load(start) if start else Weights(Denoiser(NetworkSize()))
    examples = load_examples(data)
    losses = {}
    with process_group() as leader:
        for part, schedule in schedules.items():
            network: torch.nn.Module = weights.denoiser
            objective: Objective
            if part == Part.DENOISER:
                objective = GeneratorObjective(examples)
            else:
                network = weights.scorer = weights.scorer or Scorer(NetworkSize())
                objective = ScorerObjective(examples)
            losses[part] = train(network.train(), objective, schedule, folder / part)
            record = {"part": part, "examples": len(examples.train), "validation": losses[part]}
            weights.history.append(record | asdict(schedule))
            if leader:
                weights.save(folder / WEIGHTS_NAME)
    return losses

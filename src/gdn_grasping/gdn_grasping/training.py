"""Train the denoiser or the scorer, and write a complete weights file."""

from dataclasses import asdict
from enum import StrEnum
from functools import partial
from pathlib import Path

import torch

from gdn_grasping.examples import load_examples
from gdn_grasping.generator_training import GeneratorObjective
from gdn_grasping.networks.models import Denoiser, Scorer
from gdn_grasping.networks.stored import Networks
from gdn_grasping.scorer_training import ScorerObjective, surest_successes
from gdn_grasping.weights import NetworkSize, Weights
from robot_core.training import Objective, Schedule, process_group, train

WEIGHTS_NAME = "gdn.safetensors"


class Part(StrEnum):
    DENOISER = "denoiser"
    SCORER = "scorer"


# The scorer has only one bit to learn from each trial, and soon learns those by heart.
_WEIGHT_DECAY = {Part.DENOISER: 0.02, Part.SCORER: 0.1}


def train_gdn(
    data: list[Path],
    folder: Path,
    steps: dict[Part, int],
    start: Path | None = None,
    learning_rate: float = 2e-3,
    seed: int = 0,
) -> dict[Part, float]:
    """Train each part that has steps, from `start` or afresh. Returns the validation losses."""
    torch.manual_seed(seed)
    weights = Weights.load(start) if start else None
    networks = Networks.of(weights) if weights else Networks(Denoiser(NetworkSize()))
    history = weights.history if weights else []
    examples = load_examples(data)
    losses = {}
    with process_group() as leader:
        for part in (part for part, count in steps.items() if count):
            schedule = Schedule(steps[part], learning_rate, _WEIGHT_DECAY[part], seed)
            network: torch.nn.Module = networks.denoiser
            objective: Objective
            if part == Part.DENOISER:
                keep = partial(surest_successes, networks.scorer) if networks.scorer else None
                objective = GeneratorObjective(examples, keep)
            else:
                network = networks.scorer = networks.scorer or Scorer(NetworkSize(width=320))
                objective = ScorerObjective(examples)
            losses[part] = train(network.train(), objective, schedule, folder / part)
            record = {"part": part, "examples": len(examples.train), "validation": losses[part]}
            history.append(record | asdict(schedule))
            if leader:
                networks.to_weights(history).save(folder / WEIGHTS_NAME)
    return losses

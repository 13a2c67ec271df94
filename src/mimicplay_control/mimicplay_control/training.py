"""Train the planner or the policy, and write a weights file."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mimicplay_control.checkpoint import Checkpoint
from mimicplay_control.corpus import Corpus
from mimicplay_control.hand_path import ROBOT_CLOSED_M
from mimicplay_control.networks.planner import LatentPlanner
from mimicplay_control.networks.policy import Policy
from mimicplay_control.networks.stored import Networks
from mimicplay_control.planner_training import PlannerLoss, PlannerObjective
from mimicplay_control.policy_training import PolicyLoss, PolicyObjective, tcp_poses
from mimicplay_control.sizes import PlannerSize, PolicySize
from robot_core.episodes import Episode, Kind
from robot_core.errors import InputError
from robot_core.poses import Array
from robot_core.setup import Setup
from robot_core.training import Objective, Schedule, process_group, train

PLANNER_NAME, POLICY_NAME = "planner.safetensors", "mimicplay.safetensors"
_START_SPACING_M = 0.08


def train_planner(
    episodes: Sequence[Episode],
    folder: Path,
    schedule: Schedule,
    size: PlannerSize,
    kl_weight: float,
) -> float:
    """From play, with demonstrations for the robot's looks. Returns the validation loss."""
    torch.manual_seed(schedule.seed)
    episodes = [episode for episode in episodes if episode.kind != Kind.PROMPT]
    if not episodes:
        raise InputError("the planner needs play or demonstrations, and these are only prompts")
    setup, corpus = shared_setup(episodes), Corpus(episodes)
    networks = Networks(_new_planner(size, corpus))
    objective = PlannerObjective(corpus, size.encoder)
    settings = {"part": "planner", "size": asdict(size), "kl_weight": kl_weight}
    model = PlannerLoss(networks.planner, kl_weight)
    blank = Checkpoint({}, size, setup=setup)
    return _run(
        blank, networks, model, objective, corpus, schedule, settings, folder / PLANNER_NAME
    )


def train_policy(
    episodes: Sequence[Episode],
    folder: Path,
    schedule: Schedule,
    size: PolicySize,
    planner: Checkpoint | PlannerSize,
) -> float:
    """On a frozen planner; or given only a planner's size, as one flat goal-conditioned network."""
    torch.manual_seed(schedule.seed)
    demos = [episode for episode in episodes if episode.kind == Kind.DEMO]
    if not demos:
        raise InputError("the policy needs demonstrations, and there are none among these")
    if not any("wrist" in demo.views for demo in demos):
        size = replace(size, wrist=None)
    episodes = demos + [episode for episode in episodes if episode.kind == Kind.PLAY]
    setup, corpus = shared_setup(episodes), Corpus(episodes)
    flat = isinstance(planner, PlannerSize)
    if isinstance(planner, PlannerSize):
        latent, planner = _new_planner(planner, corpus), Checkpoint({}, planner, setup=setup)
    else:
        latent = Networks.of(planner).planner
    if setup and planner.setup and (differences := planner.setup.differences(setup)):
        raise InputError(f"the planner was trained in another cell: {'; '.join(differences)}")
    policy = Policy(size, latent.size.width)
    blank = replace(planner, policy=size, setup=setup, start_poses=_start_poses(demos))
    settings = {"part": "policy", "size": asdict(size), "flat": flat, "planner": _digest(latent)}
    objective = PolicyObjective(corpus, latent, policy, flat)
    model = PolicyLoss(latent, policy, flat)
    networks = Networks(latent, policy)
    return _run(blank, networks, model, objective, corpus, schedule, settings, folder / POLICY_NAME)


def shared_setup(episodes: Sequence[Episode]) -> Setup | None:
    """The cell that all were recorded in, or None if any does not say."""
    known = [(episode, episode.setup) for episode in episodes if episode.setup]
    for episode, setup in known[1:]:
        if differences := known[0][1].differences(setup):
            raise InputError(
                f"{episode} is from another cell than {known[0][0]}: {'; '.join(differences)}"
            )
    return known[0][1] if len(known) == len(episodes) else None


def _start_poses(demos: Sequence[Episode]) -> Array:
    """Where the demonstrations had an open hand, thinned out. One task may so follow another."""
    poses = np.vstack(
        [tcp_poses(demo)[demo.openings >= min(ROBOT_CLOSED_M, demo.openings[0])] for demo in demos]
    )
    cells = np.floor(poses[:, :3, 3] / _START_SPACING_M)
    return np.asarray(poses[np.unique(cells, axis=0, return_index=True)[1]])


def _new_planner(size: PlannerSize, corpus: Corpus) -> LatentPlanner:
    planner = LatentPlanner(size)
    planner.centre[:] = torch.from_numpy(corpus.positions.mean(axis=0))
    return planner


def _digest(planner: LatentPlanner) -> float:
    return round(sum(float(p.detach().double().sum()) for p in planner.parameters()), 3)


def _run(
    blank: Checkpoint,
    networks: Networks,
    model: torch.nn.Module,
    objective: Objective,
    corpus: Corpus,
    schedule: Schedule,
    settings: dict[str, Any],
    path: Path,
) -> float:
    with process_group() as leader:
        loss = train(model.train(), objective, schedule, path.parent / settings["part"], settings)
        amounts = {
            str(kind): sum(len(e) for e in corpus.episodes if e.kind == kind) for kind in Kind
        }
        record = {**settings, **asdict(schedule), "steps_of_data": amounts, "validation": loss}
        if leader:
            replace(blank, arrays=networks.arrays(), history=[*blank.history, record]).save(path)
    return loss

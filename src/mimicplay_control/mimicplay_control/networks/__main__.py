"""Exports the networks for `robot_core.runtime`."""

from pathlib import Path

import torch
from onnx import ModelProto
from torch import Tensor

from mimicplay_control.checkpoint import Checkpoint
from mimicplay_control.networks.stored import Networks
from mimicplay_control.proprioception import POSE_SIZE
from robot_core.exporting import run_export, to_onnx


def export(path: Path) -> dict[str, ModelProto]:
    networks = Networks.of(Checkpoint.load(path))
    planner, policy = networks.planner, networks.policy
    assert policy is not None

    def see(pairs: Tensor) -> tuple[Tensor, ...]:
        features = planner.see(pairs)
        return features, *planner.locate(features)

    def token(
        now: Tensor, goal: Tensor, hand: Tensor, pose: Tensor, wrist: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        plan = planner(now, goal, hand)
        return policy.token(plan, pose, wrist), plan.path.likeliest()

    def act(tokens: Tensor) -> tuple[Tensor, Tensor]:
        mixture = policy(tokens)
        return mixture.likeliest()[0, -1], mixture.switch_chances()[0, -1]

    side, wrist = planner.size.encoder, policy.size.wrist
    sensed = [torch.zeros(1, size) for size in (2 * side.features, 2 * side.features, 3, POSE_SIZE)]
    sensed += [torch.zeros(1, *wrist.cropped_shape).byte()] if wrist else []
    return {
        "see": to_onnx(networks, see, [torch.zeros(3, 2, *side.cropped_shape).byte()], 1),
        "token": to_onnx(networks, token, sensed),
        "act": to_onnx(networks, act, [torch.zeros(1, *policy.order.shape)]),
    }


if __name__ == "__main__":
    run_export(export)

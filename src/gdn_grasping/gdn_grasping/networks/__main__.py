"""Exports the networks for `robot_core.runtime`."""

from pathlib import Path

import torch
from onnx import ModelProto

from gdn_grasping.hand_view import FEATURES
from gdn_grasping.networks.models import FIT_NUMBERS, POSE_NUMBERS
from gdn_grasping.networks.stored import Networks
from gdn_grasping.object_cloud import OBJECT_POINTS
from gdn_grasping.weights import Weights
from robot_core.exporting import in_eight_bits, run_export, to_onnx

_CLOUDS, _GRASPS = 2, 3  # Any number above one leaves an axis free.


def export(path: Path) -> dict[str, ModelProto]:
    networks = Networks.of(Weights.load(path))
    denoiser, scorer = networks.denoiser, networks.scorer
    views, poses, fits = (
        torch.zeros(_CLOUDS, _GRASPS, size) for size in (FEATURES, POSE_NUMBERS, FIT_NUMBERS)
    )
    embeddings = torch.zeros(_CLOUDS, 1, denoiser.size.width)
    anchors = embeddings, views, poses, torch.ones(_CLOUDS, _GRASPS)
    models = {
        "encode": to_onnx(denoiser, denoiser.encode, [torch.zeros(_CLOUDS, OBJECT_POINTS, 3)], 1),
        "correct": in_eight_bits(to_onnx(denoiser, denoiser.correct, anchors, 2)),
    }
    if scorer is not None:
        models["score"] = in_eight_bits(to_onnx(scorer, scorer, [views, fits], 2))
    return models


if __name__ == "__main__":
    run_export(export)

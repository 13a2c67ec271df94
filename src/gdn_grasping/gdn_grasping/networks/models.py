"""The two networks: the denoiser that generates grasps, and the scorer that ranks them."""

import math

import torch
from torch import Tensor, nn

from gdn_grasping.diffusion import STEPS
from gdn_grasping.hand_view import FEATURES
from gdn_grasping.weights import NetworkSize

POSE_NUMBERS = 12  # A rotation matrix and a position.
FIT_NUMBERS = 8  # See `candidates.fit_numbers`.


class _Trunk(nn.Module):
    """A residual perceptron."""

    def __init__(self, size: NetworkSize, outputs: int) -> None:
        super().__init__()
        width = size.width
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
            )
            for _ in range(size.blocks)
        )
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, outputs))

    def forward(self, hidden: Tensor) -> Tensor:
        for block in self.blocks:
            hidden = hidden + block(hidden)
        output: Tensor = self.head(hidden)
        return output.float()


class Denoiser(nn.Module):
    """Corrects a noisy grasp, from the whole partial cloud and from the points near the grasp."""

    def __init__(self, size: NetworkSize) -> None:
        super().__init__()
        self.size = size
        self.point_layers = nn.Sequential(nn.Linear(3, 32), nn.ReLU(), nn.Linear(32, 64))
        self.cloud_layer = nn.Linear(64, size.width)
        self.view_layer = nn.Linear(FEATURES, size.width)
        self.pose_layer = nn.Linear(POSE_NUMBERS + 16, size.width)
        self.trunk = _Trunk(size, outputs=6)

    def encode(self, clouds: Tensor) -> Tensor:
        """A PointNet embedding (B, width) of partial clouds (B, points, 3)."""
        # A quarter of the points gives the overall shape; the hand view draws on them all.
        pooled = self.point_layers(clouds[:, ::4]).max(dim=1).values
        embedding: Tensor = self.cloud_layer(pooled)
        return embedding

    def correct(self, embeddings: Tensor, views: Tensor, poses: Tensor, steps: Tensor) -> Tensor:
        """Corrections (..., 6) for anchor poses with their hand views and diffusion steps."""
        phases = (steps[..., None] / STEPS).sqrt() * torch.arange(1, 9, device=steps.device)
        clock = torch.cat([(math.pi * phases).cos(), (math.pi * phases).sin()], dim=-1)
        timed_poses = torch.cat([poses, clock.to(poses)], dim=-1)
        hidden = self.view_layer(views) + self.pose_layer(timed_poses)
        corrections: Tensor = self.trunk(hidden + embeddings)
        return corrections

    def forward(self, clouds: Tensor, views: Tensor, poses: Tensor, steps: Tensor) -> Tensor:
        """Corrections (B, grasps, 6) for several grasps on each of B clouds."""
        return self.correct(self.encode(clouds)[:, None], views, poses, steps)


class Scorer(nn.Module):
    """The log odds that a grasp holds."""

    def __init__(self, size: NetworkSize) -> None:
        super().__init__()
        self.size = size
        self.view_layer = nn.Linear(FEATURES, size.width)
        self.fit_layer = nn.Linear(FIT_NUMBERS, size.width)
        self.trunk = _Trunk(size, outputs=1)

    def forward(self, views: Tensor, fits: Tensor) -> Tensor:
        odds: Tensor = self.trunk(self.view_layer(views) + self.fit_layer(fits))
        return odds[..., 0]

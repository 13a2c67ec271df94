"""The latent planner: from the present and a goal, both in two views, to a plan and its path."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from mimicplay_control.networks.encoders import Encoder
from mimicplay_control.networks.mixture import Mixture, MixtureHead
from mimicplay_control.sizes import PATH_POINTS, UNIT_M, PlannerSize

_LOCATOR_WIDTH = 128


@dataclass(frozen=True)
class Plan:
    latent: Tensor
    path: Mixture  # Future positions from the hand, flattened, in UNIT_M.


class LatentPlanner(nn.Module):
    centre: Tensor

    def __init__(self, size: PlannerSize) -> None:
        super().__init__()
        self.size, seen = size, 2 * size.encoder.features
        self.register_buffer("centre", torch.zeros(3))  # Of the training data.
        self.encoder = Encoder(size.encoder)
        self.locator = nn.Sequential(
            nn.Linear(seen, _LOCATOR_WIDTH), nn.GELU(), nn.Linear(_LOCATOR_WIDTH, 4)
        )
        self.sight = nn.Sequential(nn.Dropout(0.1), nn.Linear(2 * seen, 32), nn.Tanh())
        self.mlp = nn.Sequential(
            nn.Linear(32 + 11, size.width),
            nn.GELU(),
            nn.Linear(size.width, size.width),
            nn.GELU(),
            nn.Linear(size.width, size.width),
            nn.GELU(),
        )
        self.head = MixtureHead(size.width, size.modes, 3 * PATH_POINTS, 0.1)

    def see(self, pairs: Tensor) -> Tensor:
        """Features of left and right images, (N, 2, height, width, 3)."""
        features: Tensor = self.encoder(pairs.flatten(0, 1))
        return features.reshape(pairs.shape[0], -1)

    def locate(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Where the hand in the images is, a person's or the arm's, and a logit of its grip."""
        with torch.autocast(features.device.type, enabled=False):
            found = self.locator(features)
        return found[..., :3] * UNIT_M + self.centre, found[..., 3]

    def forward(self, now: Tensor, goal: Tensor, hand: Tensor) -> Plan:
        there, closed_there = (part.detach() for part in self.locate(goal))
        places = torch.cat([hand - self.centre, there - self.centre, there - hand], -1) / UNIT_M
        grips = torch.stack([closed_there, self.locate(now)[1].detach()], -1).tanh()
        # A narrow view of the rest of the scene keeps it from learning layouts by heart.
        scene = self.sight(torch.cat([now, goal], -1))
        latent = self.mlp(torch.cat([scene, places, grips], -1))
        return Plan(latent, self.head(latent))

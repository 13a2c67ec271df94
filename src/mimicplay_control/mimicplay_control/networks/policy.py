"""The policy: a causal transformer over the wrist image, proprioception and the latent plan."""

import torch
from torch import Tensor, nn

from mimicplay_control import actions
from mimicplay_control.networks.encoders import Encoder
from mimicplay_control.networks.mixture import Mixture, MixtureHead
from mimicplay_control.networks.planner import Plan
from mimicplay_control.proprioception import POSE_SIZE
from mimicplay_control.sizes import PATH_POINTS, PolicySize


class Policy(nn.Module):
    def __init__(self, size: PolicySize, latent_size: int) -> None:
        super().__init__()
        self.size = size
        self.wrist = Encoder(size.wrist) if size.wrist else None
        width = size.plan + size.pose + (size.wrist.features if size.wrist else 0)
        self.plan = nn.Sequential(nn.Dropout(0.1), nn.Linear(latent_size, size.plan))
        self.path = nn.Linear(3 * PATH_POINTS, size.plan)
        self.pose = nn.Linear(POSE_SIZE, size.pose)
        self.mix = _block(width)
        self.order = nn.Parameter(0.02 * torch.randn(size.context, width))
        layer = nn.TransformerEncoderLayer(
            width, size.heads, 2 * width, 0.0, "gelu", batch_first=True, norm_first=True
        )
        self.transformer = nn.TransformerEncoder(
            layer, size.layers, nn.LayerNorm(width), enable_nested_tensor=False
        )
        self.decoder = nn.Sequential(nn.Linear(width, width), nn.GELU())
        self.head = MixtureHead(width, size.modes, size.chunk * actions.GRIP, 0.05, size.chunk)

    def token(self, plan: Plan, pose: Tensor, wrist: Tensor | None) -> Tensor:
        """One for each of N steps."""
        parts = [self.plan(plan.latent) + self.path(plan.path.likeliest()), self.pose(pose)]
        if self.wrist:
            parts.append(self.wrist(wrist))
        joined = torch.cat(parts, -1)
        token: Tensor = joined + self.mix(joined)
        return token

    def forward(self, tokens: Tensor) -> Mixture:
        """For tokens (N, context, width), the chunk of actions from each of them on."""
        mask = nn.Transformer.generate_square_subsequent_mask(tokens.shape[1], tokens.device)
        hidden = self.transformer(tokens + self.order, mask, is_causal=True)
        mixture: Mixture = self.head(self.decoder(hidden))
        return mixture


def _block(width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width))

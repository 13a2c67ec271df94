"""What the policy learns from demonstrations: the operator's next actions, given the plan."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor, nn

from mimicplay_control import actions
from mimicplay_control.corpus import GOAL_RANGE_M, Corpus
from mimicplay_control.images import cropped, cropped_pairs, side_views
from mimicplay_control.networks.planner import LatentPlanner
from mimicplay_control.networks.policy import Policy
from mimicplay_control.planner_training import all_side_views
from mimicplay_control.proprioception import MOTION_STEPS, proprioception
from robot_core.compute import best_device, fast_precision
from robot_core.episodes import Episode
from robot_core.poses import Array, make_pose

_TOKENS = 144  # In a batch.
_SWAPPED_NOW, _SWAPPED_GOAL, _SWAPPED_WRIST = 0.5, 0.9, 0.3
# A look-alike's place still hints at this layout, and a drawer is then let go where the prompt did.
_HOLD_SWAPS = 3
_FAR_M = 0.15
_ROUTINE_WEIGHT = 0.4


def tcp_poses(episode: Episode) -> Array:
    return make_pose(Rotation.from_quat(episode.quaternions).as_matrix(), episode.positions)


class PolicyLoss(nn.Module):
    """A flat policy has no planner of its own: those layers learn from the actions alone."""

    def __init__(self, planner: LatentPlanner, policy: Policy, flat: bool) -> None:
        super().__init__()
        self.planner, self.policy, self._flat = planner.requires_grad_(flat), policy, flat
        planner.locator.requires_grad_(False)

    def forward(
        self, now: Tensor, goal: Tensor, hand: Tensor, pose: Tensor, wrist: Tensor, chunks: Tensor
    ) -> Tensor:
        self.planner.train(self._flat and self.training)
        if self._flat:
            now, goal = self.planner.see(torch.cat([now, goal])).split([len(now), len(goal)])
            goal = goal.repeat_interleave(len(now) // len(goal), 0)
        tokens = self.policy.token(self.planner(now, goal, hand), pose, wrist)
        mixture = self.policy(tokens.unflatten(0, chunks.shape[:2]))
        moves, grips = chunks[..., : actions.GRIP].flatten(2), chunks[..., actions.GRIP] > 0
        loss: Tensor = -mixture.log_likelihood(moves, grips.float()).mean() / moves.shape[2]
        return loss


class PolicyObjective:
    def __init__(self, corpus: Corpus, planner: LatentPlanner, policy: Policy, flat: bool) -> None:
        """The corpus lists its demonstrations first. The rest only lend it goals."""
        self._corpus, self.fingerprint = corpus, corpus.fingerprint
        self._size, self._side_size, self._flat = policy.size, planner.size.encoder, flat
        demos = [episode for episode in corpus.episodes if episode.actions is not None]
        self._actions = np.vstack([demo.actions for demo in demos if demo.actions is not None])
        self._poses = proprioception(
            np.vstack([tcp_poses(demo) for demo in demos]),
            corpus.positions[
                corpus.wobbled(np.arange(len(self._actions)), np.array(-MOTION_STEPS))
            ],
            np.concatenate([demo.openings for demo in demos]),
            planner.centre.numpy(),
        )
        if wrist := policy.size.wrist:
            self._wrist = np.vstack([demo.images("wrist", wrist.image) for demo in demos])
        self._sides = all_side_views(corpus, self._side_size) if flat else self._cache(planner)
        shown = np.arange(len(corpus.first)) < len(self._actions)
        goals = corpus.positions[corpus.goals(np.arange(len(shown)), GOAL_RANGE_M[1])]
        self._far = np.linalg.norm((goals - corpus.positions)[:, :2], axis=1) > _FAR_M
        self._open_steps = corpus.steps(shown & ~corpus.closed, False)
        self._pools = [self._weighted(corpus.steps(shown, held_out)) for held_out in (False, True)]

    def batch(self, rng: np.random.Generator, validation: bool) -> Sequence[Array]:
        corpus, size, crops = self._corpus, self._size, None if validation else rng
        pool, chances = self._pools[validation]
        newest = rng.choice(pool, (_TOKENS // size.context, 1), p=chances)
        steps = corpus.wobbled(newest, size.stride * np.arange(1 - size.context, 1))

        def swapped(shown: Array, share: float, robot_share: float) -> Array:
            swap, by_robot, choice = rng.random((3, *newest.shape))
            return np.where(
                swap < share, corpus.look_alikes(shown, by_robot < robot_share, choice), shown
            )

        goals = corpus.goals(steps, rng.uniform(*GOAL_RANGE_M, newest.shape))
        for _ in range(_HOLD_SWAPS):
            goals = np.where(corpus.closed[steps], swapped(goals, 1, 1), goals)
        goals = corpus.wobbled(
            swapped(goals, _SWAPPED_GOAL, 0.35), rng.integers(-2, 3, newest.shape)
        )
        # With a wrist camera, fine work should not lean on a plan that knows this very layout.
        now = swapped(steps, _SWAPPED_NOW if size.wrist else 0, 1).ravel()
        chunks = self._actions[corpus.wobbled(steps[..., None], np.arange(size.chunk))]
        steps = steps.ravel()
        wrist = np.empty(0)
        if size.wrist:
            wrist = cropped(self._wrist[self._blinkered(steps, rng)], size.wrist, crops)
        if self._flat:
            sides = [
                cropped_pairs(self._sides[s], self._side_size, crops) for s in (now, goals[:, -1])
            ]
        else:
            sides = [self._sides[now], self._sides[goals.ravel()]]
        return *sides, corpus.positions[steps], self._poses[steps], wrist, chunks

    def loss(self, model: Callable[..., Tensor], batch: Sequence[Tensor]) -> Tensor:
        return model(*batch)

    def _weighted(self, steps: Array) -> tuple[Array, Array]:
        """Most actions repeat the last. Those that do not are where the policy must look."""
        before, after = self._corpus.wobbled(steps, np.array([[-2], [1]]) * MOTION_STEPS)
        change = (self._actions[after] - self._actions[before])[:, [0, 1, 2, actions.GRIP]]
        weights = _ROUTINE_WEIGHT + np.linalg.norm(change, axis=1).clip(max=1).astype(float)
        return steps, weights / weights.sum()

    def _blinkered(self, steps: Array, rng: np.random.Generator) -> Array:
        """Far from its goal the hand should go by the plan, whatever it is passing over."""
        swapped = (
            self._far[steps]
            & (rng.random(len(steps)) < _SWAPPED_WRIST)
            & ~self._corpus.closed[steps]
        )
        return np.where(swapped, rng.choice(self._open_steps, len(steps)), steps)

    def _cache(self, planner: LatentPlanner) -> Array:
        """The frozen planner's image features for every step."""
        planner.to(device := best_device()).eval()
        with fast_precision(device):
            episodes = self._corpus.episodes
            features = [_features_of(planner, side_views(e, self._side_size)) for e in episodes]
        return torch.cat(features).cpu().numpy()


@torch.no_grad()
def _features_of(planner: LatentPlanner, pairs: Array) -> Tensor:
    images = torch.from_numpy(cropped_pairs(pairs, planner.size.encoder))
    return torch.cat([planner.see(part.to(planner.centre.device)) for part in images.split(32)])

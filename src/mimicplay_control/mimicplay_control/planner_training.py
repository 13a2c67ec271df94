"""What the planner learns from play: the hand's path to a goal, and where a hand is."""

from collections.abc import Callable, Sequence

import numpy as np
from torch import Tensor, nn
from torch.distributions import Normal, kl_divergence
from torch.nn import functional

from mimicplay_control.corpus import GOAL_RANGE_M, Corpus
from mimicplay_control.images import cropped_pairs, side_views
from mimicplay_control.networks.planner import LatentPlanner
from mimicplay_control.sizes import PATH_POINTS, PATH_SPACING_M, UNIT_M, EncoderSize
from robot_core.poses import Array

_PATHS, _EXTRA_ROBOT_FRAMES = 40, 16
_SWAPPED_NOW, _SWAPPED_GOAL = 0.4, 0.8
_HAND_NOISE_M = 0.01
_LOCATOR_WEIGHT = 4.0


def all_side_views(corpus: Corpus, size: EncoderSize) -> Array:
    pairs = np.empty((len(corpus.first), 2, *size.image[::-1], 3), np.uint8)
    for episode, first in zip(corpus.episodes, np.unique(corpus.first), strict=True):
        pairs[first : first + len(episode)] = side_views(episode, size)
    return pairs


def feature_divergence(robot: Tensor, person: Tensor) -> Tensor:
    """KL(robot || person) for each feature, between Gaussians fitted to a batch, averaged."""
    fits = [Normal(rows.mean(0), (rows.var(0) + 1e-4).sqrt()) for rows in (robot, person)]
    return kl_divergence(*fits).mean()


class PlannerLoss(nn.Module):
    def __init__(self, planner: LatentPlanner, kl_weight: float) -> None:
        super().__init__()
        self.planner, self._kl_weight = planner, kl_weight

    def forward(
        self,
        pairs: Tensor,
        places: Tensor,
        closed: Tensor,
        by_robot: Tensor,
        hand: Tensor,
        path: Tensor,
    ) -> Tensor:
        """The pairs are the present of each path, then its goal, then further ones of the robot."""
        features = self.planner.see(pairs)
        found, grips = self.planner.locate(features)
        locating = functional.smooth_l1_loss(found / UNIT_M, places / UNIT_M, beta=0.2)
        locating = locating + 0.25 * functional.binary_cross_entropy_with_logits(grips, closed)
        now, goal = features[: 2 * len(path)].chunk(2)
        likelihood = self.planner(now, goal, hand).path.log_likelihood(path)
        loss: Tensor = _LOCATOR_WEIGHT * locating - likelihood.mean() / path.shape[1]
        if min(by_robot.sum(), (~by_robot).sum()) > 1:
            loss = loss + self._kl_weight * feature_divergence(
                features[by_robot], features[~by_robot]
            )
        return loss


class PlannerObjective:
    """Paths are a person's, and the robot's only where there is no play."""

    def __init__(self, corpus: Corpus, size: EncoderSize) -> None:
        self._corpus, self._size, self.fingerprint = corpus, size, corpus.fingerprint
        self._pairs = all_side_views(corpus, size)
        players = corpus.by_robot == corpus.by_robot.all()
        robots = corpus.by_robot == corpus.by_robot.any()
        self._steps = {
            validation: (corpus.steps(players, validation), corpus.steps(robots, validation))
            for validation in (False, True)
        }

    def batch(self, rng: np.random.Generator, validation: bool) -> Sequence[Array]:
        corpus, (players, robots) = self._corpus, self._steps[validation]
        steps = rng.choice(players, _PATHS)
        goals = corpus.ahead(steps, rng.uniform(*GOAL_RANGE_M, _PATHS))
        future = corpus.ahead(steps[:, None], PATH_SPACING_M * np.arange(1, PATH_POINTS + 1))
        hand = corpus.positions[steps] + rng.normal(0, _HAND_NOISE_M, (_PATHS, 3)).astype("f")
        path = (corpus.positions[future] - hand[:, None]).reshape(_PATHS, -1) / UNIT_M

        shown = np.append(steps, goals)
        swapped = rng.random(len(shown)) < np.repeat([_SWAPPED_NOW, _SWAPPED_GOAL], _PATHS)
        by_robot = rng.random(len(shown)) < np.repeat([0.8, 0.4], _PATHS)
        shown = np.where(
            swapped, corpus.look_alikes(shown, by_robot, rng.random(len(shown))), shown
        )
        shown = np.append(
            corpus.wobbled(shown, rng.integers(-2, 3, len(shown))),
            rng.choice(robots, _EXTRA_ROBOT_FRAMES),
        )
        pairs = cropped_pairs(self._pairs[shown], self._size, None if validation else rng)
        closed = corpus.closed[shown].astype(np.float32)
        return pairs, corpus.positions[shown], closed, corpus.by_robot[shown], hand, path

    def loss(self, model: Callable[..., Tensor], batch: Sequence[Tensor]) -> Tensor:
        return model(*batch)

"""The scorer at work: the chance that a grasp holds, and learning it from physics trials."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor
from torch.nn import functional

from gdn_grasping.candidates import Candidates, Origin
from gdn_grasping.examples import Example, ExampleSet
from gdn_grasping.hand_view import hand_view
from gdn_grasping.networks import Scorer
from gdn_grasping.object_cloud import ObjectCloud
from robot_core.errors import InputError
from robot_core.poses import Array

CLOUDS_PER_BATCH, GRASPS_PER_CLOUD = 256, 4
_SAFE_LOG_ODDS = 3.0
_MIN_LEADERS = 4
# The hand looks the same mirrored in x, in y or in both, and so do its chances.
_MIRRORS = np.array([[1, 1, 1, 1], [-1, 1, 1, 1], [1, -1, 1, 1], [-1, -1, 1, 1]], np.float32)


@torch.inference_mode()
def log_odds(scorer: Scorer, candidates: Candidates, cloud: ObjectCloud, looks: int = 1) -> Array:
    """Log odds of success, averaged over the first `looks` (1 to 4) mirror images."""
    like = next(scorer.parameters())
    mirrored = (candidates.poses * _MIRRORS[:looks, None, None]).reshape(-1, 4, 4)
    inputs = hand_view(mirrored, cloud), np.tile(candidates.fit_numbers(), (looks, 1))
    odds = scorer(*(torch.from_numpy(array).to(like) for array in inputs))
    return np.asarray(odds.cpu().numpy().reshape(looks, -1).mean(axis=0))


def chances(scorer: Scorer, candidates: Candidates, cloud: ObjectCloud) -> Array:
    """The chance that each grasp holds."""
    odds = log_odds(scorer, candidates, cloud)
    # The highest of many estimates is partly luck, so the leaders are judged from all sides.
    leaders = np.argsort(-odds)[: max(_MIN_LEADERS, len(odds) // 5)]
    verdicts = log_odds(scorer, candidates[leaders], cloud, looks=4)
    odds = np.minimum(odds, np.median(verdicts))
    odds[leaders] = verdicts
    return np.asarray(expit(odds))


@dataclass(frozen=True)
class _Trials:
    cloud: ObjectCloud
    poses: Array
    fits: Array
    held: Array
    weights: Array


def _trials_of(example: Example) -> _Trials:
    """The trials that planning on this view could have produced."""
    candidates = Candidates.fit(example.poses, example.cloud)
    # Where this view would open the hand less than the trial did, the trial says little.
    usable = candidates.valid & (candidates.widths > example.widths - 0.001)
    fits = candidates.fit_numbers()
    fits[~example.from_this_view] = candidates[~example.from_this_view].fit_numbers(
        Origin.OTHER_VIEW
    )
    fits[example.from_mesh] = candidates[example.from_mesh].fit_numbers(Origin.MESH)
    weights = np.where(example.from_this_view, 2.0, 1.0)
    columns = example.poses, fits, example.held.astype(np.float32), weights
    return _Trials(example.cloud, *(column[usable] for column in columns))


class ScorerObjective:
    """Tell grasps that held from those that did not."""

    def __init__(self, data: ExampleSet) -> None:
        self.fingerprint = data.fingerprint
        self._pools = [
            [trials for trials in map(_trials_of, examples) if len(trials.held)]
            for examples in (data.train, data.validation)
        ]
        if len({held for trials in self._pools[0] for held in trials.held}) < 2:
            raise InputError("the scorer needs both grasps that held and grasps that failed")
        self._pools[1] = self._pools[1] or self._pools[0][:1]
        self._shares = [np.cumsum([t.weights.sum() for t in pool]) for pool in self._pools]

    def batch(self, rng: np.random.Generator, validation: bool) -> Sequence[Array]:
        pool, shares = self._pools[validation], self._shares[validation]
        mirrors = _MIRRORS[rng.integers(4, size=(CLOUDS_PER_BATCH, GRASPS_PER_CLOUD, 1))]
        draws = rng.random((CLOUDS_PER_BATCH, 1 + GRASPS_PER_CLOUD))
        views, fits, held = [], [], []
        for index, luck, mirror in zip(
            shares.searchsorted(draws[:, 0] * shares[-1]), draws[:, 1:], mirrors, strict=True
        ):
            trials = pool[index]
            totals = trials.weights.cumsum()
            chosen = totals.searchsorted(luck * totals[-1])
            views.append(hand_view(trials.poses[chosen] * mirror, trials.cloud))
            fits.append(trials.fits[chosen])
            held.append(trials.held[chosen])
        return np.concatenate(views), np.concatenate(fits), np.concatenate(held)

    def loss(self, model: Callable[..., Tensor], batch: Sequence[Tensor]) -> Tensor:
        views, fits, held = batch
        return functional.binary_cross_entropy_with_logits(model(views, fits), held)


def surest_successes(scorer: Scorer, example: Example) -> Array:
    """The grasps for the generator to learn: those that held and that look safe from this view."""
    candidates = Candidates.fit(example.poses, example.cloud)
    chosen = example.held & candidates.valid
    if chosen.any():
        odds = log_odds(scorer, candidates[chosen], example.cloud)
        chosen[chosen] = odds >= min(np.quantile(odds, 0.4), _SAFE_LOG_ODDS)
    return np.asarray(chosen)

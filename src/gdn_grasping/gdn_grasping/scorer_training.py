"""What the scorer learns: to tell grasps that held in physics from those that did not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from gdn_grasping.candidates import Candidates, Origin
from gdn_grasping.examples import Example, ExampleSet
from gdn_grasping.hand_view import hand_view
from gdn_grasping.networks.models import Scorer
from gdn_grasping.object_cloud import ObjectCloud
from gdn_grasping.scorer import MIRRORS, log_odds
from robot_core.errors import InputError
from robot_core.poses import Array

CLOUDS_PER_BATCH, GRASPS_PER_CLOUD = 256, 4
_SAFE_LOG_ODDS = 3.0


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
        mirrors = MIRRORS[rng.integers(4, size=(CLOUDS_PER_BATCH, GRASPS_PER_CLOUD, 1))]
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


@torch.inference_mode()
def surest_successes(scorer: Scorer, example: Example) -> Array:
    """The grasps for the generator to learn: those that held and that look safe from this view."""

    def score(views: Array, fits: Array) -> list[Array]:
        return [scorer(torch.from_numpy(views), torch.from_numpy(fits)).numpy()]

    candidates = Candidates.fit(example.poses, example.cloud)
    chosen = example.held & candidates.valid
    if chosen.any():
        odds = log_odds(score, candidates[chosen], example.cloud)
        chosen[chosen] = odds >= min(np.quantile(odds, 0.4), _SAFE_LOG_ODDS)
    return np.asarray(chosen)

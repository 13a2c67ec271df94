"""The chance that a grasp holds, by the trained scorer."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from gdn_grasping.candidates import Candidates
from gdn_grasping.hand_view import hand_view
from gdn_grasping.object_cloud import ObjectCloud
from robot_core.poses import Array

type Score = Callable[[Array, Array], list[Array]]  # Hand views and fits, to log odds.

_MIN_LEADERS = 4
# The hand looks the same mirrored in x, in y or in both, and so do its chances.
MIRRORS = np.array([[1, 1, 1, 1], [-1, 1, 1, 1], [1, -1, 1, 1], [-1, -1, 1, 1]], np.float32)


def log_odds(score: Score, candidates: Candidates, cloud: ObjectCloud, looks: int = 1) -> Array:
    """Log odds of success, averaged over the first `looks` (1 to 4) mirror images."""
    mirrored = (candidates.poses * MIRRORS[:looks, None, None]).reshape(-1, 4, 4)
    views = hand_view(mirrored, cloud).reshape(looks, len(candidates), -1)
    [odds] = score(views, np.tile(candidates.fit_numbers(), (looks, 1, 1)))
    return np.asarray(odds.mean(axis=0))


def chances(score: Score, candidates: Candidates, cloud: ObjectCloud) -> Array:
    """The chance that each grasp holds."""
    odds = log_odds(score, candidates, cloud)
    # The highest of many estimates is partly luck, so the leaders are judged from all sides.
    leaders = np.argsort(-odds)[: max(_MIN_LEADERS, len(odds) // 5)]
    verdicts = log_odds(score, candidates[leaders], cloud, looks=4)
    odds = np.minimum(odds, np.median(verdicts))
    odds[leaders] = verdicts
    return np.asarray(expit(odds))

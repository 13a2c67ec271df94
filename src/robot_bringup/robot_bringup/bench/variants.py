"""Samplers, scorer and guidance compared on the same views, with a hand that has no arm."""

from dataclasses import dataclass, replace
from time import process_time
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from gdn_grasping.diffusion import Sampler
from gdn_grasping.planner import Ranking
from robot_bringup.bench.rates import rate
from robot_bringup.bench.trials import Setup, planner_for
from robot_bringup.workers import run_all
from robot_core.poses import Array
from robot_sim.floating_hand import FloatingHand, Outcome
from robot_sim.grasp_labels import photograph
from robot_sim.graspable import holding_grasps

VARIANTS: dict[str, dict[str, Any]] = {
    "default": {},
    "ddpm": {"sampler": Sampler.DDPM},
    "no guidance": {"guidance": False},
    "no scorer": {"ranking": Ranking.RANDOM},
    "paper, ddim": {"ranking": Ranking.RANDOM, "guidance": False},
    "paper, ddpm": {"ranking": Ranking.RANDOM, "guidance": False, "sampler": Sampler.DDPM},
}
METRES_PER_RADIAN = 0.05
_COVERAGE_GRASPS = 30
_SCORE_BINS = (0, 0.5, 0.8, 0.9, 0.97, 1.001)


@dataclass(frozen=True)
class _Trial:
    held: bool
    score: float
    seconds: float
    kept_share: float
    distance_m: float  # NaN where it is not measured.


def compare(setup: Setup, count: int, workers: int | None) -> list[dict[str, Any]]:
    """Every other scene is one object, and the rest are heaps of five."""
    scenes = [
        scene
        for scene in run_all(_scene, [(setup, case) for case in range(count)], workers, "Trials")
        if scene
    ]
    rows = []
    for name in VARIANTS:
        trials = [scene[name] for scene in scenes]
        rows.append(
            {
                "variant": name,
                "success": rate(sum(trial.held for trial in trials), len(trials)),
                "samples_kept": round(float(np.mean([t.kept_share for t in trials])), 3),
                "emd_mm": _mean_mm([trial.distance_m for trial in trials]),
                "median_ms": round(1000 * float(np.median([t.seconds for t in trials])), 1),
            }
        )
    rows.append(
        {"variant": "true grasps", "emd_mm": _mean_mm([s["true"].distance_m for s in scenes])}
    )
    tried = [scene[name] for scene in scenes for name in ("default", "no scorer", "paper, ddim")]
    return [*rows, {"calibration": _calibration(tried)}]


def earth_movers_distance(one: Array, other: Array) -> float:
    """Between two equally many grasps, in metres. A hand turned half round is the same hand."""
    apart = np.linalg.norm(one[:, None, :3, 3] - other[:, :3, 3], axis=2)
    alike = np.einsum("aij,bij->abj", one[:, :3, :3], other[:, :3, :3])
    traces = abs(alike[..., 0] + alike[..., 1]) + alike[..., 2]
    costs = apart + METRES_PER_RADIAN * np.arccos(np.clip((traces - 1) / 2, -1, 1))
    return float(costs[linear_sum_assignment(costs)].mean())


def _scene(setup: Setup, number: int) -> dict[str, _Trial]:
    rng, count = setup.rng(3, number), _COVERAGE_GRASPS
    chosen = rng.integers(setup.object_count, size=5 if number % 2 else 1)
    bench = FloatingHand([setup.item(int(index)) for index in chosen], friction=0.8)
    bench.scatter(rng, spread_m=0.02 * len(chosen))
    true = holding_grasps(bench, 1 if number % 2 else 2 * count, rng)
    views = photograph(bench, rng, 1)
    if not (len(true) and views):
        return {}

    def distance(poses: Array) -> float:
        if len(true) < 2 * count or len(poses) < count:
            return np.nan
        return earth_movers_distance(true[:count], rng.permutation(poses)[:count])

    trials = {"true": _Trial(True, 1, 0, 1, distance(true[count:]))}
    for name, changes in VARIANTS.items():
        planner = planner_for(setup.weights, replace(setup.settings, **changes))
        started = process_time()
        plan = planner.plan(views[0])
        seconds, grasps = process_time() - started, plan.grasps
        trials[name] = _Trial(
            bool(grasps) and bench.attempt(grasps[0].pose, grasps[0].width) == Outcome.HELD,
            grasps[0].score if grasps else np.nan,
            seconds,
            len(grasps) / (len(grasps) + plan.rejected.total()),
            distance(np.array([grasp.pose for grasp in grasps])),
        )
    return trials


def _mean_mm(distances: list[float]) -> float | None:
    known = [distance for distance in distances if np.isfinite(distance)]
    return round(1000 * float(np.mean(known)), 1) if known else None


def _calibration(trials: list[_Trial]) -> list[dict[str, Any]]:
    """For each band of scores: the mean score, and how often such grasps held."""
    scores, held = np.array([[trial.score, trial.held] for trial in trials]).T
    bands = np.digitize(scores, _SCORE_BINS)
    return [
        {
            "score": round(float(scores[within].mean()), 3),
            **rate(int(held[within].sum()), int(within.sum())),
        }
        for within in (bands == band for band in range(1, len(_SCORE_BINS)))
        if within.any()
    ]

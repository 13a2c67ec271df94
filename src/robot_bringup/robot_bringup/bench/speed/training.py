"""Steps of training, in Python: drawing a batch, the gradient and the optimisers."""

import itertools
import time
from collections.abc import Callable

from torch.optim.optimizer import register_optimizer_step_post_hook

from gdn_grasping.training import Part, train_gdn
from mimicplay_control.checkpoint import Checkpoint
from mimicplay_control.sizes import PlannerSize, PolicySize
from mimicplay_control.training import train_planner, train_policy
from robot_bringup.bench.speed.commands import TRAINING_STEPS
from robot_bringup.bench.speed.timing import Job
from robot_core.episodes import load_episodes
from robot_core.muon import Muon
from robot_core.training import Schedule

_SCHEDULE = Schedule(TRAINING_STEPS)


def gdn(job: Job) -> list[float]:
    data = [job.folder / "grasp_data"]
    return _steps(train_gdn, data, job.folder / "gdn", {Part.DENOISER: TRAINING_STEPS})


def planner(job: Job) -> list[float]:
    episodes = load_episodes([job.folder / "demonstrations"])
    return _steps(train_planner, episodes, job.folder / "planner", _SCHEDULE, PlannerSize(), 1.0)


def policy(job: Job) -> list[float]:
    episodes, folder = load_episodes([job.folder / "demonstrations"]), job.folder / "policy"
    return _steps(train_policy, episodes, folder, _SCHEDULE, PolicySize(), Checkpoint.load())


def _steps(train: Callable[..., object], *arguments: object) -> list[float]:
    ends = []

    def note(optimiser: object, *_: object) -> None:
        if isinstance(optimiser, Muon):
            ends.append(time.perf_counter())

    with register_optimizer_step_post_hook(note):
        train(*arguments)
    return [later - earlier for earlier, later in itertools.pairwise(ends)]

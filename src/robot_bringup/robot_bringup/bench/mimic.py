"""MimicPlay's success at the simulated desk, judged from the physical state."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from mimicplay_control.checkpoint import Checkpoint
from mimicplay_control.follower import Follower
from mimicplay_control.model import Model
from mimicplay_control.prompt import Prompts
from robot_bringup.bench.rates import rate
from robot_bringup.direct_desk import DirectDesk
from robot_bringup.workers import run_all
from robot_core.cell import Cell, load_cell
from robot_core.errors import InputError, RobotError
from robot_core.motion import ServoTarget
from robot_core.setup import Setup
from robot_sim.desk.mishaps import Mishaps
from robot_sim.desk.simulated_desk import trial_rng
from robot_sim.desk.tasks import (
    PUT_AWAY,
    SECONDS_PER_SUBGOAL,
    TRAINED,
    UNSEEN,
    subgoals_of,
    task_named_in,
)


@dataclass(frozen=True)
class Trial:
    weights: Path
    cell: Path
    seed: int
    moved: bool = False
    slipping: bool = False
    by_clock: bool = False


@dataclass(frozen=True)
class Outcome:
    task: str
    start: int
    done: int  # Subgoals.
    success: bool
    cause: str
    seconds: float
    peak_force: float


@cache
def _loaded(weights: Path, cell_file: Path) -> tuple[Cell, Model, Prompts]:
    checkpoint, cell = Checkpoint.load(weights), load_cell(cell_file)
    checkpoint.check_setup(Setup.of(cell, simulated=True))
    return cell, (model := Model(checkpoint)), Prompts(model, cell.stereo)


def roll_out(trial: Trial, task: str, prompt: Path, start: int) -> Outcome:
    """Every task meets the same layout for one `start`, so only the prompt tells them apart."""
    cell, model, prompts = _loaded(trial.weights, trial.cell)
    subgoals, rng = subgoals_of(task), trial_rng(trial.seed, start)
    follower = Follower(model, prompts.get(prompt), trial.by_clock)
    with closing(DirectDesk(cell, rng)) as rig:
        judge, cause = rig.desk.judge, "the prompt ended"
        victim = [str(rng.choice([PUT_AWAY[s][0] for s in subgoals if s in PUT_AWAY]))]
        mishaps = Mishaps(rig.desk, victim * trial.moved, victim * trial.slipping, rng)

        def steer() -> ServoTarget | None:
            nonlocal cause
            if tuple(judge.reached) != subgoals[: len(judge.reached)]:
                cause = f"'{judge.reached[-1]}' came out of turn"
            elif rig.now() > SECONDS_PER_SUBGOAL * len(subgoals):
                cause = "time ran out"
            elif not follower.progress.finished:
                mishaps.step()
                return follower.step(rig.senses())
            return None

        try:
            rig.run(steer)
        except RobotError as error:
            cause = error.code.name
        rig.sleep(0.3)
        done, force = judge.count_done(subgoals), rig.commander.peak_force
        return Outcome(task, start, done, judge.passes(subgoals), cause, rig.now(), force)


def prompts_for(task: str, folder: Path) -> list[Path]:
    found = sorted(p for p in folder.glob(f"{task}*") if task_named_in(p) == task)
    if not found:
        raise InputError(f"{folder} has no prompt named {task} or {task}_*")
    return found


def measure(
    trial: Trial, prompts: Path, tasks: Sequence[str], rollouts: int, workers: int | None
) -> dict[str, Any]:
    jobs = []
    for task in tasks:
        choices = prompts_for(task, prompts)
        jobs += [(trial, task, choices[n % len(choices)], n) for n in range(rollouts)]
    return summarise(run_all(roll_out, jobs, workers, "Rollouts"))


def summarise(outcomes: list[Outcome]) -> dict[str, Any]:
    def share(chosen: list[bool]) -> dict[str, Any]:
        return rate(sum(chosen), len(chosen))

    by_task = {o.task: [other for other in outcomes if other.task == o.task] for o in outcomes}
    groups = {
        name: share([o.success for o in outcomes if o.task in tasks])
        for name, tasks in (("trained", TRAINED), ("unseen", UNSEEN), ("all", by_task))
    }
    starts = {o.start for o in outcomes}
    failures = Counter(
        f"{o.task}, at '{(*subgoals_of(o.task), 'the end')[o.done]}': {o.cause}"
        for o in outcomes
        if not o.success
    )
    forces = [o.peak_force for o in outcomes]
    return {
        "trained": groups["trained"]["rate"],
        "unseen": groups["unseen"]["rate"],
        "rates": groups,
        "tasks": {
            task: share([o.success for o in runs])
            | {
                "subgoals": {
                    str(subgoal): round(float(np.mean([o.done > n for o in runs])), 3)
                    for n, subgoal in enumerate(subgoals_of(task))
                }
            }
            for task, runs in by_task.items()
        },
        "starts_with_every_task": share(
            [all(o.success for o in outcomes if o.start == start) for start in starts]
        ),
        "median_seconds": round(float(np.median([o.seconds for o in outcomes])), 1),
        "peak_force_n": {"median": round(float(np.median(forces))), "most": round(max(forces))},
        "failures": dict(failures),
    }

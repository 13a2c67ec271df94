"""The `pickplay data` commands that work at the simulated desk, faster than real time."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from robot_bringup.commands import common
from robot_core.errors import InputError

if TYPE_CHECKING:
    from robot_bringup.desk_data import Shoot


def play(
    folder: common.Folder,
    hand_mesh: common.HandMesh = None,
    minutes: Annotated[float, Option(min=0.01, max=600)] = 10,
    workers: common.Workers = None,
    seed: common.Seed = 0,
    cell: common.CellFile = None,
    as_json: common.Json = False,
) -> None:
    """Film a scripted person at play, and track the hand. Run it again to carry on."""
    import math

    import numpy as np

    from robot_bringup.desk_data import PLAY_EPISODE_S, record_play
    from robot_bringup.workers import run_all

    if not hand_mesh:
        raise InputError("the simulated person needs a hand: give --hand-mesh")
    shoot, count = _shoot(cell, folder, seed), math.ceil(minutes * 60 / PLAY_EPISODE_S)
    jobs = [(shoot, hand_mesh, number) for number in range(count) if not shoot.has("play", number)]
    errors = np.concatenate([[], *run_all(record_play, jobs, workers, "Playing")])
    result: dict[str, float] = {"episodes": len(jobs), "frames": len(errors)}
    text = f"Recorded {len(jobs)} episodes."
    if jobs:
        result["tracked"] = round(float(np.isfinite(errors).mean()), 4)
        result["palm_error_mm"] = round(1000 * float(np.nanmedian(errors)), 1)
        text += " Tracked {tracked:.1%}, with a median palm error of {palm_error_mm} mm.".format(
            **result
        )
    common.emit(result, text, as_json)


def demos(
    folder: common.Folder,
    count: Annotated[int, Option(min=1, help="Of each task.")] = 20,
    tasks: common.Tasks = None,
    perturb: Annotated[bool, Option(help="Push the hand, and move and drop objects.")] = True,
    workers: common.Workers = None,
    seed: common.Seed = 0,
    cell: common.CellFile = None,
    as_json: common.Json = False,
) -> None:
    """Record a scripted operator doing the training tasks. Run it again to carry on."""
    from robot_bringup.desk_data import record_demo
    from robot_bringup.workers import run_all
    from robot_sim.desk.tasks import TRAINED, checked_tasks

    shoot, chosen = _shoot(cell, folder, seed), checked_tasks(tasks or TRAINED)
    jobs = [(shoot, t, n, perturb) for n in range(count) for t in chosen if not shoot.has(t, n)]
    result = {
        "episodes": len(jobs),
        "discarded": sum(run_all(record_demo, jobs, workers, "Driving")),
    }
    common.emit(result, "Kept {episodes} and discarded {discarded}.".format(**result), as_json)


def prompts(
    folder: common.Folder,
    hand_mesh: common.HandMesh = None,
    by_robot: Annotated[bool, Option("--robot", help="Film the arm, and not a person.")] = False,
    count: Annotated[int, Option(min=1, help="Of each task.")] = 1,
    tasks: common.Tasks = None,
    workers: common.Workers = None,
    seed: common.Seed = 0,
    cell: common.CellFile = None,
    as_json: common.Json = False,
) -> None:
    """Film prompt videos of the desk's tasks, each in a layout of its own."""
    from robot_bringup.desk_data import film_prompt
    from robot_bringup.workers import run_all
    from robot_sim.desk.tasks import TASKS, checked_tasks

    if by_robot == bool(hand_mesh):
        raise InputError("give either --hand-mesh, to film a person, or --robot")
    shoot, chosen = _shoot(cell, folder, seed), checked_tasks(tasks or TASKS)
    jobs = [(shoot, hand_mesh, t, n) for n in range(count) for t in chosen if not shoot.has(t, n)]
    videos = list(map(str, run_all(film_prompt, jobs, workers, "Filming")))
    common.emit({"videos": videos}, f"Filmed {len(videos)} prompts into {folder}.", as_json)


def _shoot(cell: Path | None, folder: Path, seed: int) -> "Shoot":
    from robot_bringup.desk_data import Shoot
    from robot_core.cell import DESK_CELL, load_cell

    return Shoot(load_cell(cell or DESK_CELL), folder, seed)

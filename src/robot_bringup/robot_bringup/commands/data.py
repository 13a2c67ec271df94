"""`pickplay data`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from robot_bringup.commands import common
from robot_core.errors import InputError

app = Typer(help="Make, import and inspect training data.", no_args_is_help=True)
Folder = Annotated[Path, Argument(help="The data set's folder.")]


@app.command()
def grasps(
    folder: Folder,
    scenes: Annotated[int, Option(min=1, help="Rounded up to whole shards of 20.")] = 2000,
    meshes: common.Meshes = None,
    proposals: Annotated[
        Path | None, Option(help="Try the grasps of these weights, and not antipodal ones.")
    ] = None,
    part: Annotated[str, Option(help="K/N makes only the K-th of N machines' shares.")] = "1/1",
    workers: common.Workers = None,
    seed: common.Seed = 0,
    as_json: common.Json = False,
) -> None:
    """Make scenes with grasps labelled by physics. Run it again to carry on, or to add more."""
    from rich.console import Console
    from rich.progress import track

    from robot_sim.grasp_shards import SCENES_PER_SHARD, ShardJob, make_shards, missing_shards
    from robot_sim.meshes import mesh_files

    index, _, machines = part.partition("/")
    if not (index.isdecimal() and machines.isdecimal() and 1 <= int(index) <= int(machines)):
        raise InputError(f"--part must be K/N with K from 1 to N, such as 2/4, not {part!r}")
    loader = None
    if proposals:
        from gdn_grasping.proposals import load_proposer

        loader = load_proposer
    job = ShardJob(folder, seed, tuple(mesh_files(meshes)) if meshes else (), proposals, loader)
    share = range(int(index) - 1, -(-scenes // SCENES_PER_SHARD), int(machines))
    todo = missing_shards(job, share)
    common.say(f"{len(share) - len(todo)} of {len(share)} shards are done already.")
    shards = make_shards(job, todo, workers or len(os.sched_getaffinity(0)))
    for _ in track(shards, "Labelling", len(todo), console=Console(stderr=True)):
        pass
    if share:
        info(folder, as_json)


@app.command()
def acronym(
    source: Annotated[Path, Argument(help="The folder that holds grasps/ and meshes/.")],
    folder: Folder,
    placements: Annotated[int, Option(min=1, help="Of each object on the table.")] = 4,
    seed: common.Seed = 0,
    as_json: common.Json = False,
) -> None:
    """Import ACRONYM's objects, with its own labels for the grasps that clear the table."""
    from robot_sim.acronym import import_acronym

    for message in import_acronym(source, folder, placements, seed):
        common.say(message)
    info(folder, as_json)


@app.command()
def info(folder: Folder, as_json: common.Json = False) -> None:
    """Check that every shard of a grasp data set opens, and count what it holds."""
    from robot_core.grasp_data import read_shard, shard_paths

    counts = dict.fromkeys(("scenes", "views", "grasps", "held"), 0)
    for scene in (scene for path in shard_paths(folder) for scene in read_shard(path)):
        counts["scenes"] += 1
        counts["views"] += len(scene.views)
        counts["grasps"] += len(scene.held)
        counts["held"] += int(scene.held.sum())
    text = ", ".join(f"{count} {name}" for name, count in counts.items())
    common.emit({"folder": str(folder), **counts}, f"{folder}: {text}", as_json)

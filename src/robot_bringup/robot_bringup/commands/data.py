"""`pickplay data`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from robot_bringup.commands import common, desk_data
from robot_core.errors import InputError

app = Typer(help="Make, import and inspect training data.", no_args_is_help=True)
for command in (desk_data.play, desk_data.demos, desk_data.prompts):
    app.command()(command)


@app.command()
def grasps(
    folder: common.Folder,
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
    from robot_bringup.workers import run_all
    from robot_sim.grasp_shards import (
        SCENES_PER_SHARD,
        ShardJob,
        make_shard,
        missing_shards,
        prepare_mesh,
    )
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
    if meshes and todo:
        run_all(prepare_mesh, [(path,) for path in job.meshes], workers, "Preparing meshes")
    run_all(make_shard, [(job, number) for number in todo], workers, "Labelling")
    if share:
        _count_grasps(folder, as_json)


@app.command()
def acronym(
    source: Annotated[Path, Argument(help="The folder that holds grasps/ and meshes/.")],
    folder: common.Folder,
    placements: Annotated[int, Option(min=1, help="Of each object on the table.")] = 4,
    seed: common.Seed = 0,
    as_json: common.Json = False,
) -> None:
    """Import ACRONYM's objects, with its own labels for the grasps that clear the table."""
    from robot_sim.acronym import import_acronym

    for message in import_acronym(source, folder, placements, seed):
        common.say(message)
    _count_grasps(folder, as_json)


@app.command()
def merge(
    sources: Annotated[list[Path], Argument(help="HDF5 files, or folders of them.")],
    out: Annotated[Path, Option("--out", "-o", help="The HDF5 file to write.")],
    as_json: common.Json = False,
) -> None:
    """Join episodes into one robomimic file, with train and valid masks."""
    from robot_core import episode_writer
    from robot_core.episodes import load_episodes

    episode_writer.merge(episodes := load_episodes(sources), out)
    result = {"file": str(out), "episodes": len(episodes)}
    common.emit(result, f"{out} holds {len(episodes)} episodes.", as_json)


@app.command()
def info(
    path: Annotated[Path, Argument(help="Grasp data, or a file or folder of episodes.")],
    draw: Annotated[Path | None, Option(help="Draw the episodes' paths: PNG, SVG or PDF.")] = None,
    as_json: common.Json = False,
) -> None:
    """Summarise a data set and check all of it. Exits with 1 if something is wrong."""
    from robot_core.episodes import SUFFIXES

    if draw and draw.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"--draw writes PNG, SVG or PDF, not {draw.name}")
    if not (draw or path.is_file() or any(p.suffix.lower() in SUFFIXES for p in path.rglob("*"))):
        _count_grasps(path, as_json)
        return

    from mimicplay_control.survey import Survey

    survey = Survey.of(path)
    summary = survey.summary()
    lines = [
        f"{name:<10}{json.dumps(v)}" for name, v in summary.items() if v and name != "problems"
    ]
    lines += [f"problem   {problem}" for problem in survey.problems]
    common.emit({"path": str(path), **summary}, "\n".join(lines), as_json)
    if draw and survey.episodes:
        survey.draw(draw)
    if survey.problems:
        raise Exit(1)


def _count_grasps(folder: Path, as_json: bool) -> None:
    from robot_core.grasp_data import read_shard, shard_paths

    counts = dict.fromkeys(("scenes", "views", "grasps", "held"), 0)
    for scene in (scene for path in shard_paths(folder) for scene in read_shard(path)):
        counts["scenes"] += 1
        counts["views"] += len(scene.views)
        counts["grasps"] += len(scene.held)
        counts["held"] += int(scene.held.sum())
    text = ", ".join(f"{count} {name}" for name, count in counts.items())
    common.emit({"folder": str(folder), **counts}, f"{folder}: {text}", as_json)

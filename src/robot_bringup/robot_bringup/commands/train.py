"""`pickplay train`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from robot_bringup.commands import common
from robot_core.errors import InputError

app = Typer(help="Train a model. Run the same command again to resume.", no_args_is_help=True)
Out = Annotated[Path, Option("--out", "-o", help="For the weights, state and curves.")]
LearningRate = Annotated[float, Option(min=0)]
Threads = Annotated[int, Option(min=1, help="More than the free cores is slower.")]


@app.command()
def gdn(
    data: Annotated[list[Path], Argument(help="Folders from `pickplay data`.")],
    out: Out,
    steps: Annotated[int, Option(min=0, help="For the denoiser; 0 keeps it as it is.")] = 8000,
    scorer_steps: Annotated[int, Option(min=0, help="0 keeps the scorer as it is.")] = 4000,
    start: Annotated[
        Path | None, Option("--from", help="Fine-tune these weights, or 'shipped'.")
    ] = None,
    learning_rate: LearningRate = 2e-3,
    threads: Threads = 1,
    seed: common.Seed = 0,
    as_json: common.Json = False,
) -> None:
    """Train the grasp generator and its scorer, on CUDA when there is one."""
    if not (steps or (start and scorer_steps)):
        raise InputError("nothing to train: give --steps, or --from with --scorer-steps")

    import torch

    from gdn_grasping.training import WEIGHTS_NAME, Part, train_gdn
    from gdn_grasping.weights import SHIPPED_WEIGHTS

    torch.set_num_threads(threads)
    start = SHIPPED_WEIGHTS if start == Path("shipped") else start
    lengths = {Part.SCORER: scorer_steps, Part.DENOISER: steps}
    losses = train_gdn(data, out, lengths, start, learning_rate, seed)
    _announce(out / WEIGHTS_NAME, losses, as_json)


Episodes = Annotated[list[Path], Argument(help="HDF5 files, or folders of them.")]
Preset = Annotated[
    Literal["small", "reference"], Option(help="For two cores, or the published size for a GPU.")
]
Modes = Annotated[int, Option(min=1, max=32, help="Of the mixture; 1 is plain regression.")]


@app.command()
def planner(
    data: Episodes,
    out: Out,
    steps: Annotated[int, Option(min=1)] = 2500,
    preset: Preset = "small",
    kl_weight: Annotated[
        float, Option(min=0, help="Aligns the robot's looks with a hand's.")
    ] = 1.0,
    modes: Modes = 5,
    learning_rate: LearningRate = 3e-3,
    threads: Threads = 1,
    seed: common.Seed = 0,
    as_json: common.Json = False,
) -> None:
    """Train MimicPlay's latent planner on play. Give it the demonstrations too."""
    import torch

    from mimicplay_control.sizes import PRESETS
    from mimicplay_control.training import PLANNER_NAME, train_planner
    from robot_core.episodes import load_episodes
    from robot_core.training import Schedule

    torch.set_num_threads(threads)
    size, schedule = (
        replace(PRESETS[preset][0], modes=modes),
        Schedule(steps, learning_rate, seed=seed),
    )
    loss = train_planner(load_episodes(data), out, schedule, size, kl_weight)
    _announce(out / PLANNER_NAME, loss, as_json)


@app.command()
def policy(
    data: Episodes,
    out: Out,
    planner: Annotated[
        Path | None, Option(help="Its weights or 'shipped', if not those in the --out folder.")
    ] = None,
    steps: Annotated[int, Option(min=1)] = 4000,
    preset: Preset = "small",
    wrist: Annotated[bool, Option(help="Use the wrist camera, if the data has one.")] = True,
    flat: Annotated[
        bool, Option("--flat", help="For comparison: one goal-conditioned network, no planner.")
    ] = False,
    modes: Modes = 5,
    learning_rate: LearningRate = 3e-3,
    threads: Threads = 1,
    seed: common.Seed = 0,
    as_json: common.Json = False,
) -> None:
    """Train MimicPlay's policy on demonstrations. Give it the play too, for a person's goals."""
    import torch

    from mimicplay_control.checkpoint import Checkpoint
    from mimicplay_control.shipped import SHIPPED_WEIGHTS
    from mimicplay_control.sizes import PRESETS
    from mimicplay_control.training import PLANNER_NAME, POLICY_NAME, train_policy
    from robot_core.episodes import load_episodes
    from robot_core.training import Schedule

    torch.set_num_threads(threads)
    planner_size, size = PRESETS[preset]
    size = replace(size, modes=modes, wrist=size.wrist if wrist else None)
    planner = SHIPPED_WEIGHTS if planner == Path("shipped") else planner
    basis = planner_size if flat else Checkpoint.load(planner or out / PLANNER_NAME)
    schedule = Schedule(steps, learning_rate, seed=seed)
    _announce(
        out / POLICY_NAME, train_policy(load_episodes(data), out, schedule, size, basis), as_json
    )


def _announce(weights: Path, loss: object, as_json: bool) -> None:
    if os.environ.get("RANK", "0") == "0":
        result = {"weights": str(weights), "validation_loss": loss}
        common.emit(result, f"The weights are in {weights}.", as_json)

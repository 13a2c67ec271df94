"""`pickplay train`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from robot_bringup.commands import common
from robot_core.errors import InputError

app = Typer(help="Train a model. Run the same command again to resume.", no_args_is_help=True)


@app.command()
def gdn(
    data: Annotated[list[Path], Argument(help="Folders from `pickplay data`.")],
    out: Annotated[Path, Option("--out", "-o", help="For the weights, state and curves.")],
    steps: Annotated[int, Option(min=0, help="For the denoiser; 0 keeps it as it is.")] = 8000,
    scorer_steps: Annotated[int, Option(min=0, help="0 keeps the scorer as it is.")] = 4000,
    start: Annotated[
        Path | None, Option("--from", help="Fine-tune these weights, or 'shipped'.")
    ] = None,
    learning_rate: Annotated[float, Option(min=0)] = 2e-3,
    threads: Annotated[int, Option(min=1, help="More than the free cores is slower.")] = 1,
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
    if os.environ.get("RANK", "0") == "0":
        result = {"weights": str(out / WEIGHTS_NAME), "validation_loss": losses}
        common.emit(result, f"The weights are in {result['weights']}.", as_json)

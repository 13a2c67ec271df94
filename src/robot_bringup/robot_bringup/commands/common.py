"""Options and output that the commands share."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

Json = Annotated[bool, Option("--json", help="Print only JSON, one object a line.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, help="Seed for all that is random.")]
WeightsFile = Annotated[Path | None, Option("--weights", help="GDN weights, if not the shipped.")]
CellFile = Annotated[Path | None, Option("--cell", help="A cell file, if not the default.")]
Meshes = Annotated[
    Path | None, Option(help="A folder of meshes in metres (GLB, OBJ, PLY, STL, OFF).")
]
SamplerName = Annotated[Literal["ddim", "ddpm"], Option(help="10 steps, or all 100.")]
RankingName = Annotated[
    Literal["scorer", "random"], Option(help="By chance of success, or at random as in the paper.")
]
Workers = Annotated[int | None, Option(min=1, help="Processes; by default one a core.")]
Guidance = Annotated[bool, Option(help="Steer samples away from collisions.")]


def say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


def emit(result: dict[str, Any], text: str, as_json: bool) -> None:
    print(json.dumps(result) if as_json else text, flush=True)

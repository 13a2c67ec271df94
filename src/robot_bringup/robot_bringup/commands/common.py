"""Options and output that the commands share."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

Json = Annotated[bool, Option("--json", help="Print only JSON, one object a line.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, help="Seed for all that is random.")]
WeightsFile = Annotated[Path | None, Option("--weights", help="Weights, if not the shipped.")]
CellFile = Annotated[Path | None, Option("--cell", help="A cell file, if not the default.")]
Meshes = Annotated[
    Path | None, Option(help="A folder of meshes in metres (GLB, OBJ, PLY, STL, OFF).")
]
SamplerName = Annotated[Literal["ddim", "ddpm"], Option(help="6 steps, or all 100.")]
RankingName = Annotated[
    Literal["scorer", "random"], Option(help="By chance of success, or at random as in the paper.")
]
Workers = Annotated[int | None, Option(min=1, help="Processes; by default one a core.")]
Tasks = Annotated[list[str] | None, Option("--task", help="Only this task; may be repeated.")]
ByClock = Annotated[
    bool, Option("--by-clock", help="Advance the goal one frame a step, whatever the arm does.")
]
Folder = Annotated[Path, Argument(help="The data set's folder.")]
HandMesh = Annotated[
    Path | None, Option(help="For the simulated person: a rigged glTF hand, or its folder.")
]
View = Annotated[bool, Option("--view", help="Serve the live view, on 127.0.0.1.")]
Headless = Annotated[bool, Option("--headless", help="Open no window.")]
SegmenterName = Annotated[str, Option(help="depth, or fastsam, which also parts what touches.")]
SegmenterWeights = Annotated[Path | None, Option(help="FastSAM's .pt file.")]
Guidance = Annotated[bool, Option(help="Steer samples away from collisions.")]


def has_window(headless: bool) -> bool:
    return not headless and bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


def emit(result: dict[str, Any], text: str, as_json: bool) -> None:
    print(json.dumps(result) if as_json else text, flush=True)

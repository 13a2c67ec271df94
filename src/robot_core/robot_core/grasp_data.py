"""Grasp data sets: a folder of shards, each holding scenes with their views and tried grasps."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from robot_core.errors import InputError
from robot_core.poses import Array
from robot_core.scene import TableScene
from robot_core.storage import read_arrays, write_arrays

KIND, VERSION = "pickplay grasp data", 1
FROM_MESH = -1
_POINT_UNIT_M = 1e-4


@dataclass(frozen=True)
class LabelledScene:
    """One arrangement of objects, seen from several places."""

    objects: list[str]
    views: list[TableScene]
    poses: Array  # (G, 4, 4) base_from_tcp
    widths: Array  # (G,)
    held: Array  # (G,) bool
    source_view: Array  # (G,) the view that a model proposed the grasp from, or FROM_MESH


def write_shard(path: Path, scenes: list[LabelledScene], settings: dict[str, Any]) -> None:
    arrays = {}
    for s, scene in enumerate(scenes):
        arrays[f"{s}/poses"] = scene.poses.astype(np.float32)
        arrays[f"{s}/widths"] = scene.widths.astype(np.float32)
        arrays[f"{s}/held"] = scene.held.astype(bool)
        arrays[f"{s}/source_view"] = scene.source_view.astype(np.int8)
        for v, view in enumerate(scene.views):
            arrays[f"{s}/{v}/base_from_table"] = view.base_from_table
            arrays[f"{s}/{v}/points"] = np.rint(view.points / _POINT_UNIT_M).astype(np.int16)
            arrays[f"{s}/{v}/labels"] = view.labels.astype(np.uint8)
            arrays[f"{s}/{v}/viewpoint"] = view.viewpoint
    index = [{"objects": scene.objects, "views": len(scene.views)} for scene in scenes]
    write_arrays(path, KIND, VERSION, arrays, {"scenes": index, "settings": settings})


def read_shard(path: Path) -> list[LabelledScene]:
    arrays, info = read_arrays(path, KIND, VERSION)

    def view(key: str) -> TableScene:
        return TableScene(
            arrays[f"{key}/base_from_table"],
            arrays[f"{key}/points"] * np.float32(_POINT_UNIT_M),
            arrays[f"{key}/labels"].astype(np.int32),
            arrays[f"{key}/viewpoint"],
        )

    return [
        LabelledScene(
            entry["objects"],
            [view(f"{s}/{v}") for v in range(entry["views"])],
            *(arrays[f"{s}/{name}"] for name in ("poses", "widths", "held", "source_view")),
        )
        for s, entry in enumerate(info["scenes"])
    ]


def shard_settings(path: Path) -> dict[str, Any]:
    """The settings that a shard was made with."""
    return dict(read_arrays(path, KIND, VERSION)[1]["settings"])


def shard_paths(folder: Path) -> list[Path]:
    paths = sorted(folder.glob("*.safetensors"))
    if not paths:
        raise InputError(f"{folder} holds no grasp data; make some with `pickplay data grasps`")
    return paths

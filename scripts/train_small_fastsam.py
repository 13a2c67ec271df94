"""Train a small network of FastSAM's architecture on simulator images, to try FastSAM's path with.

python scripts/train_small_fastsam.py FOLDER [--scenes 80] [--epochs 20]

It knows only the simulator's shapes, and is no substitute for the published weights.
"""

import argparse
import json
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from perception.segmenters.fastsam import import_ultralytics
from robot_core.camera import Camera
from robot_core.cell import load_cell
from robot_core.poses import Array, look_at
from robot_sim.layouts import Layout, choose_items
from robot_sim.rendering import Eye
from robot_sim.simulated_cell import SimulatedCell

# Crops at the scale at which FastSAM sees a 720p image cost a tenth of a whole one.
CROP = 160
CAMERA = Camera.from_field_of_view(CROP, CROP, 2 * np.arctan(np.tan(np.radians(29.5)) * CROP / 360))
VIEWS, MIN_PIXELS = 8, 30


def photograph(number: int, folder: Path) -> None:
    rng, cell = np.random.default_rng([0xFA57, number]), load_cell()
    sim = SimulatedCell(cell, choose_items(5, None, Layout.HEAP, rng), Layout.HEAP, rng)
    items = [sim.data.body(f"item{n}") for n in range(len(sim.items))]
    with closing(Eye(sim.model, CROP, CROP)) as eye:
        for view in range(VIEWS):
            # One view looks elsewhere, at the arm, the box or the floor.
            target = items[view % len(items)].xpos + rng.normal(0, 0.05 if view else 0.4, 3)
            position = cell.cameras.depth.position + rng.normal(0, 0.12, 3)
            eye.aim(sim.data, CAMERA, look_at(position, target))
            cv2.imwrite(folder / f"{number}_{view}.png", eye.color()[..., ::-1])
            bodies = eye.bodies()
            masks = [bodies == item.id for item in items]
            lines = [label(mask) for mask in masks if mask.sum() >= MIN_PIXELS]
            (folder / f"{number}_{view}.txt").write_text("\n".join(lines))


def label(mask: Array) -> str:
    """As ultralytics reads it: the class, then the largest outline."""
    outlines, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return " ".join(map(str, [0, *((max(outlines, key=len).ravel() + 0.5) / CROP).round(4)]))


def train(folder: Path, epochs: int) -> None:
    import_ultralytics()
    from ultralytics import YOLO

    data = folder / "data.yaml"
    data.write_text(json.dumps({"train": "train", "val": "val", "names": ["object"]}))
    plain = {"mosaic": 0.0, "scale": 0.2, "hsv_h": 0.5, "plots": False, "val": False, "workers": 0}
    quick = {"optimizer": "AdamW", "lr0": 0.003, "batch": 16, "nbs": 16, "warmup_bias_lr": 0.0}
    result = YOLO("yolov8n-seg.yaml").train(
        data=data, imgsz=CROP, epochs=epochs, project=folder, name="run", **plain, **quick
    )
    weights = result.save_dir / "weights" / "last.pt"
    print(json.dumps({"weights": str(weights), "mask_map50": round(result.seg.map50, 3)}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).absolute())
    parser.add_argument("--scenes", type=int, default=80)
    parser.add_argument("--epochs", type=int, default=20)
    arguments = parser.parse_args()
    # Its optimiser loads Triton, which crashes once Mesa has rendered.
    import torch._dynamo  # noqa: F401

    for number in range(arguments.scenes):
        part = arguments.folder / ("train" if number % 10 else "val")
        part.mkdir(parents=True, exist_ok=True)
        photograph(number, part)
    train(arguments.folder, arguments.epochs)

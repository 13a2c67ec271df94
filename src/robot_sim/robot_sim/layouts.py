"""Which objects a simulated run has, and how they lie."""

import colorsys
import zlib
from enum import StrEnum
from pathlib import Path

import mujoco
import numpy as np

from robot_core.cell import Cell
from robot_core.errors import InputError
from robot_core.poses import Array, transform
from robot_sim import procedural, world

MAX_OBJECTS = 12
_STREAM = zlib.crc32(b"cell")  # Training draws from another, so these shapes are unseen.
_GAP_M, _EDGE_M, _HEAP_SPREAD_M = 0.05, 0.12, 0.08


class Layout(StrEnum):
    APART = "apart"  # Each stands by itself, as it was modelled.
    TUMBLED = "tumbled"  # Each lies by itself, any way up.
    HEAP = "heap"  # Put down onto one another in the middle of the workspace.


def run_rng(seed: int) -> np.random.Generator:
    return np.random.default_rng([_STREAM, seed])


def choose_items(
    count: int, meshes: Path | None, layout: Layout, rng: np.random.Generator
) -> list[world.Item]:
    """Shapes of the paper's categories, or meshes from a folder; all different while they last."""
    if not 0 <= count <= MAX_OBJECTS:
        raise InputError(f"the number of objects must be from 0 to {MAX_OBJECTS}")
    if meshes:
        from robot_sim.meshes import load_shape, mesh_files  # Slow to import.

        files = mesh_files(meshes)
        shapes = [load_shape(files[i]) for i in np.resize(rng.permutation(len(files)), count)]
    else:
        # In a heap a book falls flat, and is then wider than the hand from every side.
        kinds = [c for c in procedural.PAPER_CATEGORIES if c != "book" or layout != Layout.HEAP]
        order = np.resize(rng.permutation(len(kinds)), count)
        shapes = [procedural.make_shape(kinds[i], rng) for i in order]
    hues = (rng.random() + np.arange(count) * 0.382) % 1
    return [
        world.Item(shape, rng.uniform(300, 700), colorsys.hsv_to_rgb(hue, 0.65, 0.9))
        for shape, hue in zip(shapes, hues, strict=True)
    ]


def lay_out(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    cell: Cell,
    items: list[world.Item],
    layout: Layout,
    rng: np.random.Generator,
) -> None:
    taken = np.empty((0, 2))
    for i, item in enumerate(items):
        turn = world.any_turn(rng) if layout == Layout.TUMBLED else world.any_heading(rng)
        if layout == Layout.HEAP:
            spot = cell.workspace.center[:2] + rng.uniform(-_HEAP_SPREAD_M, _HEAP_SPREAD_M, 2)
        else:
            outline = turn.apply(item.shape.surface(150, rng)[0])[:, :2]
            spot = _free_spot(cell, outline, taken, rng)
            taken = np.vstack([taken, outline + spot])
        world.put_down(model, data, i, item.shape, turn, np.array([*spot, cell.table.top]))
        world.settle(model, data, list(range(i + 1)))


def _free_spot(cell: Cell, outline: Array, taken: Array, rng: np.random.Generator) -> Array:
    """A random spot clear of the others, or else the roomiest that was tried."""
    half = np.maximum(np.divide(cell.workspace.size, 2) - _EDGE_M, 0)
    spots = transform(cell.workspace.pose, rng.uniform(-half, half, (60, 3)))[:, :2]

    def room(spot: Array) -> float:
        return float(np.linalg.norm(taken[:, None] - outline - spot, axis=2).min(initial=_GAP_M))

    return np.asarray(max(spots, key=room))

"""Whether anything could grasp an object, judged on its true shape. It serves only evaluation."""

import mujoco
import numpy as np

from robot_core.poses import Array
from robot_sim.cell_model import FRICTION
from robot_sim.floating_hand import FloatingHand, Outcome
from robot_sim.grasp_labels import grasps_from_geometry
from robot_sim.simulated_cell import SimulatedCell

_MAX_TRIALS = 120


def holding_grasps(bench: FloatingHand, count: int, rng: np.random.Generator) -> Array:
    """Up to `count` antipodal grasps on the true shapes that hold in physics."""
    found = []
    for pose, width in grasps_from_geometry(bench, _MAX_TRIALS, rng):
        if bench.attempt(pose, width) == Outcome.HELD:
            found.append(pose)
        if len(found) == count:
            break
    return np.reshape(found, (-1, 4, 4))


def is_graspable(sim: SimulatedCell, rng: np.random.Generator) -> bool:
    """Whether a hand without an arm could hold the first item as it lies."""
    bench = FloatingHand(sim.items[:1], FRICTION)
    bench.data.joint("item0").qpos = sim.data.joint("item0").qpos
    bench.data.joint("item0").qpos[2] -= sim.cell.table.top
    mujoco.mj_forward(bench.model, bench.data)
    return len(holding_grasps(bench, 1, rng)) > 0

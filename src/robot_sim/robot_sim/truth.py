"""Facts that only the simulator knows. They serve evaluation, and never reach a node or a model."""

import numpy as np

from robot_sim.simulated_cell import SimulatedCell


def in_box(sim: SimulatedCell) -> list[bool]:
    """Which items lie in the box, or on the pile in it, and are not in the hand."""
    box, fingers = sim.cell.box, sim.data.body(sim.cell.arm.tcp_frame).xpos
    centres = np.array([sim.data.body(f"item{i}").xipos for i in range(len(sim.items))])
    centres = centres.reshape(-1, 3)
    carried = (sim.hand.target < 0) & (np.linalg.norm(centres - fingers, axis=1) < 0.2)
    return list((box.covers(centres) & (centres[:, 2] > box.top - box.size[2]) & ~carried).tolist())

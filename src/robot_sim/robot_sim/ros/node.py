"""The simulated grasp cell as the drivers of the arm, the hand and the depth camera."""

from pathlib import Path

from robot_core.ros.node import run_node
from robot_sim import layouts, truth
from robot_sim.ros.camera_driver import CameraDriver
from robot_sim.ros.simulator import Simulator
from robot_sim.simulated_cell import SimulatedCell


class CellNode(Simulator):
    def __init__(self) -> None:
        super().__init__()
        rng, meshes = layouts.run_rng(self.setting("seed", 0)), self.setting("meshes", "")
        layout = layouts.Layout(self.setting("layout", str(layouts.Layout.APART)))
        folder = Path(meshes) if meshes else None
        items = layouts.choose_items(self.setting("objects", 5), folder, layout, rng)
        sim = SimulatedCell(self.load_cell(), items, layout, rng, self.setting("board", False))
        names = [item.shape.name for item in items]
        self.drive(sim, lambda: {"objects": names, "in_box": truth.in_box(sim)})
        self.jobs.append((self.setting("camera_rate", 5.0), CameraDriver(self, sim).publish))


if __name__ == "__main__":
    run_node(CellNode)

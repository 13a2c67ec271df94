"""The running grasp cell: the arm, loose objects and the depth camera."""

from functools import cached_property

import cv2
import numpy as np

from robot_core.camera import Camera
from robot_core.cell import Cell
from robot_core.frames import Frame
from robot_core.poses import Array, look_at
from robot_sim import cell_model, world
from robot_sim.calibration_board import mount_board
from robot_sim.depth_noise import DepthNoise
from robot_sim.layouts import Layout, lay_out
from robot_sim.rendering import Eye
from robot_sim.simulated_arm import SimulatedArm

_PINHOLE = Camera.from_field_of_view(1280, 720, np.radians(59))
# Like an Azure Kinect's colour camera at 720p.
KINECT = Camera.from_matrix(
    _PINHOLE.matrix, 1280, 720, (0.09, -0.05, 0.0006, -0.0003, 0.015, 0, 0, 0)
)


class SimulatedCell(SimulatedArm):
    def __init__(
        self,
        cell: Cell,
        items: list[world.Item],
        layout: Layout,
        rng: np.random.Generator,
        board: bool = False,
    ) -> None:
        spec = cell_model.cell_spec(cell)
        if board:
            mount_board(spec, cell.arm)
        world.add_items(spec, items)
        super().__init__(cell, spec.compile(), np.array(cell.arm.home))
        self.items, self._layout, self._rng = items, layout, rng
        lay_out(self.model, self.data, cell, items, layout, rng)
        self.start_clock()
        self.noise = DepthNoise()
        self.base_from_camera = look_at(cell.cameras.depth.position, cell.cameras.depth.looks_at)

    def reset_scene(self) -> None:
        super().reset_scene()
        now = self.time
        lay_out(self.model, self.data, self.cell, self.items, self._layout, self._rng)
        self.data.time = now

    def photograph(self, with_color: bool = True) -> Frame:
        eye, (columns, rows) = self._eye, self._lens
        eye.aim(self.data, _PINHOLE, self.base_from_camera)
        depth = self.noise.apply(
            cv2.remap(eye.depth(), columns, rows, cv2.INTER_NEAREST), self._rng
        )
        color = cv2.remap(eye.color(), columns, rows, cv2.INTER_LINEAR) if with_color else None
        return Frame(depth, KINECT, color, self.base_from_camera)

    def close(self) -> None:
        if "_eye" in vars(self):
            self._eye.close()

    @cached_property
    def _eye(self) -> Eye:
        return Eye(self.model, KINECT.width, KINECT.height)

    @cached_property
    def _lens(self) -> tuple[Array, Array]:
        """For each pixel, where a pinhole camera sees the same thing."""
        pixels = _PINHOLE.project(KINECT.rays().reshape(-1, 3)).astype(np.float32)
        columns, rows = pixels.T.reshape(2, KINECT.height, KINECT.width).copy()
        return columns, rows

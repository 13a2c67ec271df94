"""The running cell: physics, the arm's controller, the hand and the depth camera."""

from functools import cached_property

import cv2
import mujoco
import numpy as np

from robot_core.camera import Camera
from robot_core.cell import Cell
from robot_core.frames import Frame
from robot_core.hand import MAX_OPENING_M
from robot_core.poses import Array, look_at
from robot_sim import cell_model, world
from robot_sim.depth_noise import DepthNoise
from robot_sim.franka_hand import FrankaHand
from robot_sim.layouts import Layout, lay_out
from robot_sim.rendering import Eye
from robot_sim.trajectory_controller import TrajectoryController

TICK_S = 0.004
_PINHOLE = Camera.from_field_of_view(1280, 720, np.radians(59))
# Like an Azure Kinect's colour camera at 720p.
KINECT = Camera.from_matrix(
    _PINHOLE.matrix, 1280, 720, (0.09, -0.05, 0.0006, -0.0003, 0.015, 0, 0, 0)
)


class SimulatedCell:
    def __init__(
        self, cell: Cell, items: list[world.Item], layout: Layout, rng: np.random.Generator
    ) -> None:
        self.cell, self.items, self._rng = cell, items, rng
        self.model = cell_model.build_model(cell, items)
        self.data = mujoco.MjData(self.model)
        self._joints = len(cell.arm.home)
        start = [*cell.arm.home, MAX_OPENING_M / 2, MAX_OPENING_M / 2]
        self.data.qpos[: len(start)] = self.data.ctrl[:] = start
        lay_out(self.model, self.data, cell, items, layout, rng)
        self.data.time = 1.0  # ROS reads time 0 as "no time".
        mujoco.mj_forward(self.model, self.data)
        self.controller = TrajectoryController(cell.arm.joints, np.array(cell.arm.home))
        self.hand = FrankaHand()
        self.noise = DepthNoise()
        self.base_from_camera = look_at(cell.cameras.depth.position, cell.cameras.depth.looks_at)

    @property
    def time(self) -> float:
        return float(self.data.time)

    @property
    def positions(self) -> Array:
        return np.array(self.data.qpos[: self._joints])

    @property
    def velocities(self) -> Array:
        return np.array(self.data.qvel[: self._joints])

    @property
    def efforts(self) -> Array:
        return np.array(
            self.data.qfrc_actuator[: self._joints] + self.data.qfrc_gravcomp[: self._joints]
        )

    @property
    def opening(self) -> float:
        return max(float(self.data.qpos[self._joints : self._joints + 2].sum()), 0.0)

    def tick(self) -> None:
        self.controller.update(self.time, self.positions, self.velocities)
        self.hand.update(TICK_S, self.opening)
        positions, velocities = self.controller.desired
        # A position servo that is led by this much is a PD controller that tracks velocity too.
        lead = velocities * cell_model.DAMPING / cell_model.STIFFNESS
        self.data.ctrl = [*(positions + lead), self.hand.target / 2, self.hand.target / 2]
        self.model.actuator_forcerange[self._joints :] = -self.hand.force / 2, self.hand.force / 2
        mujoco.mj_step(self.model, self.data, round(TICK_S / cell_model.TIMESTEP_S))

    def photograph(self, with_color: bool = True) -> Frame:
        eye, (columns, rows) = self._eye, self._lens
        eye.aim(self.data, _PINHOLE, self.base_from_camera)
        depth = self.noise.apply(
            cv2.remap(eye.depth(), columns, rows, cv2.INTER_NEAREST), self._rng
        )
        color = cv2.remap(eye.color(), columns, rows, cv2.INTER_NEAREST) if with_color else None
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

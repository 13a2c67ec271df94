"""The running arm: physics, the trajectory controller and the hand."""

import mujoco
import numpy as np

from robot_core.cell import Cell
from robot_core.hand import MAX_OPENING_M
from robot_core.poses import Array
from robot_sim import cell_model, world
from robot_sim.franka_hand import FrankaHand
from robot_sim.reflex import Reflex
from robot_sim.trajectory_controller import TrajectoryController

TICK_S = 0.004
JOINT_STATE_HZ = 30  # As the Franka driver merges them.


class SimulatedArm:
    def __init__(self, cell: Cell, model: mujoco.MjModel, positions: Array) -> None:
        self.cell, self.model, self.data = cell, model, mujoco.MjData(model)
        self._joints = len(positions)
        self._links = model.body_rootid == model.body(cell.arm.tcp_frame).rootid
        start = [*positions, MAX_OPENING_M / 2, MAX_OPENING_M / 2]
        self.data.qpos[: len(start)] = self.data.ctrl[:] = start
        self.controller = TrajectoryController(cell.arm.joints, positions)
        self.hand = FrankaHand()
        self.reflex: Reflex | None = None

    def arm_reflex(self) -> Reflex:
        self.reflex = Reflex(self.cell.reflex_force)
        return self.reflex

    def start_clock(self) -> None:
        self.data.time = 1.0  # ROS reads time 0 as "no time".
        mujoco.mj_forward(self.model, self.data)

    def reset_scene(self) -> None:
        """Put everything but the robot back, as a person does between two runs."""
        robot = len(self.data.ctrl)
        self.data.qpos[robot:], self.data.qvel[robot:] = self.model.qpos0[robot:], 0
        mujoco.mj_forward(self.model, self.data)

    @property
    def tcp_pose(self) -> Array:
        return world.body_pose(self.data, self.cell.arm.tcp_frame)

    @property
    def external_force(self) -> Array:
        """What the arm exerts on its surroundings, in the base frame, as Franka reports it."""
        mujoco.mj_rnePostConstraint(self.model, self.data)
        return np.asarray(-self.data.cfrc_ext[self._links, 3:].sum(axis=0))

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
        if (
            self.reflex
            and self.controller.active
            and self.reflex.trips(self.external_force, TICK_S)
        ):
            self.controller.deactivate(self.positions)
        self.controller.update(self.time, self.positions, self.velocities)
        self.hand.update(TICK_S, self.opening)
        positions, velocities = self.controller.desired
        # A position servo that is led by this much is a PD controller that tracks velocity too.
        lead = velocities * self.cell.arm.damping / self.cell.arm.stiffness
        self.data.ctrl = [*(positions + lead), self.hand.target / 2, self.hand.target / 2]
        self.model.actuator_forcerange[self._joints :] = -self.hand.force / 2, self.hand.force / 2
        mujoco.mj_step(self.model, self.data, round(TICK_S / cell_model.TIMESTEP_S))

    def close(self) -> None:
        """Free whatever renders it."""

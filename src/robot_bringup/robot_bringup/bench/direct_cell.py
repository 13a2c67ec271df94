"""The whole stack on the simulator in one process, without ROS and without waiting for the clock.

It runs the same perception, planners, commander and task as the nodes do, so benchmarks can make
hundreds of picks. Only the transport differs.
"""

from collections.abc import Callable

from gdn_grasping.planner import GraspPlanner
from perception.cell_observer import CellObserver
from robot_bringup.direct_driver import DirectDriver
from robot_core.frames import Frame
from robot_core.motion import Observation, PickPlan
from robot_core.poses import Array
from robot_core.scene import Grasp, GraspPlan, TableScene, Target
from robot_motion.commander import ArmCommander
from robot_motion.pick_planner import PickPlanner
from robot_sim.simulated_cell import SimulatedCell


class DirectServices:
    """The task's services, as plain calls."""

    def __init__(
        self,
        sim: SimulatedCell,
        grasps: GraspPlanner,
        motions: PickPlanner,
        spoil: Callable[[Frame], Frame] = lambda frame: frame,
    ) -> None:
        """`spoil` alters each frame on its way to perception, as a poor calibration does."""
        self._sim, self._grasps, self._motions, self._spoil = sim, grasps, motions, spoil
        self._observer = CellObserver(sim.cell)
        self.driver = DirectDriver(sim)
        commander = ArmCommander(sim.cell, self.driver, self.driver)
        self.arm_state, self.move = commander.state, commander.move
        self.open_hand, self.grip = commander.open_hand, commander.grip
        self.plan_delivery, self.plan_home = motions.deliver, motions.go_home

    def observe(self, target: Target | None) -> Observation:
        frame = self._spoil(self._sim.photograph(with_color=False))
        return self._observer.observe(frame, self._sim.positions, self._sim.opening, target)

    def plan_grasps(self, scene: TableScene, failed: list[Array], seed: int) -> GraspPlan:
        return self._grasps.plan(scene, failed, seed)

    def plan_pick(self, start: Array, seen: Observation, grasps: list[Grasp]) -> PickPlan:
        return self._motions.pick(start, seen.surroundings, seen.scene, grasps)

"""The whole stack on the simulator in one process, without ROS and without waiting for the clock.

It runs the same perception, planners, commander and task as the nodes do, so benchmarks can make
hundreds of picks. Only the transport differs.
"""

from collections.abc import Callable

from gdn_grasping.planner import GraspPlanner
from perception.cell_observer import CellObserver
from robot_core.errors import Code, RobotError
from robot_core.frames import Frame
from robot_core.hand import MAX_OPENING_M
from robot_core.motion import Observation, PickPlan, Trajectory
from robot_core.poses import Array
from robot_core.scene import Grasp, GraspPlan, TableScene, Target
from robot_motion.commander import ArmCommander, JointSample
from robot_motion.pick_planner import PickPlanner
from robot_sim.franka_hand import HandCommand
from robot_sim.simulated_cell import TICK_S, SimulatedCell
from robot_sim.trajectory_controller import Command, Waypoint


class DirectDriver:
    """The commander's arm driver and gripper. Sleeping is what advances the simulation."""

    def __init__(self, sim: SimulatedCell) -> None:
        self._sim = sim

    def now(self) -> float:
        return self._sim.time

    def sleep(self, seconds: float) -> None:
        for _ in range(max(1, round(seconds / TICK_S))):
            self._sim.tick()

    def latest(self) -> JointSample | None:
        sim = self._sim
        return JointSample(sim.time, sim.positions, sim.velocities, sim.opening)

    def follow(self, start_time: float, segment: Trajectory) -> None:
        sim = self._sim
        columns = segment.times.tolist(), segment.positions.tolist(), segment.velocities.tolist()
        command = Command(sim.cell.arm.joints, list(map(Waypoint, *columns)), start_time)
        sim.controller.start(command, sim.time, sim.positions, sim.velocities)

    def move(self, opening_m: float, speed_m_s: float) -> None:
        self._command_hand(HandCommand(opening_m, speed_m_s))

    def grip(self, force_n: float, speed_m_s: float) -> None:
        self._command_hand(HandCommand(0, speed_m_s, force_n, MAX_OPENING_M, 2 * MAX_OPENING_M))

    def _command_hand(self, command: HandCommand) -> None:
        self._sim.hand.start(command)
        while command.success is None:
            self._sim.tick()
        if not command.success:
            raise RobotError(Code.HAND_FAILED, command.error)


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

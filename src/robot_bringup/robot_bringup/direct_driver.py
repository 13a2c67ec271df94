"""The simulator as the commander's arm driver and gripper, in one process and without ROS."""

from dataclasses import dataclass

from robot_core.errors import Code, RobotError
from robot_core.motion import JointSample, Trajectory
from robot_core.poses import Array
from robot_motion.drivers import ANY_WIDTH_M
from robot_sim.franka_hand import HandCommand
from robot_sim.simulated_arm import TICK_S, SimulatedArm
from robot_sim.trajectory_controller import Command, Waypoint


@dataclass(frozen=True)
class _PendingHand:
    command: HandCommand

    def done(self) -> bool:
        return self.command.success is not None

    def result(self) -> None:
        if not self.command.success:
            raise RobotError(Code.HAND_FAILED, self.command.error)


class DirectDriver:
    """Sleeping is what advances the simulation."""

    def __init__(self, sim: SimulatedArm) -> None:
        self._sim = sim

    def now(self) -> float:
        return self._sim.time

    def clock_jumps(self) -> int:
        return 0

    def sleep(self, seconds: float) -> None:
        for _ in range(max(1, round(seconds / TICK_S))):
            self.tick()

    def tick(self) -> None:
        self._sim.tick()

    def latest(self) -> JointSample | None:
        sim = self._sim
        return JointSample(sim.time, sim.positions, sim.velocities, sim.opening)

    def external_force(self) -> tuple[float, Array] | None:
        return self._sim.time, self._sim.external_force

    def follow(self, start_time: float, segment: Trajectory) -> None:
        sim = self._sim
        columns = segment.times.tolist(), segment.positions.tolist(), segment.velocities.tolist()
        command = Command(sim.cell.arm.joints, list(map(Waypoint, *columns)), start_time)
        if self.is_active():
            sim.controller.start(command, sim.time, sim.positions, sim.velocities)

    def is_active(self) -> bool:
        return self._sim.controller.active

    def move(self, opening_m: float, speed_m_s: float) -> _PendingHand:
        return self._start(HandCommand(opening_m, speed_m_s))

    def grip(self, force_n: float, speed_m_s: float) -> _PendingHand:
        return self._start(HandCommand(0, speed_m_s, force_n, ANY_WIDTH_M, ANY_WIDTH_M))

    def _start(self, command: HandCommand) -> _PendingHand:
        self._sim.hand.start(command)
        return _PendingHand(command)

"""A running graph that can be broken, and a record of what the arm then does."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from faults.faulty_simulator import FAULT
from robot_bringup.processes import NodeProcesses
from robot_core.cell import load_cell
from robot_core.errors import Code, RobotError
from robot_core.robot_model import Kinematics
from robot_core.ros import geometry, names
from robot_motion.limits import Limits
from staging import eventually

STILL_RAD_S = 0.02


class Rig:
    def __init__(self, node, specs, processes, stack):
        self.node, self.threads = node, stack.enter_context(ThreadPoolExecutor())
        self._specs, self._stack = {spec.name: spec for spec in specs}, stack
        self._children, self._states, self._fingers = dict(processes.children), [], []
        cell = load_cell(Path(specs[-1].parameters["cell"]))
        self._limits = Limits.of(cell, Kinematics(cell).scene)
        self._faults = node.create_publisher(String, FAULT, 10)
        # The arm's own topic, which no fault touches. Decoding waits until it is needed.
        node.create_subscription(
            JointState, "/franka/joint_states", self._states.append, 500, raw=True
        )
        node.create_subscription(
            JointState, f"{names.GRIPPER}/joint_states", self._fingers.append, 1
        )
        eventually(
            lambda: bool(self._states and self._fingers and self._faults.get_subscription_count())
        )

    @property
    def speed(self):
        return abs(self._trace(-1)[2]).max()

    @property
    def opening(self):
        return sum(self._fingers[-1].position)

    def now(self):
        return self._trace(-1)[0][0]

    def inject(self, fault):
        self._faults.publish(String(data=fault))

    def kill(self, name):
        self._children[name].kill()
        self._children[name].wait()

    @contextmanager
    def giving_nan(self, name):
        self._children[name].send_signal(signal.SIGUSR1)
        try:
            yield
        finally:
            self._children[name].send_signal(signal.SIGUSR1)

    def revive(self, name):
        """As a launch does."""
        signs = []
        listener = self.node.create_subscription(
            String, f"{names.ALIVE}/{name}", signs.append, qos_profile_sensor_data
        )
        self._children |= self._stack.enter_context(NodeProcesses([self._specs[name]])).children
        eventually(lambda: len(signs) > 30)
        self.node.executor.create_task(self.node.destroy_subscription, listener)

    def pass_time(self, seconds):
        count = len(self._states)
        eventually(lambda: len(self._states) > count + 250 * seconds, 0.01)

    def once_moving(self, goal, speed, condition=lambda: True):
        eventually(lambda: goal.done() or (condition() and self.speed > speed), 0.004)
        assert not goal.done(), goal.result().status

    @contextmanager
    def braking(self, job, fault, within_s=3.0, by_commander=True, until=None):
        """The block injects a fault. The arm must come to rest, and within its limits."""
        del self._states[:-1]
        yield
        eventually(until or self._rests, 0.01 if until else 0.1)
        times, positions, velocities = self._trace(0)
        steps = np.diff(times)
        times = np.append(0, np.where(steps > 0, steps, 0.004).cumsum())  # The clock may jump.
        speeds, limits = abs(velocities).max(axis=1), self._limits
        rest = np.flatnonzero(speeds > STILL_RAD_S).max(initial=0)
        brake = np.flatnonzero(speeds >= 0.4 * speeds.max()).max()  # The arm's ringing is less.
        while brake >= 5 and speeds[brake - 5] > 1.01 * speeds[brake]:  # From here it only slows.
            brake -= 1
        # Over 20 ms, as the drives would see it.
        accelerations = abs(velocities[5:] - velocities[:-5]) / (times[5:] - times[:-5])[:, None]
        row = {
            "job": job,
            "fault": fault,
            "speed": round(speeds.max(), 2),
            "brake_ms": round(1000 * times[min(brake, rest)]),
            "rest_ms": round(1000 * times[rest]),
            "acceleration": round(accelerations.max(), 1),
        }
        if table := os.environ.get("PICKPLAY_FAULT_TABLE"):
            with Path(table).open("a") as file:
                print(json.dumps(row), file=file)
        assert times[rest] < within_s, row
        assert (accelerations <= limits.braking).all() or not by_commander, row
        assert (abs(velocities) <= 1.05 * limits.velocity).all(), row
        assert ((positions > limits.lower) & (positions < limits.upper)).all()

    def _rests(self):
        return len(self._states) > 125 and abs(self._trace(-50)[2]).max() < STILL_RAD_S

    def _trace(self, first):
        states = [deserialize_message(data, JointState) for data in self._states[first:]]
        times = [geometry.seconds(state.header.stamp) for state in states]
        return (
            np.array(times),
            np.array([s.position for s in states]),
            np.array([s.velocity for s in states]),
        )


@contextmanager
def rigged(running, specs, scene):
    *others, simulator = map(_with_faulty_networks, specs)
    parameters = simulator.parameters | {"scene": scene}
    specs = [*others, replace(simulator, module="faults.faulty_simulator", parameters=parameters)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
        with running(specs) as (node, processes), ExitStack() as stack:
            yield Rig(node, specs, processes, stack)


def _with_faulty_networks(spec):
    if spec.name not in (names.POLICY, names.GRASP_PLANNER):
        return spec
    parameters = spec.parameters | {"node": spec.module}
    return replace(spec, module="faults.faulty_network", parameters=parameters)


class Cancel:
    """An interrupt for a goal."""

    asked = False

    def __call__(self):
        if self.asked:
            raise RobotError(Code.CANCELLED, "enough")

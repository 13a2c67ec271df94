"""A command's place in a ROS graph: a simulation of its own, or the lab's live topics."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from rclpy.parameter import Parameter

from robot_bringup.graph import NodeSpec
from robot_bringup.processes import NodeProcesses, private_domain
from robot_bringup.ros.operator import client_node
from robot_core.errors import Code, RobotError
from robot_core.ros.clients import ServiceCaller
from robot_core.ros.discovery import discovered
from robot_core.ros.joint_feed import simulator_drives
from robot_core.ros.node import PickplayNode

_SETTLING_S = 3.0  # So that a second driver is not overlooked.


@dataclass(frozen=True)
class Session:
    node: PickplayNode
    processes: NodeProcesses
    interrupted: threading.Event
    simulated: bool

    def check(self) -> None:
        """Raise on Ctrl-C, or if a node has ended."""
        if self.interrupted.is_set():
            raise RobotError(Code.CANCELLED, "interrupted")
        self.processes.raise_if_ended()

    def service(self, service_type: Any, name: str) -> Callable[[Any], Any]:
        """A call that waits for the node, however slowly it starts or answers."""
        call = ServiceCaller(self.node, service_type, name, timeout_s=math.inf)
        while not call.is_ready():
            self.check()
            time.sleep(0.05)

        def checked(request: Any) -> Any:
            self.check()
            return call(request, self.check)

        return checked

    def follow_clock(self) -> None:
        self.node.set_parameters([Parameter("use_sim_time", value=self.simulated)])


@contextmanager
def simulation(nodes: list[NodeSpec], say: Callable[[str], None]) -> Iterator[Session]:
    interrupted = _catch_signals()
    with private_domain() as domain, NodeProcesses(nodes) as processes, client_node() as node:
        say(f"Starting {len(nodes)} nodes in ROS domain {domain}, on this machine only.")
        yield Session(node, processes, interrupted, simulated=True)


@contextmanager
def live(needed: Callable[[bool], list[NodeSpec]], say: Callable[[str], None]) -> Iterator[Session]:
    """Join the running drivers, and start the nodes that are needed unless they run already."""
    interrupted = _catch_signals()
    with client_node() as node:
        time.sleep(_SETTLING_S)
        wanted = needed(simulated := simulator_drives(node))
        discovered(lambda: {spec.name for spec in wanted} <= set(node.get_node_names()))
        missing = [spec for spec in wanted if spec.name not in node.get_node_names()]
        for spec in missing:
            say(f"Starting the {spec.name} node.")
        with NodeProcesses(missing) as processes:
            yield Session(node, processes, interrupted, simulated)


def _catch_signals() -> threading.Event:
    interrupted = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: interrupted.set())
    return interrupted
